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
    kernel: Floats = np.exp(squared_distances(a, b) / (-2 * width**2))
    return kernel


def closeness(places: Floats, reach: float, per_floor: float) -> Floats:
    """`exp(−metres / reach) · per_floor^floors` between places given as x, y and floor."""
    flat = places[:, :2] - places[:, :2].mean(axis=0)
    links = np.empty((len(places), len(places)), np.float32)
    for start in range(0, len(places), 500):
        rows = slice(start, start + 500)
        floors = np.abs(places[rows, 2, None] - places[:, 2])
        fall = np.sqrt(squared_distances(flat[rows], flat)) / reach - np.log(per_floor) * floors
        links[rows] = np.exp(-np.minimum(fall, 20, dtype=np.float32))  # denormal numbers are slow
    return links
