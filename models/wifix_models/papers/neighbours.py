"""Locators that match a window against one fingerprint for each reference point."""

import msgspec
import numpy as np

from wifix_models.arrays import Floats
from wifix_models.kernels import gaussian, squared_distances
from wifix_models.papers.fingerprints import Fingerprints
from wifix_models.windows import Windows
from wifix_models.wknn import Neighbours, by_inverse_distance, nearest


class Wknn(msgspec.Struct, tag="wknn"):
    """The airport paper's equations 16 and 17."""

    fingerprints: Fingerprints
    references: Floats
    places: Floats  # x, y and floor of each reference
    k: int

    def squares(self, windows: Windows) -> Floats:
        return squared_distances(self.fingerprints(windows), self.references)

    def match(self, windows: Windows) -> Neighbours:
        return by_inverse_distance(np.sqrt(self.squares(windows)), self.k)


class Knn(Wknn, tag="knn"):
    """The modified KNN paper's equations 1 and 2: the neighbours count alike."""

    def match(self, windows: Windows) -> Neighbours:
        index, _ = nearest(self.squares(windows), self.k)
        return Neighbours(index, np.full(index.shape, 1 / index.shape[1]))


class ModifiedKnn(Wknn, tag="modified-knn"):
    """Its equation 3, read as `d² = Σ (|R − S| + σ)²`, with σ each AP's deviation over the window."""

    def squares(self, windows: Windows) -> Floats:
        means, deviations = self.fingerprints(windows), windows.sparse(windows.std).toarray()
        squares = squared_distances(means, self.references) + (deviations**2).sum(axis=1, keepdims=True)
        by_ap = np.ascontiguousarray(self.references.T)
        for row, mean, deviation in zip(squares, means, deviations, strict=True):
            varying = np.flatnonzero(deviation)  # only these add to the cross term
            row += 2 * deviation[varying] @ np.abs(by_ap[varying] - mean[varying, None])
        return squares  # type: ignore[no-any-return]


class KernelWknn(Wknn, tag="kernel-wknn"):
    """WKNN after the projection `z = Σ αᵢ k(x, xᵢ)`. KPCA, KDA and SRKDA differ only in how they find α."""

    samples: Floats
    width: float
    alpha: Floats

    def project(self, fingerprints: Floats) -> Floats:
        return gaussian(fingerprints, self.samples, self.width) @ self.alpha

    def squares(self, windows: Windows) -> Floats:
        return squared_distances(self.project(self.fingerprints(windows)), self.references)
