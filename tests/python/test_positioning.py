import pickle

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline

from wifix import SRKDAWKNN, Scan, Scans, WifixError, load, read
from wifix.simulation.site import write_site
from wifix_models.settings import Settings


@pytest.fixture(scope="module")
def tables(survey, walk):
    aps = Scans(survey).aps
    (X, y), (test, truth) = Scans(survey).arrays(), Scans(walk).arrays(aps)
    return pd.DataFrame(X, columns=aps), y[:, :2], pd.DataFrame(test, columns=aps), truth[:, :2]


@pytest.fixture(scope="module")
def fitted(tables):
    return SRKDAWKNN().fit(*tables[:2])


def test_scans_become_arrays_with_the_columns_asked_for():
    a, b = "00:00:00:00:00:0a", "00:00:00:00:00:0b"
    scans = Scans([Scan(bssid=[b, a], rssi=[-100, -40], x=1, y=2), Scan(bssid=[], rssi=[])])
    X, y = scans.arrays()
    np.testing.assert_array_equal(X, [[-40, -100], [np.nan, np.nan]])
    np.testing.assert_array_equal(y, [[1, 2, 0], [np.nan] * 3])
    np.testing.assert_array_equal(scans.arrays(["other", b.upper()])[0][0], [np.nan, -100])


def test_a_dataframe_is_placed_by_its_column_names(fitted, tables):
    *_, test, truth = tables
    shuffled = test[test.columns[::-1]].rename(columns=str.upper).assign(newcomer=-50.0)
    assert fitted.predict(test).shape == truth.shape
    assert -6 < fitted.score(test, truth) < 0
    np.testing.assert_allclose(fitted.predict(shuffled), fitted.predict(test.to_numpy()), atol=0.02)
    np.testing.assert_array_equal(fitted.predict(test.astype("Int64")), fitted.predict(test))


def test_rows_are_placed_one_by_one(fitted, tables):
    np.testing.assert_allclose(fitted.predict(tables[2][::-1])[::-1], fitted.predict(tables[2]), atol=0.02)


def test_a_row_with_nothing_heard_is_nan_and_costs_in_the_score(fitted, tables):
    *_, test, truth = tables
    assert np.isnan(fitted.predict(test * np.nan)).all()
    assert fitted.score(test * np.nan, truth) < -15


def test_a_grid_search_over_a_pipeline_finds_the_better_k(tables, survey):
    pipeline = make_pipeline(SimpleImputer(strategy="constant", fill_value=-100), SRKDAWKNN("knn"))
    search = GridSearchCV(
        pipeline, {"srkdawknn__k": np.array([40, 3])}, cv=GroupKFold(2), error_score="raise"
    )
    assert search.fit(*tables[:2], groups=Scans(survey).groups).best_params_ == {"srkdawknn__k": 3}


def test_it_clones_and_pickles(fitted, tables):
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).predict(tables[2]), fitted.predict(tables[2])
    )
    with pytest.raises(NotFittedError):
        clone(fitted).predict(tables[2])


def test_a_saved_model_gives_the_command_the_same_positions(fitted, wifix, walk_path, tmp_path):
    fitted.save(tmp_path / "site.wifix")
    lines = wifix("locate", "site.wifix", walk_path).lines
    np.testing.assert_array_equal([(p["x"], p["y"]) for p in lines], fitted.predict(read(walk_path)))


def test_scans_need_no_y_and_unlabelled_ones_are_skipped(survey, walk, terminal):
    scans = [*survey, terminal.scan("bystander", 10, 10, 0)]
    assert SRKDAWKNN("paper", ap_places=terminal.ap_places).fit(scans).score(walk) > -9


def test_it_has_every_setting_of_train_with_the_same_default():
    assert SRKDAWKNN().get_params().keys() == {*Settings.__struct_fields__, "ap_places"}
    assert SRKDAWKNN()._settings() == Settings()


def test_denied_aps_are_left_out_and_must_be_a_list(survey):
    ap = survey[0].bssid[0]
    assert ap not in SRKDAWKNN("knn", deny=[ap.upper()]).fit(survey).locator_.model.aps
    with pytest.raises(ValueError, match="list of APs"):
        SRKDAWKNN("knn", deny=ap).fit(survey)


def test_a_model_of_nameless_columns_is_not_saved(tables, tmp_path):
    with pytest.raises(ValueError, match="names"):
        SRKDAWKNN("knn").fit(tables[0].to_numpy(), tables[1]).save(tmp_path / "site.wifix")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda X, y: (X.fillna(100), y), "not a level in dBm"),
        (lambda X, y: (X.assign(note="hall"), y), "only levels"),
        (lambda X, y: (X, y[:, 0]), "columns x, y"),
        (lambda X, y: (X, y * np.nan), "NaN"),
        (lambda X, y: (X, y[1:]), "inconsistent numbers"),
        (lambda X, y: (X, np.c_[y, y[:, 0] + 0.5]), "whole numbers"),
    ],
)
def test_bad_training_data_is_refused_with_its_cause(tables, change, cause):
    with pytest.raises(ValueError, match=cause):
        SRKDAWKNN().fit(*change(*tables[:2]))


def test_live_updates_give_what_locate_gives(model_path, walk, tmp_path):
    locator = load(str(model_path), write_site(tmp_path))
    live, whole = [locator.update(msgspec.to_builtins(scan)) for scan in walk], locator.locate(walk)
    np.testing.assert_allclose([(p.x, p.y) for p in live], [(p.x, p.y) for p in whole], atol=0.1)
    assert any(p.zone for p in live)


def test_a_dict_that_is_no_scan_is_refused(model_path):
    with pytest.raises(WifixError, match="rssi"):
        load(model_path).update({"bssid": ["a"], "rssi": [40]})
