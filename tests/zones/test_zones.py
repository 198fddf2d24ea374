import random
from itertools import pairwise

import numpy as np
import pytest

from wifix_models.layout import Anchor, FeatureCollection, Layout, zone
from wifix_models.zones import FORGET_S, PATIENCE, ZoneMemory, Zones
from wifix_scans.records import Position


def box(name, left, right, floor=0):
    return zone(name, floor, [(left, 0), (right, 0), (right, 40), (left, 40)])


ZONES = Zones(
    Layout(
        zones=FeatureCollection(
            [
                box("West", 0, 20),
                box("East", 20, 60),
                box("Shop", 40, 50),
                box("West", 80, 90),
                box("Up", 0, 60, 1),
            ]
        )
    )
)


def at(t, x, floor=0):
    if x is None:
        return Position(device="p", t=t, status="unknown")
    return Position(device="p", t=t, status="ok", x=x, y=20.0, floor=floor, accuracy=3.0)


def follow(positions, memory=None, zones=ZONES):
    events = zones.update(positions, [memory or ZoneMemory()] * len(positions))
    return [(e.t, e.event, e.zone) for e in events]


def path(xs):
    return [at(t, x) for t, x in enumerate(xs)]


def test_the_smallest_zone_on_the_floor_counts():
    x, floor = np.array([(5, 0), (30, 0), (45, 0), (70, 0), (85, 0), (45, 1), (45, 2)], float).T
    assert ZONES.at(x, np.full(7, 20.0), floor) == ["West", "East", "Shop", None, "West", "Up", None]


def test_a_still_phone_on_a_border_rarely_changes_zone():
    rng = random.Random(0)
    xs = [rng.gauss(20, 1) for _ in range(500)]
    crossings = sum((a < 20) != (b < 20) for a, b in pairwise(xs))
    assert sum(event == "exit" for _, event, _ in follow(path(xs))) < crossings / 10


def test_a_walker_changes_zone_within_a_few_metres():
    events = follow(path([2.0 * t + 1 for t in range(36)]))
    assert [e[1:] for e in events] == [
        *[("enter", "West"), ("exit", "West"), ("enter", "East"), ("exit", "East"), ("enter", "Shop")],
        *[("exit", "Shop"), ("enter", "East"), ("exit", "East")],
    ]
    for (t, _, _), border in zip(events[1::2], (20, 40, 50, 60), strict=True):
        assert 0 < 2 * t + 1 - border <= 5


def test_a_phone_just_over_the_border_gets_there_in_the_end():
    assert follow(path([10] + [20.001] * 30))[-1] == (PATIENCE, "enter", "East")


@pytest.mark.parametrize("second", [at(1, 10, floor=1), at(FORGET_S + 1, 20.1), at(-50, 20.1)])
def test_another_floor_a_long_gap_or_a_new_run_is_believed_at_once(second):
    assert [e[1] for e in follow([at(0, 19.9), second])] == ["enter", "exit", "enter"]


def test_a_phone_that_stays_unknown_leaves():
    positions = path([10, None, 10] + [None] * 30)
    assert follow(positions) == [(0, "enter", "West"), (2 + PATIENCE, "exit", "West")]
    assert (positions[1].zone, positions[-1].zone) == ("West", None)


def test_a_late_position_is_named_but_makes_no_event():
    late = at(0, 30)
    assert ZONES.update([late], [None]) == []
    assert late.zone == "East"


def test_a_deleted_zone_is_left():
    memory = ZoneMemory()
    follow([at(0, 10)], memory)
    assert follow([at(1, 10)], memory, Zones(Layout())) == [(1, "exit", "West")]


def test_events_match_the_positions_whatever_the_batches():
    rng = random.Random(1)
    xs = np.cumsum([rng.gauss(0, 4) for _ in range(600)]) % 95
    whole, single, memory = path(xs.tolist()), path(xs.tolist()), ZoneMemory()
    events = follow(whole)
    assert events == [event for p in single for event in follow([p], memory)]
    changes = [(b.t, b.zone) for a, b in pairwise([at(-1, None), *whole]) if b.zone and a.zone != b.zone]
    assert len(changes) > 10
    assert changes == [(t, name) for t, event, name in events if event == "enter"]


@pytest.mark.parametrize(("bearing", "x", "y"), [(0, 78.847, 111.132), (90, -111.132, 78.847)])
def test_latitude_and_longitude(bearing, x, y):
    """At 45°, geodetic tables give a degree as 78,847 m eastwards and 111,132 m northwards."""
    p = Position(device="p", t=0, status="ok", x=x + 5, y=y + 7, floor=0, accuracy=3)
    Zones(Layout(anchor=Anchor(lat=45, lon=10, x=5, y=7, bearing=bearing))).update([p], [None])
    assert (p.lat, p.lon) == pytest.approx((45.001, 10.001), abs=1e-7)
