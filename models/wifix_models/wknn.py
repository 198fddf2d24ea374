"""Weighted k nearest neighbours, and the place that they agree on."""

from typing import NamedTuple

import numpy as np

from wifix_models.arrays import Floats, Ints

BLUNT_M = 2.5  # neighbours within this distance of the median are averaged
MEDIAN_ROUNDS = 3


class Neighbours(NamedTuple):
    """For each query, rows of the locator's `places` and weights that sum to one."""

    points: Ints
    weight: Floats
    cues: Floats | None = None  # queries × cues: how well the neighbours explain the query


class Fixes(NamedTuple):
    xy: Floats
    floor: Ints
    floor_share: Floats  # of the weight, on that floor
    spread: Floats  # the neighbours' mean distance from `xy`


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


def centre(x: Floats, y: Floats, weight: Floats, rounds: int) -> tuple[Floats, Floats, Floats]:
    """The weighted mean, moved by Weiszfeld's rounds towards the median, and the weights that give it.

    The geometric median has the least mean error, and does not land between two rival places.
    """
    pull = weight
    for _ in range(rounds):
        dx, dy = x - np.vecdot(pull, x)[:, None], y - np.vecdot(pull, y)[:, None]
        pull = weight / np.sqrt(dx * dx + dy * dy + BLUNT_M**2)
        pull /= pull.sum(axis=1, keepdims=True)
    return np.vecdot(pull, x), np.vecdot(pull, y), pull


def fix(places: Floats, neighbours: Neighbours, rounds: int) -> Fixes:
    """Each query's place, and the floor with the most weight."""
    x, y, floor = (axis[neighbours.points] for axis in places.T.astype(np.float32, order="C"))
    weight = neighbours.weight.astype(np.float32, copy=False)
    at_x, at_y, _ = centre(x, y, weight, rounds)
    lowest = int(places[:, 2].min())
    floors = int(places[:, 2].max()) - lowest + 1
    cells = (floor - lowest).astype(np.intp) + floors * np.arange(len(x))[:, None]
    votes = np.bincount(cells.ravel(), weight.ravel(), floors * len(x)).reshape(-1, floors)
    spread = np.vecdot(weight, np.sqrt((x - at_x[:, None]) ** 2 + (y - at_y[:, None]) ** 2))
    return Fixes(np.column_stack([at_x, at_y]), votes.argmax(axis=1) + lowest, votes.max(axis=1), spread)
