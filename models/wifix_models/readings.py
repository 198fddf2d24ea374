"""Scans as packed readings: the form in which windows hold them."""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from wifix_models.arrays import Floats, owners, pointers, ranges, runs
from wifix_scans.records import WEAKEST_DBM, Scan

# A packed scan is two arrays in the order of the radios. They are small, since each scan rewrites them.
READING = np.dtype([("radio", "<u2"), ("level", "<i2")])
AGE = np.dtype("<f2")
MAX_AGE_S = 60_000.0  # what that type can hold
LEVEL_STEPS = 16  # to a dB
STALE_S = 6.0  # a reading this old counts 1/e as much
OLDEST_S = 16.0  # readings this much older than the scan's newest are left out
AGE_DB = 2.0  # when only some readings are kept, a second of age counts as this much fainter


class Packed(NamedTuple):
    readings: list[bytes]
    ages: list[bytes]
    strangers: Floats  # dB by which each scan's loudest unknown AP beats its loudest known one


def pack(scans: Sequence[Scan], radio_of: Mapping[str, int], most: int | None = None) -> Packed:
    """Average the readings that come from one known radio, and keep the `most` loudest and freshest."""
    counts = np.array([len(scan.bssid) for scan in scans], np.intp)
    total, names = int(counts.sum()), chain.from_iterable([scan.bssid for scan in scans])
    radio = np.fromiter(map(radio_of.get, names, repeat(-1)), np.int64, total)
    level = np.fromiter(chain.from_iterable([scan.rssi for scan in scans]), np.float32, total)
    row, age = owners(counts), np.zeros(total, np.float32)
    known = radio >= 0
    loudest = np.full(2 * len(scans), WEAKEST_DBM, np.float32)
    np.maximum.at(loudest, 2 * row + known, level)

    behind = age
    if aged := [scan.age for scan in scans if scan.age]:
        given = np.repeat([bool(scan.age) for scan in scans], counts)
        age[given] = np.nan_to_num(np.fromiter(chain.from_iterable(aged), np.float32), copy=False)
        newest = np.full(len(scans), np.inf, np.float32)
        np.minimum.at(newest, row[known], age[known])
        behind = age - newest[row]
        known &= behind < OLDEST_S

    # One sort of the keys with their places below them is several times quicker than an argsort.
    kept = np.flatnonzero(known)
    keys = np.sort(row[kept] << 44 | radio[kept] << 28 | kept)
    kept = keys & (1 << 28) - 1
    group, last = runs(keys >> 28)
    weight = np.exp(behind[kept] / -STALE_S)
    weights = np.bincount(group, weight)
    readings = np.empty(len(last), READING)
    readings["radio"] = radio[kept[last]]
    readings["level"] = np.rint(np.bincount(group, weight * level[kept]) / weights * LEVEL_STEPS)
    ages = np.minimum(np.bincount(group, weight * age[kept]) / weights, MAX_AGE_S)

    row = keys[last] >> 44
    counts = np.bincount(row, minlength=len(scans))
    if most and counts.max() > most:
        faintness = (np.minimum(ages, 1000) * (AGE_DB * LEVEL_STEPS)).astype(np.int64) - readings["level"]
        ranked = np.sort(row << 44 | faintness << 28 | np.arange(len(row))) & (1 << 28) - 1
        starts, counts = pointers(counts)[:-1], np.minimum(counts, most)
        kept = np.sort(ranked[ranges(starts, counts)])
        readings, ages = readings[kept], ages[kept]

    cuts = list(pairwise(pointers(counts).tolist()))
    reading_bytes, age_bytes = readings.tobytes(), ages.astype(AGE).tobytes()
    return Packed(
        [reading_bytes[4 * a : 4 * b] for a, b in cuts],
        [age_bytes[2 * a : 2 * b] for a, b in cuts],
        loudest[::2] - loudest[1::2],
    )
