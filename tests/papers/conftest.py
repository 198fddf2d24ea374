import numpy as np
import pytest

from wifix_models.windows import Windows


@pytest.fixture(scope="session")
def make_windows():
    """From a table of mean dBm, with NaN for "not heard", and perhaps one of deviations."""

    def make(means, deviations=0.0):
        means = np.array(means, np.float32)
        heard = ~np.isnan(means)
        mean, std = means[heard], np.broadcast_to(np.float32(deviations), means.shape)[heard]
        return Windows(
            indptr=np.append(0, heard.sum(axis=1).cumsum()),
            ap=np.nonzero(heard)[1],
            mean=mean,
            std=std,
            weight=np.ones_like(mean),
            aps=means.shape[1],
        )

    return make
