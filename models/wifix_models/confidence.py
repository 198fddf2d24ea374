"""How far off an answer may be, learnt from held-out scans."""

import msgspec
import numpy as np

from wifix_models.arrays import Floats
from wifix_models.folds import Trials

HOLDS = 0.68


def cues(trials: Trials) -> Floats:
    """What is known at the time of an answer that bears on its error."""
    spread = np.log(trials.fixes.spread + 0.5)[:, None]
    return spread if trials.misfits is None else np.hstack([spread, trials.misfits])


class Confidence(msgspec.Struct):
    """The log of the radius is linear in the cues."""

    centre: Floats
    slopes: Floats
    level: float

    def radius(self, trials: Trials) -> Floats:
        return np.exp(np.clip((cues(trials) - self.centre) @ self.slopes + self.level, -1, 8))


def fit(trials: Trials, errors: Floats) -> Confidence:
    """Ridge regression on the log of the error, raised until it holds the right share of the errors."""
    known, logs = cues(trials).astype(np.float64), np.log(errors + 0.1 * np.median(errors) + 0.01)
    centre, scale = known.mean(axis=0), known.std(axis=0) + 1e-3
    scaled = (known - centre) / scale
    usual = np.zeros(len(scale))
    usual[0] = 0.8 * scale[0]
    slopes = usual + np.linalg.solve(
        scaled.T @ scaled + PULL * np.eye(len(scale)), scaled.T @ (logs - scaled @ usual)
    )
    return Confidence(
        centre, slopes / scale, float(np.quantile(np.log(errors + 0.01) - scaled @ slopes, HOLDS))
    )


PULL = 500
