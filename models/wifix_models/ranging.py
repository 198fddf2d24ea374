"""Distance to an access point from the statistics of its readings.

One regressor serves every AP. It is worked out once on a grid of its features, so that using it costs a
look-up for each reading, however many APs and support vectors there are.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from wifix_models import lssvm
from wifix_models.arrays import Floats
from wifix_models.kernels import gaussian
from wifix_models.windows import Windows
from wifix_scans.errors import WifixError

MODELS = ("lssvm", "spm", "bpm")
CELLS = {"mean": 200, "log-mean": 200, "std": 12}  # the features, and the grid's size along each
DEFAULT_FEATURES = ("mean", "log-mean")
SAMPLES = 1500  # as in the paper; the cost of training is cubic in this
GAMMA, WIDTH = 3.0, 1.0  # on standardised features
FLOOR_HEIGHT = 4.0


class Ranger(msgspec.Struct):
    features: tuple[str, ...]
    low: Floats  # each feature's value in the first cell
    step: Floats
    table: Floats  # metres, with an axis for each feature

    def distances(self, windows: Windows) -> Floats:
        """Metres for each entry of the windows. Features beyond those trained on count as the nearest."""
        axes = zip(_values(windows, self.features), self.low.tolist(), self.step.tolist(), strict=True)
        cells = [((values - low) / step + 0.5).astype(np.intp) for values, low, step in axes]
        metres: Floats = self.table.take(np.ravel_multi_index(cells, self.table.shape, mode="clip"))
        return metres

    @property
    def farthest(self) -> float:
        """The distance of the weakest signal, which stands for "not heard"."""
        weakest = tuple(-1 if feature == "log-mean" else 0 for feature in self.features)
        return float(self.table[weakest])


def true_distances(windows: Windows, places: Floats, ap_places: Floats) -> Floats:
    """Metres from each entry's window to its AP: what a ranger learns."""
    offsets = places[windows.row] - ap_places[windows.ap]
    metres: Floats = np.linalg.norm(offsets * (1, 1, FLOOR_HEIGHT), axis=1)
    return metres


def fit(
    model: str, windows: Windows, distances: Floats, features: Sequence[str] = DEFAULT_FEATURES, seed: int = 0
) -> Ranger:
    if model not in MODELS:
        raise WifixError(f"the ranging model must be one of {', '.join(MODELS)}, not {model!r}")
    if model == "lssvm":
        return fit_lssvm(windows, distances, features, seed)
    return fit_log_distance(windows, distances, breakpoint=model == "bpm")


def fit_lssvm(
    windows: Windows, distances: Floats, features: Sequence[str] = DEFAULT_FEATURES, seed: int = 0
) -> Ranger:
    if not features or set(features) - set(CELLS):
        raise WifixError(f"ranging features must be among {', '.join(CELLS)}; got {', '.join(features)!r}")
    features = [name for name in CELLS if name in features]
    chosen = np.random.default_rng(seed).choice(len(distances), min(SAMPLES, len(distances)), replace=False)
    samples = np.column_stack([values[chosen] for values in _values(windows, features)]).astype(np.float64)
    spread = np.maximum(samples.std(axis=0), 1e-3)
    scaled, targets = samples / spread, distances[chosen]
    alpha, bias = lssvm.solve(gaussian(scaled, scaled, WIDTH), targets, GAMMA)

    # A Gaussian kernel is a product over the features, so the whole grid is one tensor product.
    axes = [_axis(values, name) for values, name in zip(samples.T, features, strict=True)]
    factors = [gaussian(axis[:, None] / spread[i], scaled[:, [i]], WIDTH) for i, axis in enumerate(axes)]
    for factor in reversed(factors[1:]):
        alpha = np.einsum("cs,...s->c...s", factor, alpha)
    table = np.tensordot(factors[0], alpha, (1, -1)) + bias
    return _ranger(features, axes, table.clip(targets.min(), targets.max()))


def fit_log_distance(windows: Windows, distances: Floats, breakpoint: bool) -> Ranger:
    """SPM: log(distance) is one line in the level. BPM: two, which meet at the level that fits best.

    Fitting the level to the distance and inverting the line, as textbooks do, magnifies the noise.
    """
    logs, axis = np.log10(np.maximum(distances, 0.5)), _axis(windows.mean, "mean")

    def fitted(bend: float) -> tuple[float, Floats]:
        seen, wanted = (
            np.column_stack([np.ones(len(level)), level, np.maximum(bend - level, 0)])
            for level in (windows.mean, axis)
        )
        line = np.linalg.lstsq(seen, logs)[0]
        return float(((seen @ line - logs) ** 2).sum()), 10 ** (wanted @ line)

    bends = np.quantile(windows.mean, np.linspace(0.1, 0.9, 9)) if breakpoint else [-np.inf]
    return _ranger(["mean"], [axis], min(map(fitted, bends), key=lambda fit: fit[0])[1])


def _values(windows: Windows, features: Sequence[str]) -> list[Floats]:
    return [getattr(windows, name.replace("-", "_")) for name in features]


def _axis(values: Floats, feature: str) -> Floats:
    return np.linspace(float(values.min()), float(values.max()) + 1e-3, CELLS[feature])


def _ranger(features: Sequence[str], axes: list[Floats], table: Floats) -> Ranger:
    low, second = np.array([axis[:2] for axis in axes]).T
    return Ranger(tuple(features), low.copy(), second - low, table.astype(np.float32))
