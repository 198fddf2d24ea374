import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from wifix.simulation import Terminal
from wifix_models.metrics import coordinates
from wifix_models.report import report
from wifix_models.settings import Settings, TrainingError
from wifix_models.survey import digests, holdout_groups
from wifix_models.training import train
from wifix_scans.records import Scan

QUICK = {"ranging": "off", "smoothing": 0.2, "k": 32}


def test_the_same_seed_gives_the_same_model(model, survey):
    assert train(survey).id == model.id != train(survey, Settings(seed=1)).id


def test_the_chosen_settings_can_be_fixed_and_give_the_same_positions(model, survey, walk, locate):
    again = train(survey, model.settings)
    assert coordinates(locate(again, walk)) == pytest.approx(coordinates(locate(model, walk)), abs=0.03)


@pytest.mark.parametrize("ranging", ["lssvm", "spm", "bpm"])
def test_ranging_features_can_be_forced_on(model, survey, terminal, crowd, mean_error, ranging):
    ranged = train(survey, Settings(**QUICK | {"ranging": ranging}), terminal.ap_places)
    assert ranged.locator.embedding.features.ranger
    assert mean_error(ranged, crowd) < 1.25 * mean_error(model, crowd)


def test_passing_hotspots_are_left_out_by_name_or_do_no_harm(model, terminal, survey, crowd, mean_error):
    assert set(model.left_out.values()) == {"named like a personal hotspot"}
    assert not model.left_out.keys() & terminal.ap_places.keys()
    nameless = train([replace(scan, ssid=None) for scan in survey])
    fixed_only = train(survey, Settings(allow=frozenset(terminal.ap_places)))
    assert mean_error(nameless, crowd) < 1.05 * mean_error(fixed_only, crowd)


def test_a_scan_is_known_again_with_its_readings_in_another_order(survey):
    turned = [replace(s, bssid=s.bssid[::-1], rssi=[float(v) for v in s.rssi[::-1]]) for s in survey]
    assert digests(turned).tolist() == digests(survey).tolist()
    assert len(set(digests(survey))) == len(survey)


def test_the_surveyors_own_hotspot_is_left_out(survey):
    carried = [replace(s, bssid=[*s.bssid, "own"], rssi=[*s.rssi, -30], mhz=None, ssid=None) for s in survey]
    assert "moves" in train(carried, Settings(**QUICK)).left_out["own"]


def test_allow_and_deny_lists(terminal, survey):
    allow, deny = frozenset(terminal.bssid[:40]), frozenset(terminal.bssid[30:50])
    model = train(survey, Settings(allow=allow, deny=deny, **QUICK))
    assert set(model.aps) == allow - deny
    assert model.left_out[terminal.bssid[35]] == "on the deny list"
    assert model.left_out[terminal.bssid[60]] == "not on the allow list"


def test_many_networks_of_one_radio_count_once(model, survey):
    twins = [
        replace(s, bssid=s.bssid + [f"{ap}+" for ap in s.bssid], rssi=s.rssi * 2, mhz=None, ssid=s.ssid * 2)
        for s in survey
    ]
    assert train(twins, Settings(**QUICK)).radio_count == model.radio_count


def test_a_few_mislabelled_points_are_found_and_do_not_spoil_it(model, survey, crowd, mean_error):
    places = list(dict.fromkeys((scan.x, scan.y) for scan in survey))
    wrong = {place: (150 - place[0], place[1] + 1) for place in (places[3], places[12], places[-4])}
    labels = [wrong.get((scan.x, scan.y), (scan.x, scan.y)) for scan in survey]
    spoilt = train([replace(scan, x=x, y=y) for scan, (x, y) in zip(survey, labels, strict=True)])
    assert {(spot.x, spot.y) for spot in report(spoilt).mislabelled} == set(wrong.values())
    assert not len(model.mislabelled)
    assert mean_error(spoilt, crowd) < 1.15 * mean_error(model, crowd)


