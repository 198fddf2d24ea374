"""Labelled scans, arranged for training."""

import zlib
from collections.abc import Sequence

import numpy as np

from wifix_models.arrays import Ints
from wifix_scans.records import Scan


def digests(scans: Sequence[Scan]) -> Ints:
    """A number for each scan that is the same for the same readings at the same place."""
    return np.array([zlib.crc32(repr((s.bssid, s.rssi, s.x, s.y)).encode()) for s in scans], np.uint64)


def holdout_groups(scans: Sequence[Scan]) -> Ints:
    """A number for each scan's point, or its walk: what cross-validation must hold out together."""
    return np.unique([(s.x, s.y, s.floor or 0) for s in scans], axis=0, return_inverse=True)[1]
