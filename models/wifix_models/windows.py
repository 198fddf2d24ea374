"""Per-AP statistics over a sliding window of scans."""

from dataclasses import dataclass

import numpy as np

from wifix_models.arrays import Floats, Ints


@dataclass
class Windows:
    """One row a window, in CSR form: row `i` has the entries `indptr[i]:indptr[i + 1]`."""

    indptr: Ints
    ap: Ints
    mean: Floats
    std: Floats
    log_mean: Floats  # the mean of log(−RSS)
    aps: int

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def dense(self, values: Floats, fill: float) -> Floats:
        """A value per entry, such as `mean`, as a windows × APs table with `fill` for "not heard"."""
        table = np.full((len(self), self.aps), fill, np.float32)
        table[np.repeat(np.arange(len(self)), np.diff(self.indptr)), self.ap] = values
        return table


def summarise(scans: list[list[tuple[list[int], list[float]]]], aps: int) -> Windows:
    indptr, ap, mean, std, log_mean = [0], [], [], [], []
    for window in scans:
        heard: dict[int, list[float]] = {}
        for columns, levels in window:
            for column, level in zip(columns, levels):
                heard.setdefault(column, []).append(level)
        for column, levels in heard.items():
            m = sum(levels) / len(levels)
            ap.append(column)
            mean.append(m)
            std.append((sum((v - m) ** 2 for v in levels) / len(levels)) ** 0.5)
            log_mean.append(m)
        indptr.append(len(ap))
    return Windows(np.array(indptr), np.array(ap, int), np.array(mean), np.array(std), np.log(np.maximum(1, -np.array(log_mean))), aps)
