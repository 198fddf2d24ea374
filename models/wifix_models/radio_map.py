"""What a phone should hear at each point, and how well a window agrees with that.

For each radio, one Gaussian process over the points gives the chance of hearing it and another its level.
"""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np
import scipy.linalg
import scipy.sparse

from wifix_models.arrays import Floats, Ints, averager
from wifix_models.kernels import closeness
from wifix_models.windows import Windows

REACH_M, PER_FLOOR = 30.0, 0.5
BELOW_DB = 5.0  # far from where it was heard, a radio is taken to be this far below silence
CHANCE_SMOOTHING = 2.5  # "heard or not" is noisier than a level
MAX_POINTS_A_RADIO = 1000
LEVEL_DB, OFFSET_DB = 6.0, 4.0  # the deviation of a reading, and of a phone's offset from the survey's
OUTLIER_DB = 22.0  # an AP that has been moved does no more harm than this
SURPRISE = 0.01  # the chance of hearing a radio where the survey never did
MISS_DB = 15.0
TERMS = ("heard", "unheard", "levels", "offset")
CELLS = 40_000  # readings × neighbours worked on at a time, to stay in the processor's cache


class RadioMap(msgspec.Struct, dict=True):
    silence: float
    table: Ints  # radios × points: half dBs below 0 dBm in the high byte, the chance in 255ths in the low
    precision: Floats  # of each radio's level, relative to the site's

    def _unpack(self, cells: Ints) -> tuple[Floats, Floats, Floats]:
        """The level, the chance in 255ths, and how much it would matter not to hear the radio."""
        level, chance = (cells >> 8).astype(np.float32), (cells & 255).astype(np.float32)
        level *= -0.5
        # A faint radio is often missed, and a weak phone never hears it.
        missed = np.clip(level - self.silence, 0, MISS_DB)
        missed *= chance
        return level, chance, missed

    @cached_property
    def _all_missed(self) -> Floats:
        blocks = np.array_split(self.table, len(self.table) // 100 + 1)
        return np.sum([self._unpack(block)[2].sum(axis=0) for block in blocks], axis=0)

    def compare(self, windows: Windows, index: Ints) -> Floats:
        """The log-likelihood's `TERMS` for each window at its points in `index`: terms × windows × points."""
        # An AP that varies within the window says less about the place.
        exact = windows.weight * self.precision[windows.ap] / (1 + (windows.std / LEVEL_DB) ** 2)
        sums = np.empty((6, *index.shape), np.float32)
        starts, row = windows.ap * self.table.shape[1], windows.row
        step = max(1, CELLS * len(index) // max(1, len(row) * index.shape[1]))
        for first in range(0, len(index), step):
            rows, bounds = slice(first, first + step), windows.indptr[first : first + step + 1]
            entries = slice(bounds[0], bounds[-1])
            cells = index.take(row[entries], axis=0)
            cells += starts[entries, None]
            error, chance, missed = self._unpack(self.table.take(cells, mode="wrap"))
            np.subtract(windows.mean[entries, None], error, out=error)
            np.clip(error, -OUTLIER_DB, OUTLIER_DB, out=error)
            layout = np.arange(len(cells)), bounds - bounds[0]
            shape = len(bounds) - 1, len(cells)
            by_weight = scipy.sparse.csr_array((windows.weight[entries], *layout), shape=shape)
            by_exactness = scipy.sparse.csr_array((exact[entries], *layout), shape=shape)
            sums[1, rows] = by_weight @ missed
            sums[2, rows] = by_exactness @ error
            sums[3, rows] = by_exactness @ np.multiply(error, error, out=missed)
            sums[4, rows] = by_exactness @ np.multiply(error, chance, out=missed)
            sums[5, rows] = by_exactness @ chance
            chance += 255 * SURPRISE
            sums[0, rows] = by_weight @ np.log(chance, out=chance)

        heard, missed, errors, squares, likely_errors, likely = sums
        count, mass = (
            np.bincount(row, w, len(index)).astype(np.float32)[:, None] for w in (windows.weight, exact)
        )
        offset = likely_errors / (likely + 255 * (LEVEL_DB / OFFSET_DB) ** 2)
        terms = [
            heard - count * np.float32(np.log(255)),
            (missed - self._all_missed[index]) / (255 * MISS_DB),
            (offset * (2 * errors - offset * mass) - squares) / (2 * LEVEL_DB**2),
            -np.log1p((offset / OFFSET_DB) ** 2),
        ]
        # Readings err together, so ten of them are not ten times the evidence of one.
        return np.stack(terms) / (count + 1) ** 0.6


def fit(
    windows: Windows, labels: Ints, points: Floats, silence: float, scale: float, smoothings: Sequence[float]
) -> list[RadioMap]:
    """A map for each smoothing: the variance of a point's own noise, relative to the field's."""
    mean, scans = averager(labels), np.bincount(labels).astype(np.float32)
    links = closeness(points, REACH_M * scale, PER_FLOOR)
    heard = (mean @ windows.sparse(np.ones_like(windows.weight))).toarray()
    weights = (mean @ windows.sparse(windows.weight)).T.tocsr()
    above = (mean @ windows.sparse(windows.weight * (windows.mean - silence + BELOW_DB))).T.toarray()

    levels = np.zeros((len(smoothings), *above.shape), np.float32)
    squares, counts = np.zeros((len(smoothings), windows.aps)), np.zeros(windows.aps)
    for radio in range(windows.aps):
        entries = slice(*weights.indptr[radio : radio + 2])
        step = (entries.stop - entries.start) // MAX_POINTS_A_RADIO + 1
        at, weight = weights.indices[entries][::step], weights.data[entries][::step]
        if not len(at):
            continue
        rows, counts[radio] = links[at], weight.sum()
        among, noise = rows[:, at], 0.4 + 0.6 / (scans[at] * weight)
        alphas = np.array([_solve(among, s * noise, above[radio, at] / weight) for s in smoothings])
        levels[:, radio] = alphas @ rows
        squares[:, radio] = (alphas * noise) ** 2 @ weight

    maps = []
    for smoothing, level, square in zip(smoothings, levels, squares, strict=True):
        noise = CHANCE_SMOOTHING * smoothing * (0.5 + 0.5 / scans)
        chance = (heard - noise[:, None] * _solve(links, noise, heard)).T
        table = np.rint(2 * (BELOW_DB - silence - level)).clip(0, 255).astype(np.uint16) << 8
        table |= np.rint(255 * chance).clip(0, 255).astype(np.uint16)
        usual = square.sum() / counts.sum() + 1e-9
        maps.append(
            RadioMap(silence, table, (usual * (counts + 8) / (square + 8 * usual)).astype(np.float32))
        )
    return maps


def _solve(links: Floats, noise: Floats, values: Floats) -> Floats:
    system = links.copy().T  # symmetric, and now in the order that LAPACK wants
    system.flat[:: len(noise) + 1] += noise
    solution: Floats = scipy.linalg.lapack.sposv(system, values, overwrite_a=True)[1]
    return solution
