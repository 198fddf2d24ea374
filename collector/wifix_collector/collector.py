"""Phones to MQTT. Every scan goes through the spool, and leaves it once the broker has passed it on."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import Self
from urllib.parse import urlsplit

from msgspec.structs import replace

from wifix_collector.fleet import Fleet
from wifix_collector.options import PhoneOptions
from wifix_collector.publisher import Outcome, Publisher
from wifix_collector.spool import MAX_BYTES, Spool
from wifix_scans.records import Scan
from wifix_scans.wire import Topics

log = logging.getLogger(__name__)

BATCH = 50
RETRY_S = 1.0
FAREWELL_S = 3.0


class Collector:
    """Runs in threads for the length of a `with` block. `tap` is given each scan as it will be sent."""

    def __init__(
        self,
        options: PhoneOptions,
        mqtt: str,
        topics: Topics,
        *,
        ssids: bool = False,
        tap: Callable[[Scan], object] = lambda scan: None,
        spool_bytes: int = MAX_BYTES,
    ) -> None:
        self.fleet = Fleet(options, self._take)
        self._options, self._mqtt, self._topics = options, mqtt, topics
        self._ssids, self._tap, self._spool_bytes = ssids, tap, spool_bytes
        self._held: dict[str, float] = {}  # when to try again the devices whose scans nobody takes
        self._work = threading.Event()
        self._stop_at = float("inf")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._publisher = stack.enter_context(Publisher(self._mqtt, self._topics, patient=True))
            # Scans that were meant for one site never go to another. A broker's port and login may change.
            destination = f"{urlsplit(self._mqtt).hostname} {self._topics.of('scans')}"
            folder = self._options.folder / "spool" / hashlib.sha256(destination.encode()).hexdigest()[:16]
            self._options.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.spool = stack.enter_context(closing(Spool(folder, self._spool_bytes)))
            if self.spool.size:
                log.info("%d scans from an earlier run are in the spool, and go first.", self.spool.size)
            stack.callback(self._finish, self.fleet.spawn(self._send))
            stack.enter_context(self.fleet)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _take(self, scan: Scan) -> None:
        scan = scan if self._ssids else replace(scan, ssid=None)
        self.spool.put(scan)
        self._work.set()
        self._tap(scan)

    def _finish(self, sender: threading.Thread) -> None:
        self._stop_at = time.monotonic() + (0 if self._publisher.problem else FAREWELL_S)
        self._work.set()
        sender.join()
        if self.spool.size:
            log.warning("%d scans wait in the spool for the next `wifix collect`.", self.spool.size)

    def _send(self) -> None:
        while (now := time.monotonic()) < self._stop_at:
            self._work.clear()
            stopping = self._stop_at < float("inf")
            if due := [device for device in self.spool.devices() if self._held.get(device, 0) <= now]:
                self._send_batch(due)
            elif stopping:
                return
            else:
                self._work.wait(RETRY_S)

    def _send_batch(self, devices: list[str]) -> None:
        outcomes: dict[tuple[int, str], Outcome] = {}
        for device in devices:
            for number, scan in self.spool.oldest(device, 1 if device in self._held else BATCH):
                # One that finds the publisher full stays in the spool, with all that follow it.
                if not self._publisher.publish(
                    scan, partial(outcomes.__setitem__, (number, device)), timeout=0
                ):
                    break
        while not self._publisher.flush(0.2) and time.monotonic() < self._stop_at:
            pass
        answered = dict(outcomes)
        self.spool.remove([number for (number, _), outcome in answered.items() if outcome is Outcome.TAKEN])
        for (_, device), outcome in answered.items():
            if outcome is Outcome.TAKEN:
                self._held.pop(device, None)
                continue
            # The broker has dropped it, as one does after a restart until the worker is back.
            if outcome is Outcome.UNHEARD and not self._held:
                log.warning(
                    "No worker has subscribed to %s: scans wait in the spool.", self._topics.of("scans")
                )
            self._held[device] = time.monotonic() + RETRY_S
