"""How far off an answer may be, and when it is better to give none. Learnt from held-out scans."""

from typing import NamedTuple

import msgspec
import numpy as np

from wifix_models.arrays import Bools, Floats
from wifix_models.folds import Held, Trials
from wifix_models.survey import Survey, nearest_places

HOLDS = 0.68
PULL = 500  # the ridge, in scans: with few, the radius just follows the neighbours' spread
GAP = 0.4  # of a survey's spacing: how far a real phone is from the nearest point

# The log odds that a scan is from off the map, linear in how its cues differ from the site's usual ones.
# In order: spread, likeness, the misfits of heard, unheard, levels and offset, loudest, radios, excess.
OFF_MAP_SLOPES = np.array([0, 0, 1.1, 0.6, 3.2, 0, -0.08, -0.9, 1.5])
OFF_MAP_PRIOR = -4.0
DOUBTFUL = -1.0, 1.0  # over these log odds the radius grows to the size of the site
SURE, SURE_AMONG_STRANGERS = 8.5, 3.5
STRANGER_DB = -45.0  # an unknown AP this near the loudest known one is a second sign of another place
LARGEST_M = 120.0
FEW = 2  # radios are too little to go by, where the survey always heard four times as many


class Verdict(NamedTuple):
    radius: Floats
    off_map: Bools
    too_little: Bools


def cues(trials: Trials, spacing: float) -> Floats:
    """What is known at the time of an answer that bears on its error."""
    spread = np.log(trials.fixes.spread + spacing / 2 + 0.2)[:, None]
    return spread if trials.cues is None else np.hstack([spread, trials.cues])


class Confidence(msgspec.Struct):
    """The log of the radius is linear in the cues."""

    usual: Floats  # cues
    slopes: Floats
    radius: float  # metres, at the usual cues
    size: float  # of the site: the error of a guess
    spacing: float  # of the survey
    fewest: float  # radios that the survey heard in a scan, a few stray ones aside

    def judge(self, trials: Trials, radios: Floats, strangers: Floats) -> Verdict:
        """`radios` is how many each window holds; `strangers` is as in `readings.Packed`."""
        unusual = cues(trials, self.spacing) - self.usual
        radius = np.clip(self.radius * np.exp(np.minimum(unusual @ self.slopes, 5)), 0.3, None)
        off_map = np.zeros(len(radius), bool)
        if trials.cues is not None:
            odds = unusual @ OFF_MAP_SLOPES + OFF_MAP_PRIOR
            radius *= np.maximum(self.size / radius, 1) ** np.interp(odds, DOUBTFUL, (0, 1))
            off_map = odds > np.where(strangers > STRANGER_DB, SURE_AMONG_STRANGERS, SURE)
        return Verdict(radius, off_map, radios <= min(FEW, self.fewest / 4))


def fit(trials: Trials, held: Held, survey: Survey, points: Floats) -> Confidence:
    """Ridge regression on the log of the error, raised until it holds the right share of the errors."""
    errors = np.linalg.norm(trials.fixes.xy - held.places[:, :2], axis=1)
    # Holding a point out leaves a wider gap in the survey than a real phone ever stands in.
    spacing = float(np.median(nearest_places(points, points, 5)[0][:, -1]).clip(max=50))
    wider = np.maximum(np.minimum(held.gaps, np.median(held.gaps)) ** 2 - (GAP * spacing) ** 2, 0)
    errors = np.sqrt(np.maximum(errors**2 - wider, errors**2 / 6))

    known, logs = cues(trials, spacing).astype(np.float64), np.log(errors + 0.1 * np.median(errors) + 0.01)
    scale = known.std(axis=0) + 1e-3
    scaled = (known - known.mean(axis=0)) / scale
    prior = np.zeros(len(scale))
    prior[0] = 0.8 * scale[0]
    gram = scaled.T @ scaled + PULL * np.eye(len(scale))
    slopes = (prior + np.linalg.solve(gram, scaled.T @ (logs - scaled @ prior))) / scale

    usual = np.median(known[held.clean], axis=0)
    radii = (errors + 0.01) / np.exp((known - usual) @ slopes)
    size = min(1.5 * float(np.linalg.norm(points[:, :2].std(axis=0))), LARGEST_M)
    fewest = float(np.quantile(np.diff(survey.windows.indptr), 0.002))
    return Confidence(usual, slopes, float(np.quantile(radii[held.clean], HOLDS)), size, spacing, fewest)
