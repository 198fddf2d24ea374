"""Windows as the papers' dense vectors: `(rss₁ … rssₙ)`, or extended to `(rss₁ … rssₙ, d₁ … dₙ)`."""

import msgspec
import numpy as np

from wifix_models.arrays import Floats, Ints
from wifix_models.ranging import Ranger
from wifix_models.windows import Windows

MAX_APS = 1500


class Fingerprints(msgspec.Struct):
    column: Ints  # for each AP; −1 for one that is left out
    silence: float  # the dBm that stands for "not heard"
    ranger: Ranger | None = None

    @classmethod
    def of_survey(cls, windows: Windows, ranger: Ranger | None = None) -> "Fingerprints":
        """Keeps the APs that the survey heard most often and most strongly."""
        silence = min(-100.0, float(windows.mean.min()) - 1)
        heard = np.bincount(windows.ap, windows.mean - silence, windows.aps)
        kept = np.sort(np.argsort(-heard, kind="stable")[:MAX_APS])
        column = np.full(windows.aps, -1, np.int32)
        column[kept] = np.arange(len(kept))
        return cls(column, silence, ranger)

    def table(self, windows: Windows, values: Floats) -> Floats:
        """A value for each entry, as a row for each window with zero for "not heard"."""
        table = np.zeros((len(windows), self.column.max() + 2), np.float32)
        table[windows.row, self.column[windows.ap]] = values
        return table[:, :-1]  # the last column took the APs left out

    def __call__(self, windows: Windows) -> Floats:
        """Measured from "not heard", which is what a scan of the window that missed an AP counts as."""
        parts = [windows.mean - self.silence]
        if self.ranger:
            parts.append(self.ranger.distances(windows) - self.ranger.farthest)
        return np.hstack([self.table(windows, part * windows.weight) for part in parts])
