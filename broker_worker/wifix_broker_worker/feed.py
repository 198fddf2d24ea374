"""A subscription to live positions and zone events."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from wifix_broker_worker.connection import TIMEOUT_S, Connection, StoreAwayError
from wifix_broker_worker.keys import Keys
from wifix_broker_worker.outage import Outage
from wifix_scans.records import Position, ZoneEvent
from wifix_scans.wire import escape

log = logging.getLogger(__name__)

MOST_AT_ONCE = 5000

_position = msgspec.json.Decoder(Position).decode
_event = msgspec.json.Decoder(ZoneEvent).decode


class Feed:
    """Subscribed once constructed. What is published while Redis is away is missed."""

    def __init__(self, redis: Connection, keys: Keys, kinds: Sequence[str], device: str | None) -> None:
        self._redis, self._everyone = redis, device is None
        self._channels = [keys.channel(kind, "*" if device is None else escape(device)) for kind in kinds]
        self._events = keys.channel("event").encode()
        self._outage = Outage(redis.where)
        self._pubsub: Any = None
        self._subscribe()

    def _subscribe(self) -> None:
        with self._redis.explaining():
            self._pubsub = self._redis.client.pubsub()
            (self._pubsub.psubscribe if self._everyone else self._pubsub.subscribe)(*self._channels)
            self._pubsub.get_message(timeout=TIMEOUT_S)  # the confirmation

    def read(self, timeout: float = 1.0) -> list[Position | ZoneEvent]:
        """All that has come, after waiting up to `timeout` seconds for the first."""
        records: list[Position | ZoneEvent] = []
        try:
            if self._pubsub is None:
                self._subscribe()
                self._outage.end()
            with self._redis.explaining():
                while len(records) < MOST_AT_ONCE and (
                    message := self._pubsub.get_message(timeout=0 if records else timeout)
                ):
                    if message["type"] in ("message", "pmessage"):
                        decode = _event if message["channel"].startswith(self._events) else _position
                        try:
                            records.append(decode(message["data"]))
                        except (msgspec.DecodeError, UnicodeError) as error:
                            log.warning("skipped a message on %r: %s", message["channel"], error)
        except StoreAwayError as error:
            self._outage.begin(error)
            self.close()
            time.sleep(min(timeout, 0.5))
        return records

    def close(self) -> None:
        if self._pubsub is not None:
            self._pubsub.close()
            self._pubsub = None
