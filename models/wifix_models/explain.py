"""What lay behind each position: the window's statistics and the neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from wifix_models.engine import Engine
from wifix_scans.records import Position, Scan

SHOWN = 0.005  # neighbours with less weight are left out


class Heard(Struct):
    bssid: list[str]  # of one radio
    mean: float
    std: float
    weight: float


class Neighbour(Struct):
    x: float
    y: float
    floor: int
    weight: float


class Explained(Position, kw_only=True):
    window: list[Heard]  # loudest first
    neighbours: list[Neighbour]  # heaviest first


def explain(engine: Engine, scans: Sequence[Scan]) -> Iterator[list[Explained]]:
    model, names = engine.model, defaultdict(list)
    for ap, radio in model.radio_of.items():
        names[radio].append(ap)
    places = (model.locator.places + np.array([*model.origin, 0])).round(2).tolist()
    for step in engine.steps(scans):
        windows, batch = step.windows, []
        values = np.column_stack([windows.mean, windows.std, windows.weight]).astype(float).round(2).tolist()
        heard = [Heard(names[radio], *row) for radio, row in zip(windows.ap.tolist(), values, strict=True)]
        for position, (first, last), index, weights in zip(
            step.positions,
            pairwise(windows.indptr),
            step.neighbours.points,
            step.neighbours.weight,
            strict=True,
        ):
            neighbours = [
                Neighbour(places[i][0], places[i][1], int(places[i][2]), round(weight, 3))
                for weight, i in sorted(zip(weights.tolist(), index, strict=True), reverse=True)
                if weight >= SHOWN and last > first
            ]
            window = sorted(heard[first:last], key=lambda radio: -radio.mean)
            batch.append(Explained(**asdict(position), window=window, neighbours=neighbours))
        yield batch
