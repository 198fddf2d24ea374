"""Keep a replay from getting far ahead of the workers, judged by the positions that come back.

A broker acknowledges a scan before a worker has it, and a default Mosquitto silently drops what a worker has
queued past 1,000.
"""

import logging
import threading
import time
from collections import OrderedDict
from contextlib import suppress

import msgspec
from paho.mqtt.client import Client, MQTTMessage

from wifix_scans import mqtt
from wifix_scans.errors import WifixError
from wifix_scans.records import Position, Scan
from wifix_scans.wire import Topics

log = logging.getLogger(__name__)

AHEAD = 400  # leaves room for a second replay
SILENCE_S = 10.0
STALLED_S = 120.0
BLIND_SCANS_PER_S = 500
_NO_ANSWER = "No positions come back: no worker runs, or this login may not read them."

Identity = tuple[str, str | None, float | None]
_decode = msgspec.json.Decoder(Position).decode


class Pacer:
    def __init__(self, url: str, topics: Topics) -> None:
        self._unanswered: OrderedDict[Identity, None] = OrderedDict()
        self._newest: dict[str, Identity] = {}  # of each device, until it is answered
        self._changed = threading.Condition()
        self._answered_at: float | None = None
        self._blind_at: float | None = None
        subscribed = threading.Event()

        def prepare(client: Client) -> None:
            def subscribe(*_: object) -> None:
                client.subscribe(topics.of("positions"))

            client.on_connect = subscribe
            client.on_subscribe = lambda *_: subscribed.set()
            client.on_message = lambda _client, _data, message: self._heard(message)

        self._client = mqtt.connect(url, prepare=prepare, reconnect_on_failure=True)
        self._client.loop_start()
        subscribed.wait(SILENCE_S)

    def admit(self, scan: Scan) -> None:
        """Wait until this scan may be sent."""
        with self._changed:
            if self._answered_at is None and self._blind_at:
                self._blind_at = max(self._blind_at + 1 / BLIND_SCANS_PER_S, time.monotonic() - 0.1)
                self._changed.wait(self._blind_at - time.monotonic())
            elif not self._changed.wait_for(lambda: len(self._unanswered) < AHEAD, SILENCE_S):
                self._on_silence()
            key = self._newest[scan.device] = scan.device, scan.run, scan.t
            self._unanswered[key] = None

    def _on_silence(self) -> None:
        if self._answered_at is None:
            self._blind_at = time.monotonic()
            log.warning("%s Going on at up to %d scans a second.", _NO_ANSWER, BLIND_SCANS_PER_S)
        elif time.monotonic() - self._answered_at > STALLED_S:
            raise WifixError(f"no worker has answered for {STALLED_S:.0f} s, so the rest was not sent")
        else:
            # One more scan goes all the same: positions can be lost, and its answer would stand for them all.
            log.warning("Waiting for the worker.")

    def finish(self) -> None:
        """Wait while answers still come, so that the next command finds every position stored."""
        with self._changed:
            while self._newest and self._changed.wait(SILENCE_S / (5 if self._answered_at is None else 2)):
                pass
            if self._answered_at is None and not self._blind_at:
                log.warning(_NO_ANSWER)

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _heard(self, message: MQTTMessage) -> None:
        with suppress(ValueError, RecursionError), self._changed:
            position = _decode(message.payload)
            key = position.device, position.run, position.t
            if self._newest.get(position.device) == key:
                del self._newest[position.device]
                self._changed.notify()
            # The broker hands scans over in order, so all that were sent before this one have left its queue.
            if key in self._unanswered:
                while self._unanswered.popitem(last=False)[0] != key:
                    pass
                self._answered_at = time.monotonic()
                self._changed.notify()
