"""Where the access points are."""

from collections.abc import Mapping, Sequence

import numpy as np

from wifix_models.arrays import Floats
from wifix_models.windows import Windows

FALL_OFF_DB = 4.0  # a reading this much weaker counts 1/e as much


def estimate(windows: Windows, places: Floats) -> Floats:
    """x, y and floor for each AP: the centre of the windows that heard it best, or of all if none did."""
    row = windows.row
    weight = np.exp(windows.mean.astype(np.float64) / FALL_OFF_DB)
    total = np.bincount(windows.ap, weight, windows.aps)[:, None]
    sums = np.column_stack([np.bincount(windows.ap, weight * axis[row], windows.aps) for axis in places.T])
    centres: Floats = np.divide(
        sums, total, out=np.tile(places.mean(axis=0), (windows.aps, 1)), where=total > 0
    )
    centres[:, 2] = centres[:, 2].round()
    return centres


def with_known(
    estimated: Floats, aps: Sequence[str], known: Mapping[str, tuple[float, float, int]]
) -> Floats:
    """The estimates, but for the APs whose places are known. Both must have the same origin."""
    return np.array([known.get(name, place) for name, place in zip(aps, estimated, strict=True)], np.float64)
