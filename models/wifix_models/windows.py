"""A device's sliding window of scans, and each AP's mean and standard deviation over it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, TypeAlias

import msgspec
import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from wifix_models.arrays import Floats, Ints, Sparse, owners, pointers, ranges, runs
from wifix_models.readings import AGE, LEVEL_STEPS, READING, STALE_S

Member: TypeAlias = tuple[float, bytes, bytes]  # a scan's time, packed readings and packed ages
Window: TypeAlias = list[Member]  # oldest first

SAME_READING_S = 0.3  # two readings of a radio heard this close together are one, from the phone's cache
FAINT = 0.05  # an AP with less weight than this is not worth its cost


@dataclass
class Windows:
    """One row a window, in CSR form: row `i` has the entries `indptr[i]:indptr[i + 1]`."""

    indptr: Ints
    ap: Ints
    mean: Floats
    std: Floats
    weight: Floats  # from 0 to 1: how much of the window heard the AP, and how freshly
    aps: int

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def log_mean(self) -> Floats:
        """The mean of log(−RSS), to second order."""
        loss = np.maximum(-self.mean, 1)
        logs: Floats = np.log(loss) - (self.std / loss) ** 2 / 2
        return logs

    @property
    def row(self) -> Ints:
        """The window that each entry is in."""
        return owners(np.diff(self.indptr))

    @property
    def silence(self) -> float:
        """The level just below the faintest that was heard, a few stray readings aside."""
        return float(np.quantile(self.mean, 0.0005)) - 1

    def sparse(self, values: Floats) -> Sparse:
        """A value per entry, such as `mean`, as a windows × APs matrix."""
        return scipy.sparse.csr_array((values, self.ap, self.indptr), shape=(len(self), self.aps))

    def padded(self, values: Sequence[NDArray[Any]], size: int) -> Iterator[tuple[Ints, list[NDArray[Any]]]]:
        """Rows of like length, about `size` entries at a time, and their values filled out with zeros."""
        lengths = np.diff(self.indptr)
        order = np.argsort(-lengths)
        entries, widths = ranges(self.indptr[order], lengths[order]), lengths[order]
        filled = np.arange(widths[0]) < widths[:, None]
        tables = [np.zeros(filled.shape, column.dtype) for column in values]
        for table, column in zip(tables, values, strict=True):
            table[filled] = column[entries]
        first = 0
        while first < len(order):
            width = int(widths[first])
            last = first + size // (width + 1) + 1
            yield order[first:last], [table[first:last, :width] for table in tables]
            first = last

    def take(self, rows: Ints) -> "Windows":
        lengths = np.diff(self.indptr)[rows]
        return self._with(ranges(self.indptr[rows], lengths), lengths)

    def keep(self, entries: Ints) -> "Windows":
        """The same windows with only these entries, which must be in order."""
        return self._with(entries, np.diff(np.searchsorted(entries, self.indptr)))

    def lowered(self, offsets: Floats) -> "Windows":
        """Each window with its offset, in dB, taken from all its levels."""
        return replace(self, mean=self.mean - offsets.astype(np.float32)[self.row])

    def _with(self, entries: Ints, lengths: Ints) -> "Windows":
        values = self.mean[entries], self.std[entries], self.weight[entries]
        return Windows(pointers(lengths), self.ap[entries], *values, self.aps)


class Sliding(msgspec.Struct, frozen=True):
    """How far a window reaches, and how its scans are weighed."""

    scans: int = 1
    seconds: float = 30.0
    fade: float = 1.0  # the weight of a scan, relative to the one after it
    noise: float | None = None  # dB between a standing phone's scans; more change shortens the window
    readings: int | None = None  # of a scan, at most

    def slide(self, window: Window, scan: Member) -> tuple[Window, bool]:
        """The window with a new scan in it, and whether that was only the last one again."""
        cached = bool(window) and window[-1][1] == scan[1]
        window = [*(window[:-1] if cached else window), scan][-self.scans :]
        while window[0][0] < scan[0] - self.seconds:
            del window[0]
        return window, cached

    def summarise(self, windows: Sequence[Window], aps: int) -> tuple[Windows, Floats]:
        """The statistics, and by how many dB each newest scan differs from the others (NaN if alone)."""
        members = list(chain.from_iterable(windows))
        times, packed, ages = zip(*members, strict=True)
        sizes, counts = np.fromiter(map(len, windows), np.intp), np.fromiter(map(len, packed), np.intp) // 4
        readings = np.frombuffer(b"".join(packed), READING)
        age = np.frombuffer(b"".join(ages), AGE).astype(np.float32)
        row, member = owners(sizes), owners(counts)
        newest = (np.cumsum(sizes) - 1)[row]
        back = newest - np.arange(len(members))
        share = (self.fade**back).astype(np.float32)
        before = (np.take(times, newest) - times).astype(np.float32)
        freshest = np.full(len(members), np.inf, np.float32)
        np.minimum.at(freshest, member, age)

        keys = np.sort((row << 44)[member] | readings["radio"].astype(np.int64) << 28 | np.arange(len(age)))
        order = keys & (1 << 28) - 1
        group, last = runs(keys >> 28)
        member, age = member[order], age[order]
        level = readings["level"][order] * np.float32(1 / LEVEL_STEPS)
        weight = share[member] * np.exp((freshest[member] - age) / STALE_S)
        repeated = np.append(np.abs(np.diff(before[member] + age)) < SAME_READING_S, False)[: len(age)]
        repeated[last] = False
        weight[repeated & (age + np.roll(age, -1) > 0)] = 0

        # Sums are taken about each AP's latest level, so only the earlier scans add to them.
        latest, now = level[last], weight[last] * (back[member[last]] == 0)
        apart, in_row = level - latest[group], keys[last] >> 44
        past = np.bincount(group, weight) - now
        weight *= apart
        first, second = np.bincount(group, weight), np.bincount(group, weight * apart)

        def by_row(values: Floats) -> Floats:
            return np.bincount(in_row, values, len(windows)).astype(float, copy=False)

        with np.errstate(invalid="ignore", divide="ignore"):
            change = np.sqrt(by_row(now * second) / by_row(now * past))
        trust = np.ones(len(windows))
        if self.noise:
            trust = np.nan_to_num(np.exp(np.minimum(0, 2 - 2 * (change / self.noise) ** 2)))
        total = now + trust[in_row] * past
        presence = total / (1 + trust * (np.bincount(row, share) - 1))[in_row]
        kept = np.flatnonzero(presence > FAINT)
        scale = trust[in_row[kept]] / total[kept]
        shift = first[kept] * scale
        summary = Windows(
            pointers(np.bincount(in_row[kept], minlength=len(windows))),
            keys[last[kept]] >> 28 & 0xFFFF,
            (latest[kept] + shift).astype(np.float32),
            np.sqrt(np.maximum(second[kept] * scale - shift**2, 0), dtype=np.float32),
            presence[kept].astype(np.float32),
            aps,
        )
        return summary, change
