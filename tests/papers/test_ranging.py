import numpy as np
import pytest

from wifix import LSSVM, WifixError
from wifix.simulation import building
from wifix_models import ap_places, ranging


@pytest.mark.parametrize("features", [["mean"], ["log-mean", "mean"], ["std", "mean", "log-mean"]])
def test_the_table_gives_what_the_regressor_gives(make_windows, features):
    rng = np.random.default_rng(0)
    metres, deviation = rng.uniform(1, 30, (400, 1)), rng.uniform(0, 5, (400, 1))
    windows = make_windows(-40 - 30 * np.log10(metres) - deviation, deviation)
    X = np.column_stack([getattr(windows, name.replace("-", "_")) for name in features])
    exact = (
        LSSVM(ranging.GAMMA, ranging.WIDTH).fit(X / X.std(axis=0), metres.ravel()).predict(X / X.std(axis=0))
    )
    tabulated = ranging.fit("lssvm", windows, metres.ravel(), features).distances(windows)
    assert abs(tabulated - exact).mean() < 0.2
    assert abs(tabulated - metres.ravel()).mean() < (0.5 if "std" in features else 1.8)


@pytest.mark.parametrize("model", ranging.MODELS)
def test_levels_beyond_the_survey_get_the_nearest_distance(make_windows, model):
    metres = np.geomspace(2, 20, 200)
    ranger = ranging.fit(model, make_windows(-40 - 30 * np.log10(metres[:, None])), metres)
    assert ranger.distances(make_windows([[-1, -150]])) == pytest.approx([2, 20], rel=0.25)
    assert ranger.farthest == pytest.approx(20, rel=0.1)


def test_only_bpm_follows_a_change_of_slope(make_windows):
    levels = np.linspace(-40, -90, 201)
    metres = 10 ** np.interp(-levels, [40, 60, 90], [0, 1, 1.6])
    windows = make_windows(levels[:, None])
    spm, bpm = (
        abs(ranging.fit(m, windows, metres).distances(windows) - metres).mean() for m in ("spm", "bpm")
    )
    assert bpm < 0.1 < 1 < spm


def test_one_reading_is_enough_to_fit(make_windows):
    windows = make_windows([[-50]])
    for model in ranging.MODELS:
        assert ranging.fit(model, windows, np.array([7.0])).distances(windows) == pytest.approx([7], rel=0.01)


@pytest.mark.parametrize(("model", "features"), [("lssvm", ["median"]), ("lssvm", []), ("svm", ["mean"])])
def test_an_unknown_choice_is_named(make_windows, model, features):
    with pytest.raises(WifixError, match="must be"):
        ranging.fit(model, make_windows([[-50]]), np.ones(1), features)


def test_aps_are_found_from_a_survey_unless_given(make_windows, terminal):
    points = building.grid(4)
    levels = terminal.levels(points, 0)[:, :121]
    levels[:, 120] = np.nan
    found = ap_places.estimate(make_windows(levels), np.pad(points, ((0, 0), (0, 1))))
    assert np.linalg.norm(found[:120] - list(terminal.ap_places.values()), axis=1).mean() < 3
    assert np.isfinite(found[120]).all()
    mixed = ap_places.with_known(found[:2], ["a", "b"], {"b": (1, 2, 3), "c": (0, 0, 0)})
    assert mixed.tolist() == [found[0].tolist(), [1, 2, 3]]
