"""Weighted k nearest neighbours."""

from typing import NamedTuple

import numpy as np

from wifix_models.arrays import Floats, Ints


class Neighbours(NamedTuple):
    """For each query, rows of the locator's `places` and weights that sum to one."""

    index: Ints
    weight: Floats


def nearest(distances: Floats, k: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's `k` smallest distances, in no order."""
    k = min(k, distances.shape[1])
    index = np.argpartition(distances, k - 1, axis=1)[:, :k]
    return index, np.take_along_axis(distances, index, axis=1)


def by_inverse_distance(distances: Floats, k: int) -> Neighbours:
    """The airport paper's equation 17."""
    index, distance = nearest(distances, k)
    weight = 1 / np.maximum(distance, 1e-9)
    return Neighbours(index, weight / weight.sum(axis=1, keepdims=True))
