"""Access points that have vanished or appeared since the survey, judged from live scans.

Silence proves nothing where nobody has been. So each scan is put at the middle of its strongest known
access points, and one counts as vanished only when many scans from around it have missed it in a row.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.spatial import KDTree

from wifix_models.arrays import Floats
from wifix_models.model import Model

NEAR_M = 20.0
MISSES = 20  # scans from nearby, since the access point was last heard
SPOTS = 5  # different square metres among them: one phone behind a pillar is no proof
STRONG_DBM = -75
HEARINGS = 10  # strong ones, before an unknown access point counts
SPREAD_M = 20.0  # an access point heard strongly over more than this travels, like a personal hotspot
_FLOOR_M = 1000.0  # nothing on another floor is near


class Sample(NamedTuple):
    bssid: list[str]
    rssi: list[float]


class Change(Struct):
    """An access point and its rough place. `scans` is how many missed it, or heard it."""

    bssid: str
    x: float
    y: float
    floor: int
    scans: int


class Health(Struct):
    """Of the model's `aps`, `checked` were heard or had enough scans nearby to be missed."""

    scans: int = 0
    aps: int = 0
    checked: int = 0
    vanished: list[Change] = []
    appeared: list[Change] = []


def assess(model: Model, samples: Sequence[Sample]) -> Health:
    column = {bssid: index for index, bssid in enumerate(model.aps)}
    aps = np.asarray(model.ap_places, float) * (1, 1, _FLOOR_M)
    last_heard = np.full(len(aps), -1)
    places: list[Floats] = []
    strangers = defaultdict[str, list[int]](list)
    for sample in samples:
        readings = list(zip(sample.rssi, sample.bssid, strict=True))
        known = [column[bssid] for _, bssid in sorted(readings, reverse=True) if bssid in column]
        if not known:
            continue
        for level, bssid in readings:
            if level >= STRONG_DBM and bssid not in column and bssid not in model.left_out:
                strangers[bssid].append(len(places))
        last_heard[known] = len(places)
        strongest = aps[known[:4]]
        places.append(strongest[strongest[:, 2] == strongest[0, 2]].mean(axis=0))
    if not places:
        return Health(len(samples), len(aps))

    at = np.array(places)
    scans_near, aps_near = (KDTree(points).query_ball_point for points in (at, aps))
    vanished, checked = [], last_heard >= 0
    for ap in np.flatnonzero(last_heard < len(at) - MISSES):
        missed = [scan for scan in scans_near(aps[ap], NEAR_M) if scan > last_heard[ap]]
        if len(missed) < MISSES or len(np.unique(at[missed].round(), axis=0)) < SPOTS:
            continue
        # One that the survey heard far less often than its neighbours is missed in any case.
        if model.ap_share[ap] >= 0.5 * np.median(model.ap_share[aps_near(aps[ap], 2 * NEAR_M)]):
            checked[ap] = True
            vanished.append(_change(model.aps[ap], aps[ap], len(missed)))

    appeared = []
    for bssid, scans in strangers.items():
        if len(scans) >= HEARINGS:
            middle = np.quantile(at[scans], 0.5, axis=0, method="nearest")
            if np.quantile(np.linalg.norm(at[scans, :2] - middle[:2], axis=1), 0.9) < SPREAD_M:
                appeared.append(_change(bssid, middle, len(scans)))
    return Health(
        len(samples), len(aps), int(checked.sum()), _surest_first(vanished), _surest_first(appeared)
    )


def _change(bssid: str, place: Floats, scans: int) -> Change:
    x, y, height = place.tolist()
    return Change(bssid, round(x, 1), round(y, 1), round(height / _FLOOR_M), scans)


def _surest_first(changes: list[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -change.scans)
