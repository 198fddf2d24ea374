"""Windows as the papers' vectors: `(rss₁ … rssₙ)`, or extended to `(rss₁ … rssₙ, d₁ … dₙ)`."""

import msgspec
import scipy.sparse

from wifix_models.arrays import Floats, Sparse
from wifix_models.ranging import Ranger
from wifix_models.windows import Windows


class Fingerprints(msgspec.Struct):
    silence: float  # the dBm that stands for "not heard"
    ranger: Ranger | None = None

    @classmethod
    def of_survey(cls, windows: Windows, ranger: Ranger | None = None) -> "Fingerprints":
        return cls(min(-100.0, float(windows.mean.min()) - 1), ranger)

    def sparse(self, windows: Windows) -> Sparse:
        """Measured from "not heard", which is what a scan of the window that missed an AP counts as."""
        parts = [windows.mean - self.silence]
        if self.ranger:
            parts.append(self.ranger.distances(windows) - self.ranger.farthest)
        return scipy.sparse.hstack([windows.sparse(part * windows.weight) for part in parts], format="csr")

    def __call__(self, windows: Windows) -> Floats:
        table: Floats = self.sparse(windows).toarray()
        return table
