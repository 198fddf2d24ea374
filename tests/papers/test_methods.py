import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.neighbors import KNeighborsRegressor

from wifix import Locator, load
from wifix_models import papers, training
from wifix_models.metrics import Errors
from wifix_models.papers import fitting
from wifix_models.settings import Settings


@pytest.fixture
def room():
    """Levels of six APs at thirty places, and eight queries."""
    rng = np.random.default_rng(0)
    return (
        rng.uniform(-90, -40, (30, 6)),
        rng.uniform(0, 20, (30, 3)) * (1, 1, 0),
        rng.uniform(-90, -40, (8, 6)),
    )


def placed(locator, windows):
    index, weight, _ = locator.match(windows)
    return (locator.places[index] * weight[..., None]).sum(axis=1)


@pytest.mark.parametrize(("method", "weights"), [("knn", "uniform"), ("wknn", "distance")])
def test_the_plain_methods_agree_with_scikit_learn(make_windows, room, method, weights):
    levels, places, queries = room
    levels[::3, 0] = queries[::2, 1] = np.nan
    locator = papers.fit(method, make_windows(levels), places, np.zeros((6, 3)), Settings(k=3))
    theirs = KNeighborsRegressor(3, weights=weights).fit(np.nan_to_num(levels, nan=-100), places)
    expected = theirs.predict(np.nan_to_num(queries, nan=-100))
    np.testing.assert_allclose(placed(locator, make_windows(queries)), expected, atol=1e-3)


def test_the_modified_distance_is_equation_3_as_we_read_it(make_windows, room):
    levels, places, queries = room
    sigma = np.random.default_rng(1).choice([0, 2.0, 5], queries.shape)
    locator = papers.fit("modified-knn", make_windows(levels), places, np.zeros((6, 3)), Settings(k=30))
    inverse = 1 / np.sqrt(((abs(queries[:, None] - levels) + sigma[:, None]) ** 2).sum(axis=2))
    expected = inverse @ places / inverse.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(placed(locator, make_windows(queries, sigma)), expected, atol=1e-3)


@pytest.mark.parametrize("method", papers.METHODS)
def test_a_site_over_every_limit_is_thinned_and_still_placed(make_windows, terminal, monkeypatch, method):
    for name, limit in (("MAX_REFERENCES", 60), ("MAX_CLASSES", 60), ("MAX_SAMPLES", 200)):
        monkeypatch.setattr(fitting, name, limit)
    places = np.random.default_rng(0).uniform((5, 38, 0), (145, 46, 0), (500, 3))
    windows = make_windows(terminal.levels(places[:, :2], 0))
    locator = papers.fit(method, windows, places, np.zeros((128, 3)), Settings())
    assert len(locator.places) <= 60
    assert len(getattr(locator, "samples", ())) <= 200
    assert np.linalg.norm(placed(locator, windows) - places, axis=1).mean() < 5


@pytest.mark.parametrize("method", papers.METHODS)
@pytest.mark.parametrize("points", [1, 2, 3])
def test_a_tiny_survey_trains(make_windows, room, method, points):
    levels, places, _ = (part[:points] for part in room)
    locator = papers.fit(method, make_windows(levels), places, np.zeros((6, 3)), Settings(k=1))
    np.testing.assert_allclose(placed(locator, make_windows(levels)), places)


@pytest.mark.parametrize("method", papers.METHODS)
def test_each_method_trains_saves_and_places_passengers(survey, walk, tmp_path, method):
    trained = Locator(training.train(survey, Settings(method=method, window=2)))
    trained.save(tmp_path / "site.wifix")
    positions = load(tmp_path / "site.wifix").locate(walk)
    assert positions == trained.locate(walk)
    assert Errors.of(walk, positions).figures().mean < 8


def test_each_choice_of_ranging_changes_the_papers_pipeline(survey, walk):
    paper = Settings(method="paper", ridge=3.0)
    choices = [replace(paper, ranging=name) for name in ("lssvm", "spm", "bpm", "off")]
    choices.append(replace(paper, ranging_features=("mean", "std")))
    answers = {Locator(training.train(survey, choice)).predict(walk).tobytes() for choice in choices}
    assert len(answers) == len(choices)
