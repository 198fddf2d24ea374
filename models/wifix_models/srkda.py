"""Spectral regression kernel discriminant analysis (Cai, He and Han, 2011).

KDA solves `K W K α = λ K K α`. If `W y = λ y` and `K α = y`, then α solves it too. So take the leading
eigenvectors of the graph W as responses, and find α by one regularised regression.
"""

import numpy as np
import scipy.linalg

from wifix_models.arrays import Floats, Ints


def class_responses(labels: Ints) -> Floats:
    """The eigenvectors of the paper's W (equation 14) other than the constant one: one row a sample."""
    indicators = np.eye(labels.max() + 1)[labels]
    indicators[:, 1:] = indicators[:, :-1].copy()
    indicators[:, 0] = 1
    return np.linalg.qr(indicators)[0][:, 1:]


def regress(kernel: Floats, responses: Floats, ridge: float) -> Floats:
    """α in `(K + ridge·I) α = responses`."""
    regularised = kernel.astype(np.float64)
    regularised[np.diag_indices_from(regularised)] += ridge
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(regularised, overwrite_a=True), responses)
