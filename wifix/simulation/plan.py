"""The floor plan as a picture for a dark page. Zones are named by the map, not here."""

import io
from collections.abc import Iterable
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from wifix.simulation import building
from wifix.simulation.building import AISLE, Box

PIXELS_PER_METRE = 20

_CLEAR, _APRON, _MARKING, _AIRCRAFT, _ENGINE = "#000000", "#0f1721", "#4a4426", "#2b3a4e", "#222f40"
_FLOOR, _LOUNGE, _SHOP, _CONTROL, _CLOSED = "#1a2534", "#1a2b3c", "#23263b", "#1b2d36", "#121a25"
_WALL, _FURNITURE, _FAINT, _GLASS, _PLANT = "#64788f", "#33455b", "#243245", "#4f93b8", "#24493f"

# Half of an airliner, nose at the origin: metres aside, metres back.
_HALF_AIRCRAFT = [
    *[(0, 0), (0.5, 0.25), (0.95, 1), (1.2, 2.4), (1.2, 7.2), (8, 11.6), (8, 12.7), (3, 11.2), (1.2, 11.2)],
    *[(1.15, 15), (0.75, 17.2), (3.4, 19.2), (3.4, 20), (0.35, 19.4), (0, 20.2)],
]

Point = tuple[float, float]


class _Canvas:
    """Draws in metres. A palette image is many times quicker to compress than true colour."""

    def __init__(self) -> None:
        size = (building.WIDTH * PIXELS_PER_METRE, building.HEIGHT * PIXELS_PER_METRE)
        self.image = Image.new("P", size, _CLEAR)
        self._draw = ImageDraw.Draw(self.image)

    @staticmethod
    def _pixels(points: Iterable[Point]) -> list[Point]:
        return [(x * PIXELS_PER_METRE, (building.HEIGHT - y) * PIXELS_PER_METRE) for x, y in points]

    def polygon(self, points: Iterable[Point], colour: str) -> None:
        self._draw.polygon(self._pixels(points), colour)

    def line(self, points: Iterable[Point], colour: str, width: float = 0.2) -> None:
        self._draw.line(self._pixels(points), colour, round(width * PIXELS_PER_METRE), joint="curve")

    def block(self, centre: Point, width: float, height: float, colour: str, radius: float = 0.25) -> None:
        x, y = centre
        corners = self._pixels([(x - width / 2, y + height / 2), (x + width / 2, y - height / 2)])
        self._draw.rounded_rectangle(corners, round(radius * PIXELS_PER_METRE), colour)

    def disc(self, centre: Point, diameter: float, colour: str) -> None:
        self._draw.circle(self._pixels([centre])[0], diameter / 2 * PIXELS_PER_METRE, colour)


def _stand(canvas: _Canvas, gate: Box, occupied: bool) -> None:
    """The apron beyond a gate, with its bridge and perhaps an aircraft."""
    x = gate.centre[0] + 1
    wall, out = (gate.top, 1) if gate.bottom > AISLE else (gate.bottom, -1)

    def at(*points: Point) -> list[Point]:
        return [(x + aside, wall + out * (3.5 + back)) for aside, back in points]

    canvas.line(at((0, -0.5), (0, 23)), _MARKING)
    canvas.line(at((-1.5, -0.5), (1.5, -0.5)), _MARKING)
    canvas.line(at((-5, -3.5), (-5, 0.5), (-1.2, 2.8)), _FURNITURE, 1.3)
    for side in (-1, 1) if occupied else ():
        canvas.block(at((side * 3.4, 8.2))[0], 1.2, 2.6, _ENGINE, 0.45)
        canvas.polygon(at(*((side * aside, back) for aside, back in _HALF_AIRCRAFT)), _AIRCRAFT)


def _lounge(canvas: _Canvas, gate: Box) -> None:
    x, y = gate.centre
    for row, seat, back in product((-6.2, -3, 3, 6.2), np.arange(-2.7, 2.8, 0.9), (-0.4, 0.4)):
        canvas.block((x + row + back, y + seat), 0.6, 0.7, _FURNITURE, 0.15)


def _shop(canvas: _Canvas, shop: Box) -> None:
    """Shelves north of the plaza, tables south of it."""
    x, y = shop.centre
    aside = np.arange(3, (shop.right - shop.left) / 2 - 1, 3.0)
    for across, along in product([*-aside, *aside], (-5.5, -1.5, 2.5, 6.5)):
        if y > AISLE:
            canvas.block((x + across, y + along), 0.9, 3, _FURNITURE)
        else:
            canvas.disc((x + across, y + along), 1.2, _FURNITURE)
            for chair in (-1, 1):
                canvas.disc((x + across, y + along + chair), 0.5, _FURNITURE)
    counter = shop.top - 0.9 if y > AISLE else shop.bottom + 1.4
    canvas.block((x, counter), shop.right - shop.left - 5, 0.8, _FURNITURE)


def _halls(canvas: _Canvas) -> None:
    for island in building.ISLANDS:
        x, y = island.centre
        canvas.block((x, y), island.right - island.left, 1, _FAINT, 0.4)
        for desk, side in product(np.arange(-7, 8, 2), (-1.1, 1.1)):
            canvas.block((x + desk, y + side), 1.4, 0.8, _FURNITURE)
    for lane in (-8, -5, 5, 8):
        canvas.block((48.5, AISLE + lane), 9, 0.7, _FAINT)
        canvas.block((48.5, AISLE + lane), 2.6, 1.4, _FURNITURE)
        canvas.line([(39.5, AISLE + lane), (42.5, AISLE + lane)], _FURNITURE, 0.15)
    for x, side in product((59, 74, 89), (-6, 6)):
        canvas.disc((x, AISLE + side), 3, _FAINT)
        canvas.disc((x, AISLE + side), 1.9, _PLANT)
    for x, side in product((105, 131), (-0.8, 0.8)):
        canvas.block((x, AISLE + side), 18, 1.1, _FAINT, 0.5)  # moving walkways
    for room in building.STAFF_ONLY:
        canvas.polygon(room.ring, _CLOSED)
        x, y = room.centre
        canvas.line([(room.left, y), (room.right, y)], _FAINT)
        for partition in (-3, 3):
            canvas.line([(x + partition, room.bottom), (x + partition, room.top)], _FAINT)


def png() -> bytes:
    canvas = _Canvas()
    canvas.block((122, AISLE), 58, 82, _APRON, 3)
    for number, gate in enumerate(building.GATES.values()):
        _stand(canvas, gate, occupied=number != 3)
    canvas.polygon(building.OUTLINE, _FLOOR)
    canvas.polygon(building.SECURITY.ring, _CONTROL)
    for rooms, colour, furnish in ((building.GATES, _LOUNGE, _lounge), (building.SHOPS, _SHOP, _shop)):
        for room in rooms.values():
            canvas.polygon(room.ring, colour)
            furnish(canvas, room)
    _halls(canvas)
    for x0, y0, x1, y1, loss in building.WALLS:
        if loss > building.DESK_LOSS:
            canvas.line([(x0, y0), (x1, y1)], _WALL, 0.25)
    canvas.line([*building.OUTLINE, building.OUTLINE[1]], _WALL, 0.5)
    for y in (26.5, AISLE, 57.5):
        canvas.line([(4, y - 3), (4, y + 3)], _GLASS, 0.6)  # the entrances

    file = io.BytesIO()
    canvas.image.save(file, "png", transparency=0, compress_level=3)
    return file.getvalue()
