"""Zone names, enter and exit events, and latitude and longitude for positions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import shapely

from wifix_models.arrays import Floats
from wifix_models.layout import Anchor, Layout, load
from wifix_scans.globe import metres_per_degree
from wifix_scans.records import Position, ZoneEvent

# A device changes zone once its doubt reaches 1. Each position outside the zone adds its squared distance
# in accuracy radii, and one inside clears it. So noise at a border is ignored, yet a walker is not held up.
PATIENCE = 20  # positions in a row that change the zone however near its border they lie
FORGET_S = 300.0  # after such a gap the next position is believed at once


class ZoneMemory(msgspec.Struct, array_like=True, gc=False):
    """What a device's state keeps between scans."""

    zone: str | None = None
    doubt: float = 0.0
    t: float | None = None


class Zones:
    """A layout's zones. Where they overlap the smallest counts; outlines of one name are one zone."""

    def __init__(self, layout: Layout) -> None:
        self.anchor = layout.anchor
        outlines = defaultdict(list)
        for zone in layout.zones.features:
            label = zone.label
            outlines[label.name, label.floor].append(zone.shape)
        merged = {key: shapely.union_all(shapes) for key, shapes in outlines.items()}
        keys = sorted(merged, key=lambda key: merged[key].area)
        self._index = {key: i for i, key in enumerate(keys)}
        self._names = [*(name for name, _ in keys), None]
        self._floors = np.array([floor for _, floor in keys])
        self._shapes = np.array([merged[key] for key in keys], object)
        shapely.prepare(self._shapes)
        self._tree = shapely.STRtree(self._shapes)

    @classmethod
    def load(cls, path: Path | None) -> "Zones | None":
        """The zones of a site description, if one is given."""
        return None if path is None else cls(load(path))

    def update(self, positions: Sequence[Position], memories: Sequence[ZoneMemory | None]) -> list[ZoneEvent]:
        """Set `zone`, `lat` and `lon` on the positions, in order, and change the memories in place.

        A device's positions share one memory. A position that is not live has None, and makes no event.
        """
        placed = [p for p in positions if p.status == "ok"]
        if placed:
            x, y, floor = np.array([(p.x, p.y, p.floor) for p in placed], float).T
            for p, name in zip(placed, self.at(x, y, floor), strict=True):
                p.zone = name
            if self.anchor:
                for p, lat, lon in zip(placed, *on_globe(self.anchor, x, y), strict=True):
                    p.lat, p.lon = lat, lon
        events: list[ZoneEvent] = []
        for p, memory in zip(positions, memories, strict=True):
            if memory is not None:
                self._steady(p, memory, events)
        return events

    def at(self, x: Floats, y: Floats, floor: Floats) -> list[str | None]:
        """The zone that each place lies in, with no hysteresis."""
        place, zone = self._tree.query(shapely.points(x, y))
        inside = (self._floors[zone] == floor[place]) & shapely.intersects_xy(
            self._shapes[zone], x[place], y[place]
        )
        smallest = np.full(len(x), len(self._shapes))
        np.minimum.at(smallest, place[inside], zone[inside])
        return [self._names[i] for i in smallest.tolist()]

    def _steady(self, p: Position, memory: ZoneMemory, events: list[ZoneEvent]) -> None:
        recent = memory.t is not None and p.t is not None and 0 <= p.t - memory.t <= FORGET_S
        memory.t = p.t
        if p.zone != memory.zone:
            memory.doubt += 1 / PATIENCE + self._radii_outside(p, memory.zone) ** 2
            if recent and memory.doubt < 1 - 1e-9:
                p.zone = memory.zone
                return
            if memory.zone is not None:
                reason = None if p.status == "ok" else "unknown"
                events.append(
                    ZoneEvent(device=p.device, t=p.t, event="exit", zone=memory.zone, reason=reason)
                )
            if p.zone is not None:
                events.append(ZoneEvent(device=p.device, t=p.t, event="enter", zone=p.zone))
            memory.zone = p.zone
        memory.doubt = 0.0

    def _radii_outside(self, p: Position, held: str | None) -> float:
        """How far a position is from where it would count as in the zone `held`."""
        if p.x is None or p.y is None or p.floor is None:
            return 0.0
        if held is not None and (held, p.floor) not in self._index:
            return math.inf  # another floor, or the zone was deleted
        point = shapely.points(p.x, p.y)
        metres = 0.0 if held is None else shapely.distance(self._shapes[self._index[held, p.floor]], point)
        if metres == 0 and p.zone is not None:  # from outside every zone, or into a smaller one inside `held`
            metres = shapely.distance(shapely.boundary(self._shapes[self._index[p.zone, p.floor]]), point)
        return float(metres) / max(p.accuracy or 0.0, 0.1)


def on_globe(anchor: Anchor, x: Floats, y: Floats) -> tuple[list[float], list[float]]:
    """Latitudes and longitudes of places in the site's metres."""
    turned = ((x - anchor.x) + 1j * (y - anchor.y)) * np.exp(-1j * math.radians(anchor.bearing))
    east, north = metres_per_degree(anchor.lat)
    lat, lon = anchor.lat + turned.imag / north, anchor.lon + turned.real / east
    return lat.round(7).tolist(), ((lon + 180) % 360 - 180).round(7).tolist()
