"""How far positions are from the truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wifix_models.arrays import Bools, Floats, Ints
from wifix_scans.records import Position, Scan

NEAR_M = 1.5


class Figures(NamedTuple):
    """Errors are in metres and shares from 0 to 1. None: there is nothing to measure it on."""

    scans: int
    mean: float | None
    median: float | None
    p75: float | None
    p95: float | None
    within_1_5_m: float | None  # of all scans: an unknown is a miss
    floor_hits: float | None
    radius_coverage: float | None
    unknown: float | None


class Errors(NamedTuple):
    """For each scan; NaN where it was not placed."""

    metres: Floats
    right_floor: Floats  # also NaN where the true floor is not given
    in_radius: Floats

    @classmethod
    def of(cls, scans: Sequence[Scan], positions: Sequence[Position], floor_height: float = 0) -> "Errors":
        offsets = coordinates(positions) - coordinates(scans)
        flat, floors = np.hypot(offsets[:, 0], offsets[:, 1]), offsets[:, 2]
        spare = np.array([position.accuracy for position in positions], float) - flat
        return cls(
            np.hypot(flat, np.nan_to_num(floors) * floor_height),
            np.where(np.isnan(floors), np.nan, floors == 0),
            np.where(np.isnan(spare), np.nan, spare >= 0),
        )

    def figures(self, rows: Ints | slice = slice(None)) -> Figures:
        metres = self.metres[rows]
        placed = metres[~np.isnan(metres)]
        median, p75, p95 = (
            np.percentile(placed, (50, 75, 95)).round(4).tolist() if len(placed) else [None] * 3
        )
        shares = metres <= NEAR_M, self.right_floor[rows], self.in_radius[rows], np.isnan(metres)
        return Figures(len(metres), _mean(placed), median, p75, p95, *map(_mean, shares))


def coordinates(records: Sequence[Scan] | Sequence[Position]) -> Floats:
    """x, y and floor of each, with NaN for what is not given."""
    return np.array([(record.x, record.y, record.floor) for record in records], float).reshape(-1, 3)


def _mean(values: Floats | Bools) -> float | None:
    known = values[~np.isnan(values)]
    return round(float(known.mean()), 4) if len(known) else None
