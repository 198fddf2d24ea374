"""The worker: take a batch of scans, place, store and announce it, and only then acknowledge."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Self

from threadpoolctl import threadpool_limits

from wifix_broker_worker.announcer import Announcer
from wifix_broker_worker.connection import StoreAwayError, StoreError
from wifix_broker_worker.intake import Intake
from wifix_broker_worker.metrics import Metrics
from wifix_broker_worker.outage import Outage
from wifix_broker_worker.placer import Placer
from wifix_broker_worker.reloading import Reloader
from wifix_broker_worker.sessions import Sessions
from wifix_broker_worker.settings import Settings
from wifix_broker_worker.slots import LEASE_S, Slots
from wifix_broker_worker.store import Store
from wifix_broker_worker.sweeper import Sweeper
from wifix_models.engine import Engine
from wifix_scans.records import Scan

log = logging.getLogger(__name__)

TICK_S = 0.5  # between renewals of the lease, sweeps, and tries to reach Redis
REJOIN_S = 0.1  # between tries to reach the broker, so as to be back before the publishers
STUCK_S = 30.0


class Worker:
    """A bad file raises here, and a bad login in `run`. Servers that are away are awaited."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.metrics = settings, Metrics()
        self.ready, self._stopping = Event(), Event()
        self._store = Store(settings.redis, settings.site, settings.prefix)
        self._files = Reloader(settings, self.metrics)
        self._sessions = Sessions(settings, Slots(self._store.redis, self._store.keys), self._stopping)
        self._intake = Intake(self._sessions, self.metrics)
        announcer = Announcer(self._store, self._sessions)
        self._placer = Placer(self._store, settings, self.metrics, announcer)
        self._sweeper = Sweeper(self._store, settings, announcer)
        self._outage = Outage(self._store.redis.where)
        self._ticked = self._in_touch_since = 0.0
        self._clock_offset = 0.0
        self._sweep_due, self._served = False, 0
        self.metrics.healthy.set_function(lambda: self.problem() is None)

    def problem(self) -> str | None:
        """Why scans are not being placed, if they are not."""
        if self._files.engine is None:
            return "there is no model yet"
        if problem := self._outage.problem or self._sessions.outage.problem:
            return problem
        if not self.ready.is_set():
            return "starting"
        return "the worker is stuck" if time.monotonic() - self._ticked > STUCK_S else None

    def run(self) -> None:
        """Work until `stop`."""
        Thread(target=self._files.watch, args=(self._stopping,), name="reloader", daemon=True).start()
        if self._files.engine is None:
            log.info("waiting for the model %s", self.settings.model)
        try:
            # More BLAS threads only spin on batches this small. For more cores, run more workers.
            with threadpool_limits(1):
                while not self._stopping.is_set():
                    if self._files.engine is None:
                        self._stopping.wait(TICK_S / 5)
                    else:
                        self._turn()
                self._leave()
        finally:
            self._stopping.set()
            with suppress(StoreError):
                self._sessions.close()
            self._store.close()

    def stop(self) -> None:
        self._stopping.set()

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Run on a thread for as long as the block lasts."""
        thread = Thread(target=self.run, name="worker", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self.stop()
            thread.join()

    def _turn(self) -> None:
        try:
            period = TICK_S if self._sessions.own else REJOIN_S
            if time.monotonic() - self._ticked >= period:
                self._tick()
            if self._sweep_due:
                self._sweep_due = self._sweeper.sweep(self._now(), self._served)
            self._serve(0 if self._sweep_due else max(0, self._ticked + period - time.monotonic()))
            self._outage.end()
        except StoreAwayError as error:
            self._outage.begin(error)
            self._ticked = self._in_touch_since = 0.0
            self._sessions.reserve()
            self._intake.receive()
            self._stopping.wait(TICK_S)

    def _tick(self) -> None:
        model = self._engine.model.id
        self._clock_offset = self._store.redis.now() - time.monotonic()
        self._sessions.keep(model)
        self._ticked, self._sweep_due = time.monotonic(), True
        self._in_touch_since = self._in_touch_since or self._ticked
        if self._ticked - self._in_touch_since > LEASE_S / 2:  # after an outage, the living renew first
            self._sessions.tend_orphans()
        if self._sessions.own and not self.ready.is_set():
            log.info("ready: model %s, slot %s, %s", model, self._sessions.slot, self._sessions.topic)
            self.ready.set()

    @property
    def _engine(self) -> Engine:
        assert self._files.engine
        return self._files.engine

    def _now(self) -> float:
        return time.monotonic() + self._clock_offset

    def _serve(self, timeout: float) -> None:
        if scans := self._intake.next(timeout, self._now):
            with self.metrics.batch_seconds.time():
                self._place(scans)
        self._intake.done()
        self._served = len(scans)

    def _place(self, scans: list[Scan]) -> None:
        try:
            self._placer.place(self._engine, scans, self._now)
        except StoreError:
            raise
        except Exception as error:  # a scan that breaks the engine would come back after every restart
            if len(scans) == 1:
                self._intake.skip("failed", scans[0].device, repr(error))
            else:
                self._place(scans[: len(scans) // 2])
                self._place(scans[len(scans) // 2 :])

    def _leave(self) -> None:
        """Place what the broker has already handed over. Another worker finds whatever is left."""
        with suppress(StoreAwayError):
            if not self._outage.problem and self._sessions.leave():
                deadline = time.monotonic() + LEASE_S / 2
                while (link := self._sessions.own) and not link.idle and time.monotonic() < deadline:
                    self._serve(0)
