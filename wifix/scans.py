"""Scans for Python users, and the way between scans and tables of dBm."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from wifix_models.arrays import Floats, Ints
from wifix_models.metrics import coordinates
from wifix_models.survey import holdout_groups
from wifix_scans import reader
from wifix_scans.errors import BadScanError
from wifix_scans.records import WEAKEST_DBM, Scan, ap_name

ScanLike: TypeAlias = Scan | Mapping[str, Any]


class Scans(list[Scan]):
    """A list of scans that can also be had as arrays."""

    @property
    def aps(self) -> list[str]:
        """Every AP that was heard, sorted."""
        return sorted({name for scan in self for name in scan.bssid})

    @property
    def places(self) -> Floats:
        """x, y and floor of each scan. No floor is floor 0; a scan with no label is all NaN."""
        places = coordinates(self)
        places[np.isnan(places[:, 2]) & ~np.isnan(places[:, 0]), 2] = 0
        return places

    @property
    def groups(self) -> Ints:
        """Each scan's point or walk, for `GroupKFold`: repeats of one point must be held out together."""
        return holdout_groups(self)

    def arrays(self, aps: Sequence[str] | None = None) -> tuple[Floats, Floats]:
        """X and y: dBm with a column for each AP and NaN for "not heard", and `places`.

        Give a test recording its survey's `aps`, so that the columns are the same.
        """
        names = self.aps if aps is None else [ap_name(name) for name in aps]
        column = {name: i for i, name in enumerate(names)}
        levels = np.full((len(self), len(names) + 1), np.nan)  # the last column takes all other APs
        for row, scan in zip(levels, self, strict=True):
            row[[column.get(name, -1) for name in scan.bssid]] = scan.rssi
        return levels[:, :-1], self.places

    def __repr__(self) -> str:
        return f"<{len(self)} scans of {len(self.aps)} APs>"


def read(path: str | Path, *more: str | Path, columns: Mapping[str, object] | None = None) -> Scans:
    """The scans in any files that `wifix` reads. `columns` explains a table as `--column` does."""
    return Scans(reader.read_all([path, *more], columns))


def are_scans(data: object) -> bool:
    return isinstance(data, list | tuple) and all(isinstance(item, Scan | Mapping) for item in data)


def as_scans(items: Iterable[ScanLike]) -> list[Scan]:
    """Dicts are checked as the lines of a recording are."""
    try:
        return [item if isinstance(item, Scan) else msgspec.convert(item, Scan) for item in items]
    except msgspec.ValidationError as error:
        raise BadScanError(f"not a scan: {error}") from None


def column_names(table: object) -> list[str] | None:
    """Those of a DataFrame, if they are text."""
    names = list(getattr(table, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def from_table(table: ArrayLike, aps: Sequence[str]) -> list[Scan]:
    """A scan for each row of dBm. They have no time, so each is placed alone."""
    try:
        levels = np.asarray(table.astype(float) if hasattr(table, "iloc") else table, float)  # type: ignore[union-attr]
    except (TypeError, ValueError) as error:
        raise BadScanError(f"X must hold only levels in dBm: {error}") from None
    if levels.ndim != 2 or levels.shape[1] != len(aps):
        raise BadScanError(f"X needs a row for each scan and {len(aps)} columns; its shape is {levels.shape}")
    names = np.array([ap_name(name) for name in aps], object)
    if len(set(names)) < len(names):
        raise BadScanError("two columns of X name the same AP")
    if len(wrong := np.argwhere((levels >= 0) | (levels < WEAKEST_DBM))):
        row, column = wrong[0]
        raise BadScanError(
            f"{levels[row, column]:g} in row {row}, column {aps[column]!r} is not a level in dBm. "
            'X must hold only unscaled levels, with NaN for "not heard"'
        )
    return [
        Scan(bssid=names[heard].tolist(), rssi=row[heard].tolist())
        for row, heard in zip(levels, ~np.isnan(levels), strict=True)
    ]
