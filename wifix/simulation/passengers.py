"""People who walk from the entrance to a gate and back, for ever, with stops on the way."""

from dataclasses import dataclass

import numpy as np

from wifix.simulation.building import AISLE, GATES, SHOPS, Box
from wifix_models.arrays import Floats

Stop = tuple[float, float, float]  # x, y, and the seconds spent there


@dataclass(frozen=True)
class Passenger:
    name: str
    times: Floats  # of the route's corners, from 0 to the length of one round
    route: Floats
    head_start: float

    def places(self, times: Floats) -> Floats:
        into_round = (times + self.head_start) % self.times[-1]
        return np.column_stack([np.interp(into_round, self.times, axis) for axis in self.route.T])

    def place(self, t: float) -> tuple[float, float]:
        """The true x and y at any time."""
        x, y = self.places(np.array([t]))[0].tolist()
        return x, y


def _visit(room: Box, lane: float, seconds: float, rng: np.random.Generator) -> list[Stop]:
    """From the aisle through the room's door to somewhere inside, and out again."""
    door = room.centre[0] + rng.uniform(-2.5, 2.5)
    threshold = room.bottom + 1 if room.bottom > AISLE else room.top - 1
    way_in = [(door, lane, 0.0), (door, threshold, 0.0)]
    x, y = rng.uniform(np.add(room[:2], 2), np.subtract(room[2:], 2))
    return [*way_in, (x, y, seconds), *reversed(way_in)]


def passenger(name: str, rng: np.random.Generator) -> Passenger:
    lane = AISLE + rng.uniform(-3, 3)
    queue = rng.choice([16, 26.5, 37, 47, 57.5, 68]) + rng.uniform(-1.5, 1.5)
    stops: list[Stop] = [(6, queue, 0), (rng.uniform(14, 28), queue, rng.uniform(5, 20)), (32, queue, 0)]
    stops += [(36, lane, 0), (rng.uniform(41, 53), lane, rng.uniform(3, 12))]
    shops, gates = sorted(SHOPS.values(), key=lambda shop: shop.centre), list(GATES.values())
    for shop in sorted(rng.choice(len(shops), 2, replace=False)):
        stops += _visit(shops[shop], lane, rng.uniform(5, 15), rng)
    stops += _visit(gates[rng.integers(len(gates))], lane, rng.uniform(30, 80), rng)
    stops += [(36, lane, 0), (32, queue, 0), stops[0]]

    route = np.repeat(np.array(stops)[:, :2], 2, axis=0)  # arriving at each stop, and leaving it
    seconds = np.linalg.norm(np.diff(route, axis=0), axis=1) / rng.uniform(1.0, 1.5)
    seconds[::2] = [stop[2] for stop in stops]
    times = np.append(0, seconds.cumsum())
    return Passenger(name, times, route, rng.uniform(0, times[-1]))
