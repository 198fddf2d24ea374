"""Least-squares support vector regression."""

from typing import Any, Self

from sklearn.base import MultiOutputMixin, RegressorMixin

from wifix.estimators.kernel import KernelEstimator, require_positive
from wifix_models import lssvm
from wifix_models.arrays import Floats


class LSSVM(MultiOutputMixin, RegressorMixin, KernelEstimator):  # type: ignore[misc]
    """`f(x) = Σ αᵢ k(x, xᵢ) + b`, where `(K + I/γ) α + b = y` and `Σ αᵢ = 0` (Suykens and Vandewalle, 1999).

    Parameters
    ----------
    gamma : the weight of the errors; a larger one fits more closely.
    width : σ of the Gaussian kernel, in the units of X. Default: the typical distance between samples.
    unheard : the value that stands for NaN.

    Attributes
    ----------
    dual_coef_, intercept_ : α and b.
    """

    def __init__(self, gamma: float = 10.0, width: float | None = None, unheard: float = -100.0) -> None:
        self.gamma, self.width, self.unheard = gamma, width, unheard

    def fit(self, X: Any, y: Any) -> Self:
        require_positive(gamma=self.gamma, width=self.width)
        kernel, y = self._fit_kernel(X, y)
        self.dual_coef_, self.intercept_ = lssvm.solve(kernel, y.astype(float), self.gamma)
        return self

    def predict(self, X: Any) -> Floats:
        return self._expand(X) + self.intercept_