def test_the_report_points_to_where_the_survey_is_thin(terminal):
    thin = [s for s in terminal.survey(4, 1) if s.x < 92 or (s.x % 16 == 6 and s.y % 12 == 6)]
    assert report(train(thin, Settings(**QUICK))).thin[0].x > 92


def test_far_coordinates_lose_no_precision(model, survey, crowd, mean_error):
    far, test = ([replace(s, x=s.x - 7e3, y=s.y + 4_864_000) for s in scans] for scans in (survey, crowd))
    assert mean_error(train(far), test) == pytest.approx(mean_error(model, crowd), rel=0.05)


def test_a_walked_survey_is_held_out_by_walks(terminal, crowd, mean_error):
    walked = Terminal().walk(count=30, seconds=100, start=1.9e9)
    assert len(set(holdout_groups(walked))) < len(walked) / 4
    assert mean_error(train(walked, Settings(**QUICK)), crowd) < 4


@pytest.mark.parametrize(
    "points",
    [
        [(10, 40), (20, 40), (15, 48)],
        [(x, 42) for x in range(60, 70)],
        [(10, 40), (75, 42), (140, 42), (80, 60)],
    ],
)
@pytest.mark.parametrize("scans", [1, 5])
def test_the_smallest_surveys_work(terminal, mean_error, points, scans):
    model = train(terminal.stand(points, scans))
    assert mean_error(model, terminal.stand(points, 3, start=2e9)) < 3


def test_one_access_point_or_none_that_differ_still_gives_finite_answers(locate):
    for level in (lambda x: -40 - 3 * x, lambda x: -50):
        scans = [Scan(bssid=["a"], rssi=[level(x)], x=x, y=0) for x in range(10)]
        positions = locate(train(scans), scans)
        assert np.isfinite([(p.x, p.y, p.accuracy) for p in positions]).all()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda scans: [], "no scan has a place"),
        (lambda scans: [replace(s, x=None, y=None) for s in scans], "no scan has a place"),
        (lambda scans: scans[:4], "2 of the 3 or more places"),
        (lambda scans: [Scan(bssid=[], rssi=[], x=s.x, y=s.y) for s in scans], "no access point"),
        (lambda scans: [*scans, replace(scans[0], x=4e6)], "mistyped place"),
        (lambda scans: [replace(s, floor=None if s.x < 50 else 2) for s in scans], "have no floor"),
    ],
)
def test_a_survey_that_cannot_be_used_is_refused_with_the_cause(survey, spoil, cause):
    with pytest.raises(TrainingError, match=cause):
        train(spoil(survey))


odd_scans = st.builds(
    lambda heard, **place: Scan(bssid=list(heard), rssi=list(heard.values()), **place),
    st.dictionaries(st.sampled_from("abcd"), st.integers(-150, 0)),
    x=st.sampled_from([0, 1e-3, 2, 30, 9000]),
    y=st.floats(-20, 20),
    floor=st.integers(-1, 1),
    t=st.none() | st.floats(0, 100),
)


@settings(max_examples=60)
@given(st.lists(odd_scans, min_size=4, max_size=30), st.sampled_from([None, 1e-6, 1e6]))
def test_any_survey_is_refused_or_gives_finite_answers(locate, scans, width):
    try:
        model = train(scans, Settings(kernel_width=width))
    except TrainingError:
        reject()
    assert np.isfinite([(p.x, p.y, p.accuracy) for p in locate(model, scans) if p.status == "ok"]).all()


def test_a_sharp_map_keeps_the_points_that_a_smooth_one_merges():
    places = np.random.default_rng(0).uniform(0, 40, (3200, 2)).tolist()
    scans = [Scan(bssid=["a", "b"], rssi=[-40 - x, -40 - y], x=x, y=y) for x, y in places]
    smooth, sharp = (train(scans, Settings(**QUICK | {"smoothing": s})).locator for s in (0.2, 0.01))
    assert len(smooth.places) <= 3000 < len(sharp.places)
