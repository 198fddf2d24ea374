import numpy as np
import pytest
from PIL import Image

from wifix.simulation import Terminal, building
from wifix.simulation.site import write_site
from wifix_models import layout
from wifix_models.zones import Zones


def test_a_seed_repeats_and_another_differs():
    first, again, other = (Terminal(seed).survey(spacing=20, scans=2) for seed in (3, 3, 4))
    assert first == again != other


def test_the_demos_survey_covers_every_zone_with_realistic_scans(terminal):
    survey = terminal.survey()
    places = np.array([(scan.x, scan.y) for scan in survey])
    assert 1000 <= len(survey) <= 1500
    assert all(box.holds(places).any() for box in building.ZONES.values())
    assert all(
        10 <= len(scan.rssi) <= 100 and -90 <= min(scan.rssi) <= max(scan.rssi) < -20 for scan in survey
    )
    assert len(set(terminal.bssid)) == 128


def test_walls_block_the_line_of_sight_and_doors_do_not():
    in_the_cafe = np.array([[63.0, 20.0]])
    through_the_door, through_the_front, next_door = (63, 40), (56.5, 34), (80, 20)
    loss = building.wall_loss(in_the_cafe, np.array([through_the_door, through_the_front, next_door]))
    assert loss.tolist() == [[0, 4, 6]]


def test_a_crowd_adds_loss_and_variance():
    empty, busy = (Terminal(crowd=crowd).levels([(47, 42)] * 300, np.arange(300.0)) for crowd in (0, 1))
    strong = np.argsort(np.nan_to_num(empty[:, :120], nan=-100).mean(axis=0))[-10:]
    assert (np.nanmean(busy[:, strong], axis=0) < np.nanmean(empty[:, strong], axis=0) - 1).all()
    assert (np.nanstd(busy[:, strong], axis=0) > np.nanstd(empty[:, strong], axis=0)).all()


def test_hotspots_come_and_go_while_the_listener_stands_still():
    levels = np.nan_to_num(Terminal(crowd=0).levels([(70, 42)] * 300, np.arange(300) * 3.0), nan=-90)
    assert (np.ptp(levels[:, 120:], axis=0) > 20).all()


@pytest.mark.parametrize("start", [0, 1.8e9])
def test_passengers_keep_to_the_floor_at_a_walking_pace(terminal, start):
    for person in terminal.passengers(30):
        places = person.places(start + np.arange(0, 1000, 0.5))
        assert building.walkable(places).all()
        assert 0.45 < np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.76
        assert not np.diag(building.wall_loss(person.route[:-1], person.route[1:])).any()


def test_a_walk_is_labelled_with_the_passengers_true_places(terminal, walk):
    people = {person.name: person for person in terminal.passengers(5)}
    for scan in walk:
        assert (scan.x, scan.y) == pytest.approx(people[scan.device].place(scan.t), abs=0.01)


def test_the_site_description_has_zones_and_a_plan_to_scale(tmp_path):
    site = layout.load(write_site(tmp_path))
    plan = site.floors[0].plan
    with Image.open(tmp_path / plan.image) as picture:
        assert picture.width / picture.height == pytest.approx(plan.width / plan.height)
        assert picture.convert("RGBA").getpixel((0, 0))[3] == 0
    assert Zones(site).at(np.array([47.0, 119]), np.array([42.0, 33]), np.zeros(2)) == ["Security", "Gate 12"]
