import pytest

from wifix_models.metrics import Errors, Figures
from wifix_scans.records import Position, Scan


def scan(floor=0):
    return Scan(bssid=[], rssi=[], x=10, y=4_864_000, floor=floor)


def fix(dx, dy, floor=0):
    return Position(device="a", t=0, status="ok", x=10 + dx, y=4_864_000 + dy, floor=floor, accuracy=2)


UNKNOWN = Position(device="a", t=0, status="unknown", reason="no readings")


def test_figures_worked_by_hand():
    errors = Errors.of([scan()] * 4, [fix(0, 1), fix(0, 2), fix(3, 4, floor=1), UNKNOWN])
    assert errors.figures() == pytest.approx(
        Figures(4, 8 / 3, 2, 3.5, 4.7, 0.25, 2 / 3, 2 / 3, 0.25), abs=1e-4
    )


def test_a_floor_height_adds_to_the_error_but_not_to_what_the_radius_must_hold():
    figures = Errors.of([scan()], [fix(0, 1.5, floor=1)], floor_height=2).figures()
    assert (figures.mean, figures.radius_coverage) == (2.5, 1)


def test_what_cannot_be_measured_is_none():
    assert Errors.of([scan()], [UNKNOWN]).figures() == (1, None, None, None, None, 0, None, None, 1)
    assert Errors.of([scan(floor=None)], [fix(0, 1, floor=3)]).figures().floor_hits is None
