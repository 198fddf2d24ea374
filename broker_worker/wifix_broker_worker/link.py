"""A connection to a session on the broker. paho logs in and subscribes; `packets` does the rest."""

import socket
import ssl
import time
from collections import deque
from collections.abc import Iterable
from typing import cast

from paho.mqtt.client import Client, ConnectFlags
from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from wifix_broker_worker import packets
from wifix_broker_worker.backlog import MOST_MESSAGES
from wifix_broker_worker.packets import Message
from wifix_scans import mqtt
from wifix_scans.mqtt import CONNECT_TIMEOUT_S, KEEPALIVE_S, BrokerAwayError

SESSION_EXPIRY_S = 7 * 86400
READ_BYTES = 1 << 18
AHEAD_BYTES = 1 << 24  # read past the backlog's limit while waiting for an answer


class Link:
    """Raises `BrokerAwayError` when the connection is lost, and is of no more use after that."""

    def __init__(self, url: str, client_id: str, version_5: bool, persistent: bool = True) -> None:
        self._where, self._version_5 = f"the MQTT broker at {mqtt.redact(url)}", version_5
        self.resumed = self.can_share = False

        def on_connect(
            _client: Client, _data: None, flags: ConnectFlags, _code: object, offer: object
        ) -> None:
            self.resumed = flags.session_present
            self.can_share = version_5 and bool(getattr(offer, "SharedSubscriptionAvailable", True))

        def prepare(client: Client) -> None:
            client.on_connect = on_connect
            if version_5:
                wishes = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
                wishes.SessionExpiryInterval = SESSION_EXPIRY_S * persistent
                wishes.ReceiveMaximum = MOST_MESSAGES
                client.connect_async(
                    client.host, client.port, KEEPALIVE_S, clean_start=not persistent, properties=wishes
                )

        options = {"protocol": MQTTProtocolVersion.MQTTv5} if version_5 else {"clean_session": not persistent}
        self._client = mqtt.connect(url, client_id, prepare, **options)
        self._socket = cast(socket.socket, self._client.socket())
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._parser = packets.Parser(version_5)
        self._arrived: list[Message] = []
        self._unacknowledged: deque[Message] = deque()
        self._bytes_ahead = self._pings_open = 0
        self._answers: dict[int, bytes] = {}
        self._pinged = self._heard = time.monotonic()

    def fileno(self) -> int:
        return self._socket.fileno()

    @property
    def idle(self) -> bool:
        """Whether every message received has been acknowledged."""
        return not self._unacknowledged

    def subscribe(self, topic: str) -> bool:
        """Whether the broker granted QoS 1."""
        self._client.subscribe(topic, qos=1)
        return self._answer(packets.SUBACK)[-1] == 1

    def unsubscribe(self, *topics: str) -> None:
        self._client.unsubscribe(list(topics))
        self._answer(packets.UNSUBACK)

    def round_trip(self) -> None:
        """Wait until the broker has dealt with all that was sent, unless many messages are in the way."""
        self._ping()
        while self._pings_open and self._bytes_ahead < AHEAD_BYTES:
            self._await_bytes()

    def receive(self) -> list[Message]:
        """Some of the messages that have come, without waiting. Empty only if there are none."""
        while not self._arrived and self._read(0):
            pass
        arrived, self._arrived, self._bytes_ahead = self._arrived, [], 0
        return arrived

    def publish(self, messages: Iterable[tuple[bytes, bytes]]) -> None:
        self._send(
            b"".join([packets.publish(topic, payload, self._version_5) for topic, payload in messages])
        )

    def acknowledge(self) -> None:
        """Acknowledge the messages that are done, in the order of their arrival, as MQTT demands."""
        acks, waiting = [], self._unacknowledged
        while waiting and waiting[0].done:
            acks.append(waiting.popleft().ack)
        self._send(b"".join(acks))

    def keep_alive(self) -> None:
        now = time.monotonic()
        if not self.idle:
            self._heard = now  # the answer may be waiting behind messages that there is no room for
        if now - self._heard > KEEPALIVE_S:
            raise BrokerAwayError(f"{self._where} has stopped answering")
        if now - self._pinged > KEEPALIVE_S / 6:
            self._ping()

    def close(self) -> None:
        self._client.disconnect()
        self._socket.close()

    def _answer(self, kind: int) -> bytes:
        while kind not in self._answers:
            self._await_bytes()
        return self._answers.pop(kind)

    def _ping(self) -> None:
        self._pinged, self._pings_open = time.monotonic(), self._pings_open + 1
        self._send(packets.PING)

    def _await_bytes(self) -> None:
        if not self._read(CONNECT_TIMEOUT_S):
            raise BrokerAwayError(f"{self._where} has stopped answering")

    def _read(self, timeout: float) -> bool:
        try:
            self._socket.settimeout(timeout)
            data = self._socket.recv(READ_BYTES)
        except (BlockingIOError, ssl.SSLWantReadError, TimeoutError):
            return False
        except OSError:
            data = b""
        if not data:
            raise BrokerAwayError(f"lost the connection to {self._where}")
        messages, others = self._parser.feed(data)
        self._arrived += messages
        self._unacknowledged += messages
        self._answers.update(others)
        self._pings_open -= sum(kind == packets.PINGRESP for kind, _ in others)
        self._bytes_ahead += len(data) * bool(self._arrived)
        self._heard = time.monotonic()
        return True

    def _send(self, data: bytes) -> None:
        try:
            if data:
                self._socket.settimeout(CONNECT_TIMEOUT_S)
                self._socket.sendall(data)
        except OSError:
            raise BrokerAwayError(f"lost the connection to {self._where}") from None
