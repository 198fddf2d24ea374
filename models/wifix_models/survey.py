"""Labelled scans, arranged for training."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.spatial import KDTree

from wifix_models.arrays import Floats, Ints, averager
from wifix_models.readings import pack
from wifix_models.windows import Sliding, Window, Windows
from wifix_scans.records import Scan

WALK_GAP_S = 15.0
WALK_PIECE_S = 60.0  # a long walk is held out in pieces
FEWEST_WALKS = 8
DENSE_POINTS, COARSE_CELL_M, MAX_POINTS = 3000, 3.0, 10_000


class Survey(NamedTuple):
    """A row for each scan."""

    windows: Windows
    places: Floats  # x and y about the survey's centre, and floor
    groups: Ints  # what cross-validation holds out together

    def take(self, rows: Ints) -> "Survey":
        return Survey(self.windows.take(rows), self.places[rows], self.groups[rows])


def places_of(scans: Sequence[Scan]) -> Floats:
    return np.array([(scan.x, scan.y, scan.floor or 0) for scan in scans], np.float64)


def digests(scans: Sequence[Scan]) -> Ints:
    """A number for each scan that is the same for the same readings, in any order, at the same place."""

    def digest(scan: Scan) -> bytes:
        readings = sorted(zip(scan.bssid, map(float, scan.rssi), strict=True))
        packed = np.array([scan.x, scan.y], "<f8").tobytes() + msgspec.msgpack.encode(readings)
        return hashlib.blake2b(packed, digest_size=8).digest()

    return np.frombuffer(b"".join(map(digest, scans)), "<u8")


def holdout_groups(scans: Sequence[Scan]) -> Ints:
    """A number for each scan's point, or its walk: scans of one point or walk are too alike to split."""
    point = label_rows(places_of(scans))
    streams = defaultdict(list)
    for i, scan in enumerate(scans):
        if scan.t is not None:
            streams[scan.device, scan.run].append((scan.t, i))
    groups, walk, alone = point.copy(), int(point.max()), np.bincount(point)[point] <= 2
    for stream in streams.values():
        stream.sort()
        began = -np.inf
        for (before, i), (t, j) in pairwise(stream):
            if t - before > WALK_GAP_S or not (alone[i] and alone[j]) or point[i] == point[j]:
                began = -np.inf
                continue
            if t - began > WALK_PIECE_S:
                walk, began = walk + 1, before
            groups[i] = groups[j] = walk
    groups = label_rows(groups)
    return groups if groups.max() + 1 >= FEWEST_WALKS else point


def label_rows(rows: Floats | Ints) -> Ints:
    """0, 1, 2… for the distinct rows, in sorted order."""
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()


def nearest_places(among: Floats, places: Floats, k: int) -> tuple[Floats, Ints]:
    """For each place: the metres to its `k` nearest, and their rows. Other floors count as far away."""
    apart = 1, 1, 1000
    metres, rows = KDTree(among * apart).query(places * apart, np.arange(min(k, len(among))) + 1)
    return np.asarray(metres), np.asarray(rows)


def reference_points(
    places: Floats, limit: int = MAX_POINTS, dense: int = DENSE_POINTS
) -> tuple[Ints, Floats]:
    """The point that each place belongs to, and the points. A dense survey is gathered into cells."""
    distinct, which = np.unique(places, axis=0, return_inverse=True)
    labels: Ints = np.arange(len(distinct))
    cell = 0.25
    limit = max(limit, len(np.unique(distinct[:, 2])))
    while labels.max() >= (min(limit, dense) if cell <= COARSE_CELL_M else limit):
        labels = label_rows((distinct - distinct.min(axis=0)) // (cell, cell, 1))
        cell *= 1.25
    labels = labels[which.ravel()]
    points = averager(labels) @ places
    points[:, 2] = points[:, 2].round()
    return labels, points


def windows_of(
    scans: Sequence[Scan], radio_of: Mapping[str, int], sliding: Sliding
) -> tuple[Windows, Floats]:
    """`Sliding.summarise` for each scan and those just before it at the same place."""
    packed = pack(scans, radio_of, sliding.readings)
    visits: dict[object, Window] = {}
    windows = []
    for scan, readings, ages in zip(scans, packed.readings, packed.ages, strict=True):
        visit = scan.device, scan.x, scan.y, scan.floor
        visits[visit], _ = sliding.slide(visits.get(visit, []), (scan.t or 0.0, readings, ages))
        windows.append(visits[visit])
    return sliding.summarise(windows, max(radio_of.values()) + 1)
