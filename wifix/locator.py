"""A trained model in your own process, with no server."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from wifix.scans import ScanLike, are_scans, as_scans, column_names, from_table
from wifix_models import model_file
from wifix_models.arrays import Floats
from wifix_models.engine import Engine
from wifix_models.metrics import coordinates
from wifix_models.model import Model
from wifix_models.zones import Zones
from wifix_scans.errors import BadScanError
from wifix_scans.records import Position, Scan


class Locator:
    """Runs the engine that `wifix locate` and the worker run."""

    def __init__(self, model: Model, zones: Zones | None = None) -> None:
        self.model = model
        self._engine = Engine(model, zones)
        self._states: dict[str, bytes] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Locator, (self.model, self._engine.zones)

    def locate(self, scans: Iterable[ScanLike]) -> list[Position]:
        """A position for each scan of a whole recording. Every call starts afresh."""
        if isinstance(scans, Scan | dict | str | Path):
            raise BadScanError("`locate` takes a list of scans, as `read` gives; `update` takes one scan")
        with threadpool_limits(1):  # the batches are too small to gain from more
            return [position for batch in self._engine.locate(as_scans(scans)) for position in batch]

    def update(self, scan: ScanLike) -> Position:
        """Place one live scan, carrying on from the device's earlier ones."""
        step = self._engine.step(self._states, as_scans([scan]))
        self._states.update(step.states)
        return step.positions[0]

    def forget(self, device: str) -> None:
        """Drop what `update` remembers of a device."""
        self._states.pop(device, None)

    def predict(self, X: Any) -> Floats:
        """x, y and floor for scans, or for a DataFrame with a column for each AP. Unknown is NaN."""
        if are_scans(X):
            return coordinates(self.locate(X))
        if not (names := column_names(X)):
            raise BadScanError("give scans, or a DataFrame whose columns name the APs")
        return coordinates(self.locate(from_table(X, names)))

    def save(self, path: str | Path) -> None:
        model_file.save(self.model, path)


def load(path: str | Path, layout: str | Path | None = None) -> Locator:
    """Open a model file. With a site description, positions name their zone."""
    return Locator(model_file.load(path), Zones.load(Path(layout)) if layout else None)
