"""Scans to the broker at QoS 1, in order, through outages."""

import logging
import select
import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple, Self

import msgspec
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.reasoncodes import ReasonCode

from wifix_scans import mqtt, wire
from wifix_scans.errors import BadScanError
from wifix_scans.records import Scan

log = logging.getLogger(__name__)

IN_FLIGHT = 20  # what a default Mosquitto lets a client leave unacknowledged
RETRY_S = 0.5
REJOIN_S = 20.0  # a restarted Mosquitto has forgotten shared subscriptions: how long workers get to come back


class Outcome(Enum):
    """The broker's answer to a scan. One that speaks only MQTT 3.1.1 always says `TAKEN`."""

    TAKEN = "taken"
    UNHEARD = "unheard"  # taken, but no worker has ever subscribed
    REFUSED = "refused"  # as when the login may not publish for this device


class _Message(NamedTuple):
    topic: str
    payload: bytes
    done: Callable[[Outcome], object] | None


class Publisher:
    """Holds up to `capacity` scans until the broker answers for each. Any thread may publish.

    A bad URL, login or certificate raises `BrokerError` at once; so does an absent broker, unless `patient`.
    Later faults are logged and retried, and `problem` names the present one.
    """

    def __init__(self, url: str, topics: wire.Topics, *, capacity: int = 1000, patient: bool = False) -> None:
        self.url, self.topics, self.capacity = url, topics, capacity
        self.problem: mqtt.BrokerError | None = None
        self.pending = 0
        self._changed = threading.Condition()
        self._waiting: deque[_Message] = deque()
        self._sent: dict[int, _Message] = {}
        self._refused: set[str] = set()
        self._closing = threading.Event()
        self._wary_until = 0.0
        first = None
        try:
            first = self._connect()
        except mqtt.BrokerAwayError as error:
            if not patient:
                raise
            self._report(error)
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._thread = threading.Thread(target=self._run, args=[first], name="publisher", daemon=True)
        self._thread.start()

    def publish(
        self, scan: Scan, done: Callable[[Outcome], object] | None = None, timeout: float | None = None
    ) -> bool:
        """Queue a scan, without its labels. False if there was no room within `timeout` seconds.

        `done` is called once, on the publisher's thread, when the broker has answered.
        """
        payload = wire.encode(msgspec.structs.replace(scan, x=None, y=None, floor=None))
        if len(payload) > wire.MAX_MESSAGE_BYTES:
            raise BadScanError(f"a scan takes {len(payload)} bytes; the limit is {wire.MAX_MESSAGE_BYTES}")
        with self._changed:
            if not self._changed.wait_for(lambda: self.pending < self.capacity, timeout):
                return False
            self.pending += 1
            self._waiting.append(_Message(self.topics.of("scans", scan.device), payload, done))
            if len(self._waiting) == 1:
                self._ring()
        return True

    def flush(self, timeout: float | None = None) -> bool:
        """Wait until the broker has answered for every scan. False if it has not within `timeout` seconds."""
        with self._changed:
            return self._changed.wait_for(lambda: not self.pending, timeout)

    def close(self) -> None:
        """Disconnect and give up what is still pending; `flush` first."""
        self._closing.set()
        self._ring()
        self._thread.join(2)  # it may be in the middle of a slow attempt to connect

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ring(self) -> None:
        with suppress(OSError):
            self._ringer.send(b".")

    def _connect(self) -> Client:
        # Only MQTT 5 tells a publisher that its message was refused.
        try:
            return mqtt.connect(self.url, protocol=MQTTv5)
        except mqtt.HandshakeError:
            return mqtt.connect(self.url)

    def _report(self, problem: mqtt.BrokerError | None) -> None:
        if problem and type(problem) is not type(self.problem):
            log.warning("%s. Trying again.", str(problem)[0].upper() + str(problem)[1:])
        elif self.problem and not problem:
            log.info("Connected to the MQTT broker.")
        self.problem = problem

    def _run(self, client: Client | None) -> None:
        # A new client each time: when paho reconnects, it lets new messages overtake those it resends.
        with self._bell, self._ringer:
            while not self._closing.is_set():
                try:
                    if client is None:
                        client, self._wary_until = self._connect(), time.monotonic() + REJOIN_S
                    self._serve(client)
                except mqtt.BrokerError as error:
                    self._report(error)
                    self._closing.wait(RETRY_S)
                client = None
                self._waiting.extendleft(reversed(self._sent.values()))
                self._sent.clear()

    def _serve(self, client: Client) -> None:
        self._report(None)
        client.on_publish = self._answered
        while not self._closing.is_set():
            while self._waiting and len(self._sent) < (1 if self._wary_until else IN_FLIGHT):
                with self._changed:
                    message = self._waiting.popleft()
                self._sent[client.publish(message.topic, message.payload, qos=1).mid] = message
            if not (link := client.socket()):
                raise mqtt.BrokerAwayError(f"lost the MQTT broker at {mqtt.redact(self.url)}")
            buffered = isinstance(link, ssl.SSLSocket) and link.pending()
            writers = [link] if client.want_write() else []
            if self._bell in select.select([link, self._bell], writers, [], 0 if buffered else 1)[0]:
                self._bell.recv(4096)
            client.loop_read()
            client.loop_write()
            client.loop_misc()
        client.disconnect()

    def _answered(self, _client: Client, _data: Any, mid: int, reason: ReasonCode, _properties: Any) -> None:
        message = self._sent.pop(mid)
        outcome = Outcome.REFUSED if reason.is_failure else Outcome.UNHEARD if reason.value else Outcome.TAKEN
        if outcome is Outcome.UNHEARD and time.monotonic() < self._wary_until:
            self._waiting.appendleft(message)
            self._closing.wait(0.1)
            return
        if outcome is not Outcome.REFUSED:
            self._wary_until = 0.0
        if reason.is_failure and message.topic not in self._refused:
            self._refused.add(message.topic)
            log.error("The MQTT broker refuses scans on %s: %s.", message.topic, reason)
        if message.done:
            message.done(outcome)
        with self._changed:
            self.pending -= 1
            self._changed.notify_all()
