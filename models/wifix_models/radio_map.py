"""What a phone should hear at each point, and how well a window agrees with that.

For each radio, one Gaussian process over the points gives the chance of hearing it and another its level.
"""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np
import scipy.linalg

from wifix_models.arrays import Floats, Ints, averager
from wifix_models.kernels import closeness
from wifix_models.windows import Windows

REACH_M, PER_FLOOR = 30.0, 0.7
BELOW_DB = 2.0  # far from where it was heard, a radio is taken to be this far below silence
CHANCE_SMOOTHING = 2.0  # "heard or not" is noisier than a level
MAX_POINTS_A_RADIO = 1000
LEVEL_DB, OFFSET_DB = 6.0, 6.0  # the deviation of a reading, and of a phone's offset from the survey's
OUTLIER_DB = 35.0  # an AP that has been moved does no more harm than this
SURPRISE = 0.02  # the chance of hearing a radio where the survey never did
MISS_DB = 15.0  # above silence, from where a radio should not be missed
NEARBY_M = 3.0
PRIOR_READINGS = 8  # draw an estimate from few readings towards the usual value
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
        total: Floats = np.sum([self._unpack(block)[2].sum(axis=0) for block in blocks], axis=0)
        return total

    @cached_property
    def _peaks(self) -> Floats:
        peaks: Floats = (self.table.min(axis=1) >> 8) * np.float32(-0.5)
        return peaks

    def traits(self, windows: Windows) -> Floats:
        """Of each window: its loudest level, how much it heard, and its excess over anything surveyed."""
        row, loudest = windows.row, np.full(len(windows), self.silence, np.float32)
        np.maximum.at(loudest, row, windows.mean)
        count = np.bincount(row, windows.weight, len(windows))
        over = windows.weight * np.maximum(windows.mean - self._peaks[windows.ap], 0)
        excess = np.bincount(row, over, len(windows)) / (count + 1)
        return np.column_stack([loudest - self.silence, np.log1p(count), np.log1p(excess)])

    def compare(self, windows: Windows, index: Ints) -> tuple[Floats, Floats]:
        """For each window at its points in `index`: the log-likelihood's terms, and the phone's offset.

        The terms are for what was heard, what was not, the levels less the offset, and the offset.
        """
        # An AP that varies within the window says less about the place.
        exact = windows.weight * self.precision[windows.ap] / (1 + (windows.std / LEVEL_DB) ** 2)
        sums = np.empty((6, *index.shape), np.float32)
        starts = windows.ap.astype(np.intp) * self.table.shape[1]
        values = starts, windows.mean, windows.weight, exact
        for rows, (start, mean, weight, exactness) in windows.padded(values, CELLS // index.shape[1]):
            cells = self.table.take(start[:, :, None] + index[rows, None], mode="wrap")
            error, chance, missed = self._unpack(cells)
            np.subtract(mean[:, :, None], error, out=error)
            error.clip(-OUTLIER_DB, OUTLIER_DB, out=error)
            weight, exactness = weight[:, None], exactness[:, None]
            sums[1, rows, None] = weight @ missed
            sums[2, rows, None] = exactness @ error
            sums[3, rows, None] = exactness @ np.multiply(error, error, out=missed)
            sums[4, rows, None] = exactness @ np.multiply(error, chance, out=missed)
            sums[5, rows, None] = exactness @ chance
            chance += 255 * SURPRISE
            sums[0, rows, None] = weight @ np.log(chance, out=chance)

        heard, missed, errors, squares, likely_errors, likely = sums
        row = windows.row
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
        return np.stack(terms) / (count + 1) ** 0.6, offset


def _offsets(windows: Windows, labels: Ints, points: Floats, scale: float) -> Floats:
    """By how many dB each survey scan is louder than those at nearby points: another phone, or a body."""
    links, mean = closeness(points, NEARBY_M * scale, 0.02), averager(labels)
    np.fill_diagonal(links, 0.3)
    at = labels[windows.row], windows.ap
    weights, levels = (
        (links @ (mean @ windows.sparse(v)))[at] for v in (windows.weight, windows.weight * windows.mean)
    )
    weight = windows.weight * weights / (weights + 0.1)
    louder = np.bincount(windows.row, weight * (windows.mean - levels / (weights + 1e-12)), len(windows))
    return louder / (np.bincount(windows.row, weight, len(windows)) + PRIOR_READINGS)


def fit(
    windows: Windows, labels: Ints, points: Floats, scale: float, smoothings: Sequence[float]
) -> list[RadioMap]:
    """A map for each smoothing: the variance of a point's own noise, relative to the field's."""
    silence, windows = windows.silence, windows.lowered(_offsets(windows, labels, points, scale))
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
        precision = usual * (counts + PRIOR_READINGS) / (square + PRIOR_READINGS * usual)
        maps.append(RadioMap(silence, table, precision.astype(np.float32)))
    return maps


def _solve(links: Floats, noise: Floats, values: Floats) -> Floats:
    system = links.copy().T  # symmetric, and now in the order that LAPACK wants
    system.flat[:: len(noise) + 1] += noise
    solution: Floats = scipy.linalg.lapack.sposv(system, values, overwrite_a=True)[1]
    return solution
