"""One site's connections and files, shared by the routes."""

import threading
import time
from contextlib import ExitStack, closing
from typing import Annotated, Self

from fastapi import Depends, WebSocket
from starlette.requests import HTTPConnection

from wifix.web.config import Config
from wifix.web.files import Cached, version_of
from wifix.web.models import Models
from wifix.web.tap import Tap
from wifix_broker_worker.store import Store
from wifix_collector.publisher import Publisher
from wifix_collector.survey import Survey
from wifix_models import layout
from wifix_scans.wire import Topics

SETTLED_S = 1.0  # a survey file that was written more lately may be only half there


class Venue:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.closing = threading.Event()
        self.survey_path = config.folder / "survey.jsonl"
        self.streams = 0
        self.apps: dict[WebSocket, str] = {}  # FIND3's apps that are listening, and their devices
        self.editing = threading.Lock()
        self._survey: Survey | None = None
        self._survey_version: object = None
        self._opening = threading.Lock()
        self._layout = Cached(config.layout, layout.load)
        topics = Topics(config.site, config.prefix)
        with ExitStack() as parts:
            self.store = parts.enter_context(Store(config.redis, config.site, config.prefix))
            self.publisher = parts.enter_context(
                Publisher(config.mqtt, topics, capacity=10_000, patient=True)
            )
            self.tap = parts.enter_context(closing(Tap(config.mqtt, topics)))
            self.models = parts.enter_context(closing(Models(config.model, config.folder)))
            # A mistake in either file is told at the start.
            self.layout()
            self.models.current()
            self._parts = parts.pop_all()

    def layout(self) -> layout.Layout:
        return self._layout.get() or layout.Layout()

    @property
    def survey(self) -> Survey:
        """Opened on first use: a server that only shows positions writes nothing.

        While nobody surveys here, it is opened again once another program has changed the file.
        """
        with self._opening:
            version = version_of(self.survey_path)
            settled = not version or abs(time.time() - version[2] / 1e9) > SETTLED_S
            changed = version != self._survey_version and settled and not self.tap.surveyors
            if self._survey is None or changed:
                self.config.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._survey, self._survey_version = Survey(self.survey_path), version
            return self._survey

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()


async def _venue(connection: HTTPConnection) -> Venue:
    venue: Venue = connection.app.state.venue
    return venue


TheVenue = Annotated[Venue, Depends(_venue)]
