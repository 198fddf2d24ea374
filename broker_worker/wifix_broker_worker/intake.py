"""From the broker's sockets to batches of valid scans."""

import logging
import select
import time
from collections.abc import Callable

from wifix_broker_worker.backlog import BATCH, Backlog
from wifix_broker_worker.link import Link
from wifix_broker_worker.metrics import Metrics
from wifix_broker_worker.packets import Message
from wifix_broker_worker.sessions import Sessions
from wifix_scans import wire
from wifix_scans.errors import BadScanError
from wifix_scans.records import Scan, stamp_untimed

log = logging.getLogger(__name__)

GATHER_S = 0.01  # between batches that are not full: a batch has a fixed cost, whatever its size
WARNINGS_A_MINUTE = 20


class Intake:
    def __init__(self, sessions: Sessions, metrics: Metrics) -> None:
        self._sessions, self._metrics = sessions, metrics
        self._backlog = Backlog()
        self._batch: list[Message] = []
        self._scans: list[Scan] = []
        self._taken_at = 0.0
        self._minute = self._warnings = 0
        metrics.backlog.set_function(lambda: self._backlog.count + len(self._batch))

    def next(self, timeout: float, clock: Callable[[], float]) -> list[Scan]:
        """The scans of the next batch. They stay the same until `done` is called."""
        if not self._batch:
            self.receive()
            if not self._backlog.count:
                select.select(list(self._sessions.links.values()), [], [], timeout)
                self.receive()
            if (
                0 < self._backlog.count < BATCH
                and (pause := self._taken_at + GATHER_S - time.monotonic()) > 0
            ):
                time.sleep(pause)
                self.receive()
            for message in self._backlog.shed(time.monotonic()):
                self.skip("flood", message.topic, "it sends faster than it can be served")
                message.done = True
            if batch := self._backlog.take():
                self._taken_at = time.monotonic()
                self._batch, self._scans = batch, self._decode(batch, clock())
        return self._scans

    def done(self) -> None:
        """The batch is stored."""
        for message in self._batch:
            message.done, message.payload = True, None
        self._batch, self._scans = [], []
        self._sessions.each(Link.acknowledge)

    def receive(self) -> None:
        def drain(link: Link) -> None:
            while self._backlog.fill < 1 and (messages := link.receive()):
                self._backlog.add(messages)
            link.keep_alive()

        self._sessions.each(drain)

    def _decode(self, batch: list[Message], now: float) -> list[Scan]:
        scans: list[Scan] = []
        for message in batch:
            try:
                if message.payload is None:
                    raise BadScanError(f"the message is larger than {wire.MAX_MESSAGE_BYTES} bytes")
                scans.append(wire.decode(message.topic.decode(errors="replace"), message.payload))
            except BadScanError as error:
                self.skip("malformed", message.topic, error)
        stamp_untimed(scans, now)
        return scans

    def skip(self, outcome: str, source: bytes | str, reason: object) -> None:
        """Count a message that gives no position, and log it unless there have been many."""
        self._metrics.count(outcome)
        minute = int(time.monotonic() // 60)
        self._minute, self._warnings = minute, self._warnings + 1 if minute == self._minute else 1
        if self._warnings <= WARNINGS_A_MINUTE:
            name = source.decode(errors="replace") if isinstance(source, bytes) else source
            log.warning("skipped a message from %.200r (%s): %.300s", name, outcome, ascii(str(reason))[1:-1])
        if self._warnings == WARNINGS_A_MINUTE:
            log.warning("others this minute are only counted")
