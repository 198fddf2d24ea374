"""Distances and kernels between rows."""

import numpy as np

from wifix_models.arrays import Floats


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Between each row of `a` and of `b`. Centre large values first: this form cancels in float32."""
    squares: Floats = a @ (-2 * b).T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


def gaussian(a: Floats, b: Floats, width: float) -> Floats:
    """`exp(−‖a − b‖² / 2 width²)`."""
    return np.exp(squared_distances(a, b) / (-2 * width**2))
