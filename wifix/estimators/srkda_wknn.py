"""The whole positioning model."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from wifix.estimators.places import as_places
from wifix.locator import Locator
from wifix.scans import Scans, are_scans, as_scans, column_names, from_table
from wifix_models import training
from wifix_models.arrays import Floats
from wifix_models.ranging import DEFAULT_FEATURES
from wifix_models.settings import METHODS, Settings
from wifix_scans.lists import read_aps
from wifix_scans.records import Scan, ap_name


class SRKDAWKNN(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """What `wifix train` builds: window statistics, SRKDA and weighted nearest neighbours.

    X is a table of dBm with a column for each AP and NaN for "not heard", whose rows are placed one by
    one, or a list of scans, which are windowed and tracked. y has the columns x, y and perhaps floor.

    Parameters
    ----------
    ap_places : `{bssid: (x, y, floor)}` or the path of an `aps.csv`, for the APs whose places are known.
    others : as the options of `wifix train`. None lets training choose.

    Attributes
    ----------
    locator_ : the trained model, as `wifix.load` gives it.
    """

    def __init__(
        self,
        method: str = METHODS[0],
        *,
        k: int | None = None,
        window: int | None = None,
        window_seconds: float = 30.0,
        track: bool | None = None,
        kernel_width: float | None = None,
        ridge: float | None = None,
        ranging: str | None = None,
        ranging_features: tuple[str, ...] = DEFAULT_FEATURES,
        smoothing: float | None = None,
        weights: tuple[float, ...] | None = None,
        allow: Collection[str] | None = None,
        deny: Collection[str] = (),
        seed: int = 0,
        ap_places: Mapping[str, tuple[float, float, int]] | str | Path | None = None,
    ) -> None:
        self.method, self.k, self.seed, self.ap_places = method, k, seed, ap_places
        self.window, self.window_seconds, self.track = window, window_seconds, track
        self.kernel_width, self.ridge, self.smoothing, self.weights = kernel_width, ridge, smoothing, weights
        self.ranging, self.ranging_features, self.allow, self.deny = ranging, ranging_features, allow, deny

    def fit(self, X: Any, y: Any = None, aps: Sequence[str] | None = None) -> Self:
        """Labelled scans need no y. `aps` names the columns of a plain array."""
        if are_scans(X):
            survey = Scans(as_scans(X))
            names, self._named = survey.aps, True
        else:
            given = column_names(X) if aps is None else list(aps)
            names, self._named = given or [f"AP{i}" for i in range(np.shape(X)[-1])], bool(given)
            survey = Scans(from_table(X, names))
        if y is not None or not are_scans(X):
            places = as_places(y)
            check_consistent_length(survey, places)
            survey = Scans(
                msgspec.structs.replace(scan, x=east, y=north, floor=int(floor))
                for scan, (east, north, floor) in zip(survey, places.tolist(), strict=True)
            )
        known = self.ap_places or {}
        known = read_aps(Path(known)) if isinstance(known, str | Path) else known
        known = {ap_name(name): place for name, place in known.items()}
        self.locator_ = Locator(training.train(survey, self._settings(), known))
        self.aps_, self.n_features_in_ = names, len(names)
        self.n_outputs_ = 3 if y is None else np.shape(y)[1]
        self._centre = np.nanmean(survey.places[:, :2], axis=0)
        return self

    def predict(self, X: Any) -> Floats:
        """The columns of y for each row. One that cannot be placed is NaN."""
        check_is_fitted(self)
        return self.locator_.predict(self._scans(X))[:, : self.n_outputs_]

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean horizontal error in metres. An unknown counts as the survey's centre."""
        found = self.predict(X)[:, :2]
        truth = as_places(Scans(self._scans(X)).places if y is None else y)[:, :2]
        check_consistent_length(found, truth)
        return -float(np.linalg.norm(np.where(np.isnan(found), self._centre, found) - truth, axis=1).mean())

    def save(self, path: str | Path) -> None:
        """Write a model file for `wifix up`, `wifix worker` and `wifix.load`."""
        check_is_fitted(self)
        if not self._named:
            raise ValueError("a model file needs the APs' names: fit on scans, a DataFrame, or with `aps=`")
        self.locator_.save(path)

    def _settings(self) -> Settings:
        # A parameter grid may hold NumPy's numbers.
        chosen = {name: v.item() if isinstance(v, np.generic) else v for name, v in self.get_params().items()}
        del chosen["ap_places"]
        for name in ("allow", "deny"):
            if isinstance(chosen[name], str):
                raise ValueError(f"{name} takes a list of APs, not one string")
            if chosen[name] is not None:
                chosen[name] = frozenset(map(ap_name, chosen[name]))
        return Settings(**chosen)

    def _scans(self, X: Any) -> list[Scan]:
        if are_scans(X):
            return as_scans(X)
        return from_table(X, (self._named and column_names(X)) or self.aps_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags
