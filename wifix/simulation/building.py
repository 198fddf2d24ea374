"""The departure floor's geometry in metres, y up. Passengers go from left to right."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wifix_models.arrays import Bools, Floats


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    @property
    def ring(self) -> list[tuple[float, float]]:
        left, bottom, right, top = self
        return [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]

    def holds(self, places: Floats) -> Bools:
        return np.logical_and(places >= self[:2], places < self[2:]).all(axis=1)  # type: ignore[return-value]


WIDTH, HEIGHT = 152, 84  # with the kerb and the apron
AISLE = 42  # the y of the way through the whole building
OUTLINE = [(4, 12), (92, 12), (92, 28), (146, 28), (146, 56), (92, 56), (92, 72), (4, 72), (4, 12)]

CHECK_IN, SECURITY = Box(4, 12, 38, 72), Box(38, 32, 56, 52)
PLAZA, PIER = Box(56, 32, 92, 52), Box(92, 38, 146, 46)
SHOPS = {
    "Duty free": Box(56, 52, 78, 72),
    "Books": Box(78, 52, 92, 72),
    "Café": Box(56, 12, 70, 32),
    "Food court": Box(70, 12, 92, 32),
}
GATES = {
    f"Gate {10 + 2 * stand + side}": Box(92 + 18 * stand, bottom, 110 + 18 * stand, bottom + 10)
    for stand in range(3)
    for side, bottom in enumerate((28, 46))
}
ZONES = {"Check-in": CHECK_IN, "Security": SECURITY, "Plaza": PLAZA, **SHOPS, "Pier": PIER, **GATES}

ISLANDS = [Box(13, y, 29, y + 3) for y in (19, 31, 50, 62)]  # rows of check-in desks
STAFF_ONLY = [Box(38, 12, 56, 32), Box(38, 52, 56, 72)]
DOOR_WIDTH = 7
DESK_LOSS = 2


def _walls() -> Floats:
    """A row for each inner wall: its two ends, and the decibels lost through it."""
    solid = [(*a, *b, 7) for box in STAFF_ONLY for a, b in pairwise(box.ring)]
    desks = [(*a, *b, DESK_LOSS) for box in ISLANDS for a, b in pairwise(box.ring)]
    partitions = [(78, 52, 78, 72, 6), (70, 12, 70, 32, 6)]
    screens: list[tuple[float, ...]] = [(x, y, x, y + 6, 4) for x in (38, 56) for y in (32, 46)]
    screens += [(gate.left, gate.bottom, gate.left, gate.top, 3) for gate in GATES.values()]
    fronts: list[tuple[float, ...]] = []
    for shop in SHOPS.values():
        y, door = shop.bottom if shop.bottom > AISLE else shop.top, shop.centre[0]
        fronts += [(shop.left, y, door - DOOR_WIDTH / 2, y, 4), (door + DOOR_WIDTH / 2, y, shop.right, y, 4)]
    return np.array([*solid, *desks, *partitions, *screens, *fronts], float)


WALLS = _walls()


def walkable(places: Floats) -> Bools:
    inside, blocked = ([box.holds(places) for box in boxes] for boxes in (ZONES.values(), ISLANDS))
    free: Bools = np.any(inside, axis=0) & ~np.any(blocked, axis=0)
    return free


def grid(spacing: float) -> Floats:
    """The walkable points of a square grid, in the order of a walk up and down its columns."""
    xs, ys = (np.arange(start + spacing / 2, end, spacing) for start, end in ((4, 146), (12, 72)))
    points = np.array([(x, y) for i, x in enumerate(xs) for y in (ys[::-1] if i % 2 else ys)])
    return points[walkable(points)]


def wall_loss(a: Floats, b: Floats) -> Floats:
    """Decibels lost on the straight line from each place of `a` to each of `b`."""
    start, end = WALLS[:, 0] + 1j * WALLS[:, 1], WALLS[:, 2] + 1j * WALLS[:, 3]
    here, there = ((p[:, :1] + 1j * p[:, 1:]) for p in (a, b))
    # A line crosses a wall if the places are on its two sides, and its ends on the line's two sides.
    side_a, side_b = ((((p - start) / (end - start)).imag > 0) for p in (here, there))
    i, j, wall = np.nonzero(side_a[:, None] != side_b)
    line = np.conj(there[j, 0] - here[i, 0])
    crossed = ((start[wall] - here[i, 0]) * line).imag * ((end[wall] - here[i, 0]) * line).imag < 0
    return (
        np.bincount(i * len(b) + j, WALLS[wall, 4] * crossed, len(a) * len(b)).reshape(len(a), len(b)) * 1.0
    )
