"""Spectral regression kernel discriminant analysis."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from wifix.estimators.kernel import KernelEstimator, require_positive
from wifix.estimators.places import as_places
from wifix_models import srkda
from wifix_models.arrays import Floats
from wifix_models.survey import reference_points


class SRKDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelEstimator):  # type: ignore[misc]
    """Solves KDA's `K W K α = λ K K α` by regression on the eigenvectors of W (Cai, He and Han, 2011).

    With a class for each sample as y, W links the samples of one class, as in the airport paper.
    With places as y (x, y and perhaps floor), W links samples by `exp(−distance / bandwidth)`.

    Parameters
    ----------
    n_components : the most directions to keep. Default: one fewer than the classes, or 64 for places.
    ridge : δ in `(K + δI) α = responses`.
    width : σ of the Gaussian kernel, in the units of X. Default: the typical distance between samples.
    bandwidth : metres; used with places only.
    unheard : the value that stands for NaN.
    """

    def __init__(
        self,
        n_components: int | None = None,
        ridge: float = 0.3,
        width: float | None = None,
        bandwidth: float = 6.0,
        unheard: float = -100.0,
    ) -> None:
        self.n_components, self.ridge, self.width = n_components, ridge, width
        self.bandwidth, self.unheard = bandwidth, unheard

    def fit(self, X: Any, y: Any) -> Self:
        require_positive(
            n_components=self.n_components, ridge=self.ridge, width=self.width, bandwidth=self.bandwidth
        )
        kernel, y = self._fit_kernel(X, y)
        if y.size > len(y):
            point, points = reference_points(as_places(y))
            leading = srkda.graph_responses(points, self.bandwidth, (self.n_components or 64) + 1)
            responses = leading[point, -2::-1]  # the strongest first, without the constant one
        else:
            responses = srkda.class_responses(np.unique(y.ravel(), return_inverse=True)[1])
        if not responses.size:
            raise ValueError("y has only one class or place, so there is nothing to tell apart")
        self.dual_coef_ = srkda.regress(kernel, responses[:, : self.n_components], self.ridge)
        self._n_features_out = self.dual_coef_.shape[1]
        return self

    def transform(self, X: Any) -> Floats:
        return self._expand(X)
