"""SRKDA on the survey's spatial graph: a map from windows to a space where near places lie near."""

from functools import cached_property

import msgspec
import numpy as np
import scipy.linalg
import scipy.sparse

from wifix_models.arrays import Floats, Ints, Sparse, averager
from wifix_models.disturbance import disturb
from wifix_models.ranging import Ranger
from wifix_models.settings import Settings
from wifix_models.srkda import graph_responses
from wifix_models.survey import reference_points
from wifix_models.windows import Windows

POWER = 0.8  # on the level above silence
SOFT = 0.3  # of the usual fingerprint's length
WIDTH = 1.0
RIDGE = 0.003
SHORTEST_REACH_M, LONGEST_REACH_M = 2.5, 4.0  # of the graph
RESPONSES = 192
LANDMARKS = 1500
FEWEST_LANDMARKS = 700
SAMPLES = 12_000
COPIES = 2  # disturbed, for each scan


class Features(msgspec.Struct):
    """Each AP's level above silence and, with a ranger, its nearness; scaled to about unit length."""

    silence: float
    soft: float  # fingerprints much shorter than this stay short: with few APs their length tells the place
    ranger: Ranger | None

    def __call__(self, windows: Windows) -> tuple[Sparse, Floats]:
        """The fingerprints and their squared lengths."""
        blocks = [windows.weight * np.maximum(windows.mean - self.silence, 0) ** POWER]
        if self.ranger:
            nearness = np.maximum(1 - self.ranger.distances(windows) / max(self.ranger.farthest, 1e-3), 0)
            blocks.append(windows.weight * nearness * 30**POWER)
        row = windows.row
        squares = np.bincount(row, sum(block**2 for block in blocks), len(windows)).astype(np.float32)
        scale = 1 / np.sqrt(squares + self.soft**2)
        matrices = [windows.sparse(block * scale[row]) for block in blocks]
        return scipy.sparse.hstack(matrices, "csr") if self.ranger else matrices[0], squares * scale**2


class Embedding(msgspec.Struct, dict=True):
    """`z = Σ αᵢ exp(−‖x − landmarkᵢ‖ / width) + bias`."""

    features: Features
    landmarks: Floats  # features × landmarks, times −2 / width²
    width: float
    alpha: Floats
    bias: Floats
    references: Floats  # a unit row for each point

    @cached_property
    def _lengths(self) -> Floats:
        lengths: Floats = np.einsum("ij,ij->j", self.landmarks, self.landmarks) * (self.width**2 / 4)
        return lengths

    def kernel(self, prints: Sparse, squares: Floats) -> Floats:
        values: Floats = prints @ self.landmarks
        values += self._lengths
        values += (squares[:, None] + 1e-4) / self.width**2  # rounding must not take a square below zero
        np.sqrt(values, out=values)
        return np.exp(np.negative(values, out=values), out=values)

    def distances(self, windows: Windows) -> Floats:
        """To each point: half the squared distance, less what is the same for all points."""
        projected = self.kernel(*self.features(windows)) @ self.alpha + self.bias
        return -projected @ self.references.T


def responses_for(points: Floats, scale: float, growth: float, seed: int) -> Floats:
    """The graph's reach is as short as the responses can resolve over the surveyed area."""
    count, cell = int(RESPONSES * growth), LONGEST_REACH_M * scale
    cells = len(np.unique(points // (cell, cell, 1), axis=0))
    reach = np.clip(0.6 * cell * np.sqrt(cells / count), SHORTEST_REACH_M * scale, cell)
    return graph_responses(points, float(reach), count, seed)


def fit(
    windows: Windows,
    labels: Ints,
    points: Floats,
    responses: Floats,
    growth: float,
    ranger: Ranger | None,
    settings: Settings,
) -> Embedding:
    """Regress the responses on the survey and on disturbed copies of it, through landmarks (Nyström)."""
    rng = np.random.default_rng(settings.seed)
    silence = windows.silence
    big = Features(silence, 1e4, ranger)(windows)[1]
    features = Features(silence, max(SOFT * 1e4 * float(np.sqrt(np.median(big))), 1.0), ranger)
    prints, squares = features(windows)

    # The landmarks are mean fingerprints. A mean is shorter than what it is made of, so stretch it back.
    mean = averager(reference_points(points, int(LANDMARKS * growth))[0][labels])
    centres = mean @ prints
    stretch = np.sqrt(mean @ squares / (centres.power(2).sum(axis=1) + 1e-12))
    centres = centres.multiply(stretch[:, None]).tocsr()
    extra = rng.permutation(len(windows))[: max(0, min(FEWEST_LANDMARKS, len(windows)) - centres.shape[0])]
    landmarks = scipy.sparse.vstack([centres, prints[extra]], "csr").astype(np.float32)
    width = WIDTH * (settings.kernel_width or 1)
    scaled = (landmarks.T * (-2 / width**2)).toarray(order="C")
    embedding = Embedding(features, scaled, width, responses[:0], responses[0], responses)

    count = min(int(SAMPLES * growth), max((1 + COPIES) * len(windows), 2000))
    rows = np.resize(rng.permutation(len(windows)), count)
    clean = min(len(windows), count // 2)
    kernel = np.empty((count, landmarks.shape[0]), np.float32)
    kernel[:clean] = embedding.kernel(prints[rows[:clean]], squares[rows[:clean]])
    kernel[clean:] = embedding.kernel(*features(disturb(windows.take(rows[clean:]), silence, rng)))
    targets = responses[labels[rows]]
    centre, bias = kernel.mean(axis=0), targets.mean(axis=0)
    kernel -= centre
    smoothness = embedding.kernel(landmarks, landmarks.power(2).sum(axis=1)).astype(np.float64)
    gram = kernel.T @ kernel + (settings.ridge or RIDGE) * count / len(responses) * smoothness
    gram[np.diag_indices_from(gram)] += 1e-6 * gram.trace() + 1e-9  # covers float32's rounding
    alpha = scipy.linalg.cho_solve(scipy.linalg.cho_factor(gram), kernel.T @ (targets - bias))
    embedding.alpha, embedding.bias = alpha.astype(np.float32), (bias - centre @ alpha).astype(np.float32)
    return embedding
