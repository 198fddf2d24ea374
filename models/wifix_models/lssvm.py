"""Least-squares support vector regression (Suykens and Vandewalle, 1999).

The airport paper's equation 3, with its λ read as γ:

    ⎡ 0   1ᵀ      ⎤ ⎡ b ⎤   ⎡ 0 ⎤
    ⎣ 1   K + I/γ ⎦ ⎣ α ⎦ = ⎣ y ⎦        f(x) = Σ αᵢ k(x, xᵢ) + b
"""

import numpy as np

from wifix_models.arrays import Floats
from wifix_models.srkda import regress


def solve(kernel: Floats, targets: Floats, gamma: float) -> tuple[Floats, Floats]:
    """α and b, for one target or a column of each. Eliminating b leaves a positive definite system."""
    solved = regress(kernel, np.column_stack([np.ones(len(targets)), targets]), 1 / gamma)
    for_ones, for_targets = solved[:, 0], solved[:, 1:].reshape(targets.shape)
    bias = for_targets.sum(axis=0) / for_ones.sum()
    return for_targets - np.multiply.outer(for_ones, bias), bias
