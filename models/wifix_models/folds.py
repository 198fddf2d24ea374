"""Cross-validation that holds out whole points or walks."""

from typing import NamedTuple

import numpy as np

from wifix_models.arrays import Bools, Floats, pointers
from wifix_models.disturbance import disturb
from wifix_models.survey import Survey, nearest_places
from wifix_models.windows import Windows
from wifix_models.wknn import Fixes

PARTS = 8
QUERIES = 1600
FLOOR_M = 4.0


class Held(NamedTuple):
    """The truth about held-out windows."""

    places: Floats
    clean: Bools  # not disturbed
    gaps: Floats  # metres to the nearest place that was trained on


class Fold(NamedTuple):
    rest: Survey
    windows: Windows  # of held-out scans, then of the same scans disturbed
    held: Held


class Trials(NamedTuple):
    """How a locator placed all the folds' windows."""

    fixes: Fixes
    cues: Floats | None


def split(survey: Survey, seed: int) -> list[Fold]:
    """Each fold holds out an eighth. A large survey gives enough held-out scans from fewer folds."""
    rng = np.random.default_rng(seed)
    groups = np.unique(survey.groups, return_inverse=True)[1]
    part = (rng.permutation(groups.max() + 1) % PARTS)[groups]
    points = len(np.unique(survey.places, axis=0))
    count = min(int(part.max()) + 1, int(np.clip(4000 // points, 2, PARTS)))
    folds, silence = [], survey.windows.silence
    for number in range(count):
        asked = survey.take(rng.permutation(np.flatnonzero(part == number))[: QUERIES // count])
        a, b = asked.windows, disturb(asked.windows, silence, rng)
        both = Windows(
            pointers(np.concatenate([np.diff(a.indptr), np.diff(b.indptr)])),
            np.concatenate([a.ap, b.ap]),
            np.concatenate([a.mean, b.mean]),
            np.concatenate([a.std, b.std]),
            np.concatenate([a.weight, b.weight]),
            a.aps,
        )
        rest = survey.take(np.flatnonzero(part != number))
        places = np.tile(asked.places, (2, 1))
        gaps = nearest_places(rest.places, places, 1)[0][:, 0]
        folds.append(Fold(rest, both, Held(places, np.arange(len(both)) < len(a), gaps)))
    return folds


def errors(fixes: Fixes, truth: Floats) -> Floats:
    """Metres, with a wrong floor counted in."""
    flat = np.linalg.norm(fixes.xy - truth[:, :2], axis=1)
    metres: Floats = np.hypot(flat, FLOOR_M * (fixes.floor - truth[:, 2]))
    return metres
