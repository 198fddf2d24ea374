"""How strongly a transmitter is heard: distance, walls, shadowing and people."""

import numpy as np

from wifix.simulation import building
from wifix_models.arrays import Floats

SENSITIVITY_DBM = -90
CEILING = 2.5  # metres above the phone
PATH_LOSS_EXPONENT = 2.9
NOISE_DB = 1.5
BODY_LOSS_DB = 5.0  # the mean, in a dense crowd

_QUEUES = np.array([box.centre for box in (*building.ISLANDS, building.SECURITY, *building.GATES.values())])
_QUEUE_RADIUS = 8.0
_FLIGHT_CYCLE_S = 900.0


def path_loss(places: Floats, transmitters: Floats) -> Floats:
    """Decibels lost beyond the first metre, by distance alone. The last axis is x and y."""
    squares = ((places - transmitters) ** 2).sum(axis=-1) + CEILING**2
    loss: Floats = 5 * PATH_LOSS_EXPONENT * np.log10(squares)
    return loss


class Shadowing:
    """For each AP, a fixed smooth field of gains and losses: a sum of plane waves 3 to 40 m long."""

    def __init__(self, aps: int, rng: np.random.Generator, decibels: float = 3.5, waves: int = 8) -> None:
        heading = rng.uniform(0, 2 * np.pi, (aps, waves))
        wavenumber = 2 * np.pi / np.geomspace(3, 40, waves)
        self._vectors = np.stack([np.cos(heading), np.sin(heading)]) * wavenumber
        self._phase = rng.uniform(0, 2 * np.pi, (aps, waves))
        self._amplitude = decibels * (2 / waves) ** 0.5

    def __call__(self, places: Floats) -> Floats:
        angle = (np.tensordot(places, self._vectors, 1) + self._phase).astype(np.float32)
        gain: Floats = self._amplitude * np.sin(angle).sum(axis=-1)
        return gain


def crowd_density(places: Floats, times: Floats) -> Floats:
    """From 0 (empty) to about 1 (packed). Queues swell and ebb, each at its own time."""
    nearness = np.exp(((places[:, None] - _QUEUES) ** 2).sum(axis=-1) / (-2 * _QUEUE_RADIUS**2))
    swell = 0.5 + 0.3 * np.sin(2 * np.pi * times[:, None] / _FLIGHT_CYCLE_S + 2.4 * np.arange(len(_QUEUES)))
    density: Floats = 0.15 + (nearness * swell).sum(axis=1)
    return density


def fade(levels: Floats, density: Floats, rng: np.random.Generator) -> Floats:
    """Whole dBm as a phone reports them, NaN where not heard. Bodies only ever take signal away."""
    bodies = rng.exponential(BODY_LOSS_DB, levels.shape) * density[:, None]
    heard = np.rint(levels - bodies + rng.normal(0, NOISE_DB, levels.shape))
    missed = rng.random(levels.shape) < 0.02  # a beacon lost in a collision
    return np.where((heard < SENSITIVITY_DBM) | missed, np.nan, heard)
