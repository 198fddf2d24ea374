"""The two ways to survey, standing and walking, and the account of how far each has come."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from wifix_scans.errors import WifixError
from wifix_scans.records import Floor, Metres, Scan

SILENT_S = 30.0
LATE_S = 10.0


class Place(NamedTuple):
    x: float
    y: float
    floor: int = 0

    @classmethod
    def of(cls, scan: Scan) -> "Place | None":
        return None if scan.x is None or scan.y is None else cls(scan.x, scan.y, scan.floor or 0)

    def label(self, scan: Scan) -> Scan:
        return replace(scan, x=self.x, y=self.y, floor=self.floor)

    def __str__(self) -> str:
        return f"({self.x:.10g}, {self.y:.10g}) on floor {self.floor}"


def checked(place: Place) -> Place:
    """`place`, if a recording can hold it."""
    try:
        return Place(*msgspec.convert(list(place), tuple[Metres, Metres, Floor]))
    except msgspec.ValidationError as error:
        raise WifixError(f"{tuple(place)} is not x and y in metres and a whole floor: {error}") from None


class Progress(msgspec.Struct, kw_only=True):
    mode: Literal["idle", "standing", "walking"] = "idle"
    places: list[Place] = []  # the point, or the waypoints so far
    counts: dict[str, int] = {}  # saved scans by device
    waiting: int = 0  # scans that the next waypoint will place
    target: int | None = None
    done: bool = False
    seconds_left: float | None = None
    interval: float | None = None  # the slowest device's measured seconds per scan
    silent: list[str] = []  # devices whose scans have stopped
    stalled: bool = False  # no device is sending


class Pace(NamedTuple):
    """A device's last scan, and how often they come."""

    scan: Scan
    arrival: float
    interval: float | None = None
    on_our_time: bool = False  # the device's clock has been seen to agree with ours

    def next(self, scan: Scan, now: float) -> "Pace":
        gap = now - self.arrival
        if self.interval is None:
            interval = gap
        else:  # a pulled cable says nothing about the rate
            interval = self.interval if self.is_silent(now) else 0.7 * self.interval + 0.3 * gap
        same_clock = scan.run == self.scan.run and (scan.t or 0) > (self.scan.t or 0)
        return Pace(scan, now, interval, same_clock and (self.on_our_time or abs(_lag(scan)) < 2))

    def is_late(self) -> bool:
        """Whether the scan was held up, as in a collector's spool, and so was made somewhere else."""
        return self.on_our_time and _lag(self.scan) > LATE_S

    def is_silent(self, now: float) -> bool:
        return now - self.arrival > max(SILENT_S, min(3 * (self.interval or 0), 5 * SILENT_S))


def _lag(scan: Scan) -> float:
    return time.time() - (scan.t or 0)


@dataclass
class Visit:
    run: str
    start: float
    counts: Counter[str]
    saved: int = field(default=0, init=False)


@dataclass
class Stand(Visit):
    place: Place
    target: int
    replaces: bool

    def describe(self, state: Progress, heard: Mapping[str, Pace]) -> Progress:
        # A device that has fallen silent does not keep the surveyor waiting.
        short = {name: lack for name in heard if (lack := self.target - self.counts[name]) > 0}
        done = not short and max(self.counts.values(), default=0) >= self.target
        times = [lack * interval for name, lack in short.items() if (interval := heard[name].interval)]
        return replace(
            state,
            mode="standing",
            places=[self.place],
            counts={name: self.counts[name] for name in sorted({*heard, *+self.counts})},
            target=self.target,
            done=done,
            seconds_left=0.0 if done else max(times, default=None),
            stalled=state.stalled and not done,
        )


class Mark(NamedTuple):
    time: float
    place: Place
    leg: list[tuple[float, Scan]]  # the scans on the way here, with their arrival times


@dataclass
class Walk(Visit):
    marks: list[Mark] = field(default_factory=list)
    waiting: list[tuple[float, Scan]] = field(default_factory=list)

    def reach(self, place: Place, now: float) -> list[Scan]:
        """The scans since the last waypoint, placed as if the leg was straight and the pace steady."""
        leg, self.waiting = self.waiting, []
        then, origin, _ = self.marks[-1] if self.marks else (now, place, leg)
        self.marks.append(Mark(now, place, leg))
        if origin.floor != place.floor:  # on the stairs or in a lift, a scan is on neither floor
            return []
        placed = []
        for arrival, scan in leg:
            share = (arrival - then) / (now - then) if now > then else 1.0
            x, y = (round(a + share * (b - a), 3) for a, b in zip(origin[:2], place[:2], strict=True))
            placed.append(Place(x, y, place.floor).label(scan))
        return placed

    def step_back(self) -> list[Scan]:
        """Forget the last waypoint. The scans that it placed wait for the next one again."""
        leg = self.marks.pop().leg
        self.waiting[:0] = leg
        return [scan for _, scan in leg]

    def describe(self, state: Progress, heard: Mapping[str, Pace]) -> Progress:
        places = [mark.place for mark in self.marks]
        return replace(
            state, mode="walking", places=places, counts=dict(+self.counts), waiting=len(self.waiting)
        )
