"""Survey windows to a locator. The limits here bound time and memory on a site of any size."""

from typing import TypeAlias

import numpy as np

from wifix_models import ranging
from wifix_models.arrays import Floats, Ints, averager
from wifix_models.kernels import gaussian, squared_distances
from wifix_models.papers import projections
from wifix_models.papers.fingerprints import Fingerprints
from wifix_models.papers.neighbours import KernelWknn, Knn, ModifiedKnn, Wknn
from wifix_models.settings import Settings
from wifix_models.survey import reference_points
from wifix_models.windows import Windows
from wifix_models.wknn import by_inverse_distance, fix

Locator: TypeAlias = Knn | Wknn | ModifiedKnn | KernelWknn

_PLAIN = {"knn": Knn, "wknn": Wknn, "modified-knn": ModifiedKnn}
METHODS = (*_PLAIN, "kpca", "kda", "paper")

K = 4
KERNEL_WIDTH = 1.0
RIDGES = (0.01, 0.3, 3.0, 30.0)
KPCA_COMPONENTS = 128
MAX_REFERENCES = 3000
MAX_CLASSES = 1000
MAX_SAMPLES = 2000  # the side of the kernel matrix


def fit(method: str, windows: Windows, places: Floats, ap_places: Floats, settings: Settings) -> Locator:
    """`places` has a row for each window, `ap_places` for each AP."""
    if method in _PLAIN:
        fingerprints = Fingerprints.of_survey(windows)
        labels, points = reference_points(places, MAX_REFERENCES)
        means = (averager(labels) @ fingerprints.sparse(windows)).toarray()
        return _PLAIN[method](fingerprints, means, points, settings.k or K)

    ranger = None
    if method == "paper" and settings.ranging != "off":
        metres = ranging.true_distances(windows, places, ap_places)
        model = settings.ranging or "lssvm"
        ranger = ranging.fit(model, windows, metres, settings.ranging_features, settings.seed)
    fingerprints = Fingerprints.of_survey(windows, ranger)
    labels, points = reference_points(places, MAX_CLASSES)
    chosen = _sample_evenly(labels, settings.seed)
    samples: Floats = fingerprints(windows.take(chosen)).astype(np.float64)
    width = (settings.kernel_width or KERNEL_WIDTH) * projections.typical_distance(samples)
    kernel, classes = gaussian(samples, samples, width), labels[chosen]
    if method == "kpca":
        alpha = projections.kpca(kernel, KPCA_COMPONENTS)
    else:
        solve = projections.kda if method == "kda" else projections.srkda
        alpha = solve(kernel, classes, settings.ridge or _best_ridge(kernel, classes, points))
    references = averager(classes) @ kernel @ alpha
    references, samples, alpha = (array.astype(np.float32) for array in (references, samples, alpha))
    return KernelWknn(fingerprints, references, points, settings.k or K, samples, width, alpha)


def _best_ridge(kernel: Floats, classes: Ints, points: Floats) -> float:
    """The papers give none. Hard classes overfit badly, so hold out whole points and see what places them."""
    held = classes % 5 == 2
    if not held.any():
        return RIDGES[1]
    kept, labels = np.unique(classes[~held], return_inverse=True)
    seen, unseen = kernel[~held][:, ~held], kernel[held][:, ~held]

    def error(ridge: float) -> float:
        alpha = projections.srkda(seen, labels, ridge)
        squares = squared_distances(unseen @ alpha, averager(labels) @ seen @ alpha)
        found = fix(points[kept], by_inverse_distance(np.sqrt(squares), K), rounds=0).xy
        return float(np.linalg.norm(found - points[classes[held], :2], axis=1).mean())

    return min(RIDGES, key=error)


def _sample_evenly(labels: Ints, seed: int) -> Ints:
    """Rows drawn at random, from each class in turn."""
    rows = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    turn = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
    return rows[np.argsort(turn, kind="stable")[: max(MAX_SAMPLES, labels.max() + 1)]]
