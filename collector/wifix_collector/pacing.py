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

_decode = msgspec.json.Decoder(Position).decode


class Pacer:
    def __init__(self, url: str, topics: Topics) -> None:
        self._unanswered: OrderedDict[tuple[str, str | None, float | None], None] = OrderedDict()
        self._changed = threading.Condition()
        self._answered_at: float | None = None
        self._blind_at: float | None = None
        subscribed = threading.Event()

        def prepare(client: Client) -> None:
            client.on_connect = lambda *_: client.subscribe(topics.of("positions"))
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
            self._unanswered[scan.device, scan.run, scan.t] = None

    def _on_silence(self) -> None:
        if self._answered_at is None:
            self._blind_at = time.monotonic()
            log.warning(
                "No positions come back: no worker runs, or this login may not read them. "
                f"Going on at up to {BLIND_SCANS_PER_S} scans a second."
            )
        elif time.monotonic() - self._answered_at > STALLED_S:
            raise WifixError(f"no worker has answered for {STALLED_S:.0f} s, so the rest was not sent")
        else:
            # One more scan goes all the same: positions can be lost, and its answer would stand for them all.
            log.warning("Waiting for the worker.")

    def finish(self) -> None:
        """Wait while answers still come, so that the next command finds every position stored."""
        with self._changed:
            while self._unanswered and self._changed.wait(1 if self._answered_at is None else SILENCE_S / 2):
                pass

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _heard(self, message: MQTTMessage) -> None:
        with suppress(ValueError, RecursionError), self._changed:
            position = _decode(message.payload)
            # Workers take scans in order, so an answer stands for every scan sent before its own.
            if (key := (position.device, position.run, position.t)) in self._unanswered:
                while self._unanswered.popitem(last=False)[0] != key:
                    pass
                self._answered_at = time.monotonic()
                self._changed.notify()
