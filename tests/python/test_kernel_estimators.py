import numpy as np
import pytest
import scipy.linalg
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import KernelPCA
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from wifix import LSSVM, SRKDA, Scans
from wifix_models.papers import projections


def rbf(a, b, width):
    return np.exp(-cdist(a, b, "sqeuclidean") / (2 * width**2))


@pytest.fixture
def classes():
    """Five classes of unequal size, and some new samples."""
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(5), [4, 7, 9, 12, 8])
    return rng.normal(size=(5, 6))[labels] + rng.normal(size=(40, 6)), labels, rng.normal(size=(15, 6))


@parametrize_with_checks([LSSVM(), SRKDA()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("outputs", [(), (2,)])
def test_lssvm_solves_the_papers_linear_system(classes, outputs):
    X, _, new = classes
    y = np.random.default_rng(1).normal(5, 2, (40, *outputs))
    system = np.block([[0, np.ones((1, 40))], [np.ones((40, 1)), rbf(X, X, 1.5) + np.eye(40) / 7]])
    solution = np.linalg.solve(system, np.insert(y, 0, 0, axis=0))
    fitted = LSSVM(gamma=7, width=1.5).fit(X, y)
    np.testing.assert_allclose(fitted.intercept_, solution[0])
    np.testing.assert_allclose(fitted.dual_coef_, solution[1:])
    np.testing.assert_allclose(fitted.predict(new), rbf(new, X, 1.5) @ solution[1:] + solution[0])


@pytest.mark.parametrize("ridge", [1e-8, 0.3])
def test_srkda_projects_as_direct_kda_does(classes, ridge):
    X, labels, new = classes
    direct = rbf(new, X, 1.5) @ projections.kda(rbf(X, X, 1.5), labels, ridge)
    regressed = SRKDA(ridge=ridge, width=1.5).fit(X, labels).transform(new)
    assert regressed.shape == (15, 4)
    np.testing.assert_allclose(pdist(regressed), pdist(direct), rtol=1e-4)  # the same but for a rotation


def test_srkda_solves_the_papers_eigenproblem(classes):
    X, labels, _ = classes
    alpha, K = SRKDA(ridge=1e-10, width=1.5).fit(X, labels).dual_coef_, rbf(X, X, 1.5)
    W = scipy.linalg.block_diag(*(np.full((p, p), 1 / p) for p in np.bincount(labels)))
    np.testing.assert_allclose(K @ W @ K @ alpha, K @ K @ alpha, atol=1e-7)


def test_kpca_projects_as_scikit_learns_does(classes):
    X, _, new = classes
    ours = rbf(new, X, 1.5) @ projections.kpca(rbf(X, X, 1.5), 5)
    theirs = KernelPCA(5, kernel="rbf", gamma=1 / 4.5).fit(X).transform(new)
    np.testing.assert_allclose(pdist(ours), pdist(theirs))


def test_nan_is_not_heard(survey):
    X, y = Scans(survey).arrays()
    filled = np.nan_to_num(X, nan=-100)
    np.testing.assert_allclose(LSSVM().fit(X, y).predict(X[:5]), LSSVM().fit(filled, y).predict(filled[:5]))


def test_srkda_on_places_positions_in_a_searched_pipeline(survey, walk):
    survey = Scans(survey)
    pipeline = make_pipeline(SRKDA(), KNeighborsRegressor(4, weights="distance"))
    search = GridSearchCV(pipeline, {"srkda__n_components": [1, 16]}, cv=GroupKFold(3))
    search.fit(*survey.arrays(), groups=survey.groups)
    X, truth = Scans(walk).arrays(survey.aps)
    assert search.best_params_ == {"srkda__n_components": 16}
    assert np.linalg.norm(search.predict(X) - truth, axis=1).mean() < 6


@pytest.mark.parametrize(
    "estimator", [LSSVM(gamma=0), LSSVM(width=-1), SRKDA(ridge=0), SRKDA(n_components=0)]
)
def test_a_parameter_out_of_range_is_named(classes, estimator):
    with pytest.raises(ValueError, match="must be above zero"):
        estimator.fit(*classes[:2])
