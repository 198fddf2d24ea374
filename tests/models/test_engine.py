"""The default model on the simulated terminal."""

from dataclasses import replace as with_arrays

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.neighbors import KNeighborsRegressor

from wifix import Scans
from wifix.simulation import Terminal
from wifix_models import training, wknn
from wifix_models.engine import Engine
from wifix_models.metrics import Errors, coordinates
from wifix_scans.records import Scan


def changed(scans, change):
    """`change` takes an AP and its level to a new level, or to None."""
    pairs = [
        {ap: level for ap, old in zip(s.bssid, s.rssi, strict=True) if (level := change(ap, old))}
        for s in scans
    ]
    return [
        replace(scan, bssid=list(levels), rssi=list(levels.values()), mhz=None, ssid=None)
        for scan, levels in zip(scans, pairs, strict=True)
    ]


def test_it_beats_nearest_neighbours(model, survey, crowd, mean_error):
    (X, y), (queries, truth) = (Scans(scans).arrays(Scans(survey).aps) for scans in (survey, crowd))
    peer = KNeighborsRegressor(weights="distance").fit(np.nan_to_num(X, nan=-100), y)
    usual = np.linalg.norm(peer.predict(np.nan_to_num(queries, nan=-100)) - truth, axis=1).mean()
    assert mean_error(model, crowd) < 0.85 * usual


@pytest.mark.parametrize("field", ["mean", "std"])
def test_the_windows_mean_and_deviation_each_change_the_result(model, walk, field):
    windows = Engine(model).step({}, walk).windows
    values = getattr(windows, field) + 8 * (windows.ap % 2).astype(np.float32)
    before, after = (
        wknn.fix(model.locator.places, model.locator.match(each), wknn.MEDIAN_ROUNDS).xy
        for each in (windows, with_arrays(windows, **{field: values}))
    )
    assert np.linalg.norm(before - after, axis=1).mean() > 0.1


def test_batches_other_devices_later_scans_and_labels_change_nothing(model, walk, locate):
    mine = [scan for scan in walk if scan.device == walk[0].device]
    engine, states, singly = Engine(model), {}, []
    for scan in mine:
        step = engine.step(states, [replace(scan, x=None, y=None, floor=None)])
        states |= step.states
        singly += step.positions
    together = [position for position in locate(model, walk) if position.device == walk[0].device]
    assert coordinates(singly) == pytest.approx(coordinates(together), abs=0.03)


def test_a_long_gap_starts_afresh(model, terminal, locate):
    later = terminal.scan("phone", 130, 42, 1100)
    before = [terminal.scan("phone", 20, 42, t) for t in range(1000, 1020, 2)]
    assert coordinates(locate(model, [*before, later])[-1:]) == pytest.approx(
        coordinates(locate(model, [later])), abs=0.03
    )


def test_a_scan_that_is_sent_again_with_a_new_time_moves_nothing(model, walk, locate):
    mine = [scan for scan in walk if scan.device == walk[0].device][:8]
    places = coordinates(locate(model, mine + [replace(mine[-1], t=mine[-1].t + s) for s in (2, 4, 6)]))
    assert np.ptp(places[7:], axis=0).max() == 0


def test_a_standing_phone_wanders_less_than_its_single_scans(model, terminal, locate):
    stay = terminal.stand([(75, 41)], 40, start=2e9)
    tracked, single = (
        np.linalg.norm(np.diff(coordinates(locate(model, scans))[10:], axis=0), axis=1).sum()
        for scans in (stay, [replace(scan, t=None) for scan in stay])
    )
    assert tracked < single / 3


@pytest.mark.parametrize("offset", [-8, 8])
def test_another_phone_model_costs_little(model, crowd, mean_error, offset):
    other = changed(crowd, lambda _, level: level + offset if level + offset > -95 else None)
    assert mean_error(model, other) < 1.15 * mean_error(model, crowd)


def test_access_points_that_vanish_or_move_cost_little(model, terminal, crowd, mean_error):
    gone, usual = set(terminal.bssid[::4]), mean_error(model, crowd)
    assert mean_error(model, changed(crowd, lambda ap, level: None if ap in gone else level)) < 1.4 * usual
    swapped = dict(zip(terminal.bssid[:4], terminal.bssid[3::-1], strict=True))
    moved = [replace(scan, bssid=[swapped.get(ap, ap) for ap in scan.bssid]) for scan in crowd]
    assert mean_error(model, moved) < 1.4 * usual


def test_new_hotspots_change_nothing(model, walk, locate):
    hotspots = [f"02:00:00:00:00:{number:02x}" for number in range(30)]
    noisy = [
        replace(s, bssid=s.bssid + hotspots, rssi=s.rssi + [-35] * 30, mhz=None, ssid=None) for s in walk
    ]
    assert locate(model, noisy) == locate(model, walk)


def test_the_radius_holds_most_errors_and_grows_when_less_is_heard(model, terminal, crowd, locate):
    positions, few = locate(model, crowd), set(terminal.bssid[::8])
    assert 0.55 < Errors.of(crowd, positions).figures().radius_coverage < 0.9
    poorer = locate(model, changed(crowd, lambda ap, level: level if ap in few else None))
    usual, wider = (np.median([p.accuracy for p in each if p.accuracy]) for each in (positions, poorer))
    assert wider > 1.2 * usual


def test_what_cannot_be_placed_is_unknown_with_its_reason(model, terminal, locate):
    scans = [Scan(bssid=[], rssi=[]), Scan(bssid=["elsewhere"], rssi=[-40])]
    scans += [Scan(bssid=[ap], rssi=[-92]) for ap in model.aps]
    empty, strange, *faint = locate(model, scans)
    assert (empty.status, empty.reason, empty.x) == ("unknown", "the scan is empty", None)
    assert (strange.status, strange.reason, strange.x) == ("unknown", "no known access point", None)
    assert np.mean([position.reason == "too little evidence" for position in faint]) > 0.9


def test_scans_from_a_wing_that_was_not_surveyed_are_unknown_or_wide(terminal, locate):
    model = training.train([scan for scan in terminal.survey(6, 2) if scan.x < 92])
    scans = terminal.stand([(x, y) for x in range(104, 145, 2) for y in (33, 42, 51)], 1, start=2e9)
    positions = locate(model, scans)
    assert "off the surveyed map" in {position.reason for position in positions}
    assert np.mean(Errors.of(scans, positions).in_radius != 0) > 0.7
    assert min(position.accuracy or 99 for position in positions[9:]) > 5 * model.confidence.radius


def test_floors_are_told_apart(locate):
    def storey(floor, scans_of):
        """A scan hears its own floor's APs, and the other's through the slab."""
        own, other = (scans_of(Terminal(seed, aps=40, hotspots=0)) for seed in (floor, 1 - floor))
        other = changed(other, lambda _, level: level - 15 if level > -78 else None)
        return [
            Scan(bssid=a.bssid + b.bssid, rssi=a.rssi + b.rssi, x=a.x, y=a.y, floor=floor - 1)
            for a, b in zip(own, other, strict=True)
        ]

    survey, test = (
        storey(0, scans_of) + storey(1, scans_of) for scans_of in (lambda t: t.survey(10, 1), Terminal.walk)
    )
    assert Errors.of(test, locate(training.train(survey), test)).figures().floor_hits > 0.95
