"""Survey scans as another phone might hear them on another day."""

from dataclasses import replace

import numpy as np

from wifix_models.windows import Windows

OFFSET_DB = 7.0  # between phones
NOISE_DB = 3.0  # at most
LOST = 0.5  # of the APs, at most


def disturb(windows: Windows, silence: float, rng: np.random.Generator) -> Windows:
    """Shift each window's levels, add noise, and lose some APs and all that fall below `silence`."""
    row, count = windows.row, len(windows)
    noise = rng.standard_normal(len(row)) * rng.uniform(0, NOISE_DB, count)[row]
    level = (windows.mean + noise + rng.normal(0, OFFSET_DB, count)[row]).astype(np.float32)
    heard = (level > silence) & (rng.random(len(row)) > rng.uniform(0, LOST, count)[row])
    heard |= (np.bincount(row, heard, count) == 0)[row]
    return replace(windows, mean=level).keep(np.flatnonzero(heard))
