"""The default locator: SRKDA finds the nearest points, and the radio map helps to weigh them."""

from typing import NamedTuple

import msgspec
import numpy as np

from wifix_models.arrays import Floats, Ints
from wifix_models.embedding import Embedding
from wifix_models.radio_map import RadioMap
from wifix_models.windows import Windows
from wifix_models.wknn import Neighbours, nearest

USUAL_WEIGHTS = np.array([3.5, 0.7, 0.5, 3.5, 1.5], np.float32)  # SRKDA, heard, unheard, levels, offset
EDGE = 0.1  # weights fade out over this last part of the neighbours' range
CORRECTED_DB = 4.0, 5.5  # a phone's offset is corrected in part from the first, and whole from the second


class Evidence(NamedTuple):
    """For and against each of a query's neighbours."""

    points: Ints
    terms: Floats  # terms × queries × neighbours: SRKDA's likeness, then the radio map's terms
    edge: Floats
    likeness: Floats  # of the nearest, from 0 to about 1

    def weigh(self, weights: Floats) -> Floats:
        score = np.tensordot(weights, self.terms, 1)
        weight: Floats = np.exp(np.maximum(score - score.max(axis=1, keepdims=True), -30)) * self.edge
        weight /= weight.sum(axis=1, keepdims=True)
        return weight

    def neighbours(self, weights: Floats, traits: Floats) -> Neighbours:
        weight = self.weigh(weights)
        misfits = np.log1p(np.maximum(-np.vecdot(self.terms[1:], weight).T, 0))
        return Neighbours(self.points, weight, np.column_stack([self.likeness, misfits, traits]))


def examine(embedding: Embedding, radio_map: RadioMap, k: int, windows: Windows) -> Evidence:
    """The evidence for the `k` nearest points. A phone that reads high or low is corrected, then retried."""

    def look(windows: Windows) -> tuple[Evidence, Floats]:
        distances = embedding.distances(windows)
        index, distance = nearest(distances, k + 1)
        best, edge = distance.min(axis=1, keepdims=True), np.ones_like(distance)
        if k < distances.shape[1]:
            # Were the last neighbour to count fully, rounding could swap it for another and move the answer.
            index, distance, cut = index[:, :k], distance[:, :k], distance[:, k:]
            edge = np.minimum((cut - distance + 1e-9) / (EDGE * (cut - best) + 1e-9), 1)
        terms, offsets = radio_map.compare(windows, index)
        alike = distance / np.minimum(best, -0.05)
        return Evidence(index, np.concatenate([alike[None], terms]), edge, -best[:, 0]), offsets

    evidence, offsets = look(windows)
    offset = np.vecdot(evidence.weigh(USUAL_WEIGHTS * np.array([1, 1, 1, 1, 0], np.float32)), offsets)
    offset *= np.interp(np.abs(offset), CORRECTED_DB, (0, 1))
    if len(rows := np.flatnonzero(offset)):
        again = look(windows.take(rows).lowered(offset[rows]))[0]
        evidence.points[rows], evidence.terms[:, rows], evidence.edge[rows], evidence.likeness[rows] = again
    return evidence


class SrkdaWknn(msgspec.Struct, tag="srkda-wknn"):
    places: Floats  # x, y and floor of each point
    embedding: Embedding
    radio_map: RadioMap
    k: int
    weights: Floats  # of the terms

    def match(self, windows: Windows) -> Neighbours:
        evidence = examine(self.embedding, self.radio_map, self.k, windows)
        return evidence.neighbours(self.weights, self.radio_map.traits(windows))
