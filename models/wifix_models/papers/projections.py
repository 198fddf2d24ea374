"""Hard-class SRKDA and the baselines it is measured against. Each gives α, a column for each direction."""

import numpy as np
import scipy.linalg

from wifix_models.arrays import Floats, Ints
from wifix_models.srkda import class_responses, regress


def typical_distance(rows: Floats) -> float:
    """The root mean square distance between two rows: the unit of a kernel's width."""
    return float(np.sqrt(2 * rows.var(axis=0).sum())) or 1.0


def kpca(kernel: Floats, components: int) -> Floats:
    """The leading principal axes in the kernel's feature space (Schölkopf, Smola and Müller, 1998)."""
    size = len(kernel)
    centred = kernel - kernel.mean(axis=0) - kernel.mean(axis=1, keepdims=True) + kernel.mean()
    variances, axes = scipy.linalg.eigh(centred, subset_by_index=(max(size - components, 0), size - 1))
    real = variances > 1e-9 * size
    alpha: Floats = axes[:, real] / np.sqrt(variances[real])
    return alpha


def kda(kernel: Floats, labels: Ints, ridge: float) -> Floats:
    """The airport paper's eigenproblem `K W K α = λ K K α` (equations 13 and 14), solved directly.

    Taking 1/m from W removes the constant direction. The ridge is added to K, as in SRKDA.
    """
    size, counts = len(kernel), np.bincount(labels)
    graph = (labels[:, None] == labels) / counts[labels] - 1 / size
    kernel = kernel + ridge * np.eye(size)
    between, total = kernel @ graph @ kernel, kernel @ kernel
    directions = max(len(counts) - 1, 1)
    alpha: Floats = scipy.linalg.eigh(between, total, subset_by_index=(size - directions, size - 1))[1]
    return alpha


def srkda(kernel: Floats, labels: Ints, ridge: float) -> Floats:
    """The same directions, by one regression."""
    return regress(kernel, class_responses(labels), ridge)
