"""The default locator: SRKDA finds the nearest points, and the radio map helps to weigh them."""

from typing import NamedTuple

import msgspec
import numpy as np

from wifix_models.arrays import Floats, Ints
from wifix_models.embedding import Embedding
from wifix_models.radio_map import RadioMap
from wifix_models.windows import Windows
from wifix_models.wknn import Neighbours, nearest

EDGE = 0.1  # weights fade out over this last part of the neighbours' range


class Evidence(NamedTuple):
    """For and against each of a query's neighbours."""

    index: Ints
    terms: Floats  # terms × queries × neighbours: SRKDA's likeness, then the radio map's terms
    edge: Floats
    likeness: Floats  # of the nearest, from 0 to about 1

    def weigh(self, weights: Floats) -> Neighbours:
        score = np.tensordot(weights, self.terms, 1)
        weight = np.exp(np.maximum(score - score.max(axis=1, keepdims=True), -30)) * self.edge
        weight /= weight.sum(axis=1, keepdims=True)
        misfits = np.column_stack(
            [self.likeness, np.log1p(np.maximum(-np.vecdot(self.terms[1:], weight).T, 0))]
        )
        return Neighbours(self.index, weight, misfits)


def shortlist(distances: Floats, k: int) -> Evidence:
    """The `k` nearest points, with SRKDA's term alone."""
    index, distance = nearest(distances, k + 1)
    # Were the last neighbour to count fully, rounding could swap it for another and move the answer.
    best = distance.min(axis=1, keepdims=True)
    edge = np.ones_like(distance)
    if k < distances.shape[1]:
        cut = distance[:, k:]
        index, distance = index[:, :k], distance[:, :k]
        edge = np.minimum((cut - distance + 1e-9) / (EDGE * (cut - best) + 1e-9), 1)
    return Evidence(index, (distance / np.minimum(best, -0.05))[None], edge, -best[:, 0])


def examine(nearby: Evidence, radio_map: RadioMap, windows: Windows) -> Evidence:
    """The shortlist with the radio map's terms added."""
    return nearby._replace(terms=np.concatenate([nearby.terms, radio_map.compare(windows, nearby.index)]))


class SrkdaWknn(msgspec.Struct, tag="srkda-wknn"):
    places: Floats  # x, y and floor of each point
    embedding: Embedding
    radio_map: RadioMap
    k: int
    weights: Floats  # of the terms

    def match(self, windows: Windows) -> Neighbours:
        nearby = shortlist(self.embedding.distances(windows), self.k)
        return examine(nearby, self.radio_map, windows).weigh(self.weights)
