"""The engine for the model and layout files as they are now."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Generic, TypeVar

from wifix_broker_worker.metrics import Metrics
from wifix_broker_worker.settings import Settings
from wifix_models import model_file
from wifix_models.engine import Engine
from wifix_models.zones import Zones

log = logging.getLogger(__name__)

T = TypeVar("T")

POLL_S = 0.5


class Watched(Generic[T]):
    """The contents of a file when it was last good."""

    def __init__(self, path: Path | None, load: Callable[[Path], T], may_be_missing: bool) -> None:
        self.path, self._load = path, load
        self._stamp = self._look()
        self.value = load(path) if path and (self._stamp or not may_be_missing) else None

    def _look(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat() if self.path else None
        except OSError:
            return None
        return status and (status.st_ino, status.st_size, status.st_ctime_ns)

    def refresh(self) -> bool:
        stamp = self._look()
        if self.path is None or stamp in (None, self._stamp):
            return False
        self._stamp = stamp
        self.value = self._load(self.path)
        return True


class Reloader:
    """Loads on a thread of its own, so that scans flow while a large model is read."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._metrics = metrics
        self._model = Watched(settings.model, model_file.load, settings.wait)
        self._zones = Watched(settings.layout, Zones.load, settings.wait)
        self.engine = self._build()

    def _build(self) -> Engine | None:
        return None if self._model.value is None else Engine(self._model.value, self._zones.value)

    def watch(self, stopping: Event) -> None:
        while not stopping.wait(POLL_S):
            for file in (self._model, self._zones):
                try:
                    if file.refresh():
                        self.engine = self._build()
                        self._metrics.reloads.labels("ok").inc()
                        log.info("loaded %s", file.path)
                except Exception as error:  # whatever is wrong with a new file, the old one goes on serving
                    self._metrics.reloads.labels("failed").inc()
                    log.error("the new %s is not used: %s", file.path, error)
