"""Spectral regression kernel discriminant analysis (Cai, He and Han, 2011).

KDA solves `K W K α = λ K K α`. If `W y = λ y` and `K α = y`, then α solves it too. So take the leading
eigenvectors of the graph W as responses, and find α by one regularised regression.
"""

import numpy as np
import scipy.linalg

from wifix_models.arrays import Floats, Ints
from wifix_models.kernels import closeness

FLOOR_LINK = 0.135  # between points one above the other


def class_responses(labels: Ints) -> Floats:
    """The eigenvectors of the paper's W (equation 14) other than the constant one: one row a sample."""
    indicators = np.eye(labels.max() + 1)[labels]
    indicators[:, 1:] = indicators[:, :-1].copy()
    indicators[:, 0] = 1
    return np.linalg.qr(indicators)[0][:, 1:]


def regress(kernel: Floats, responses: Floats, ridge: float) -> Floats:
    """α in `(K + ridge·I) α = responses`."""
    regularised = kernel.astype(np.float64)
    regularised[np.diag_indices_from(regularised)] += ridge
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(regularised, overwrite_a=True), responses)


def graph_responses(points: Floats, reach: float, count: int, seed: int = 0) -> Floats:
    """The leading eigenvectors of a W that links points by their distance: a unit row for each point.

    With hard classes all other points are equally far. Here near points get like responses, so a
    scan from between them lands between them. As `reach` goes to 0, W becomes the paper's.
    """
    graph = closeness(points, reach, per_floor=FLOOR_LINK)
    # Two rounds of subspace iteration (Halko et al., 2011) are enough for eigenvalues that fall this fast.
    trial = np.random.default_rng(seed).standard_normal(
        (len(points), min(len(points), count + 30)), np.float32
    )
    basis = scipy.linalg.qr(graph @ (graph @ trial), mode="economic")[0]
    values, vectors = np.linalg.eigh(basis.T @ graph @ basis)
    responses = basis @ vectors[:, -count:] * np.sqrt(np.maximum(values[-count:], 0))
    unit: Floats = responses / np.maximum(np.linalg.norm(responses, axis=1, keepdims=True), 1e-12)
    return unit
