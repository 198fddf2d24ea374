"""What the two kernel estimators share: their input, and `f(x) = Σ αᵢ k(x, xᵢ)`."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from wifix_models.arrays import Floats
from wifix_models.kernels import gaussian
from wifix_models.papers.projections import typical_distance

MAX_SAMPLES = 20_000  # their kernel matrix is 3.2 GB, and fitting holds three

_INPUT = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class KernelEstimator(BaseEstimator):  # type: ignore[misc]
    width: float | None
    unheard: float
    dual_coef_: Floats

    def _fit_kernel(self, X: Any, y: Any) -> tuple[Floats, Any]:
        """Remember the samples. Returns their kernel matrix and the checked y."""
        X, y = validate_data(self, X, y, multi_output=True, **_INPUT)
        if len(X) > MAX_SAMPLES:
            raise ValueError(
                f"{len(X)} samples are over the limit of {MAX_SAMPLES}; SRKDAWKNN takes any number"
            )
        self.samples_: Floats = np.nan_to_num(X, nan=self.unheard)
        self.width_ = self.width or typical_distance(self.samples_)
        return self._kernel(self.samples_), y

    def _kernel(self, rows: Floats) -> Floats:
        centre = self.samples_.mean(axis=0)
        return gaussian(rows - centre, self.samples_ - centre, self.width_)

    def _expand(self, X: Any) -> Floats:
        check_is_fitted(self)
        rows = np.nan_to_num(validate_data(self, X, reset=False, **_INPUT), nan=self.unheard)
        return np.concatenate(
            [self._kernel(rows[batch]) @ self.dual_coef_ for batch in gen_batches(len(rows), 2048)]
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


def require_positive(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not value > 0:
            raise ValueError(f"{name} must be above zero, not {value}")
