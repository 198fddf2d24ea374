"""A simulated Android phone that `adb` and the collector can connect to, on loopback."""

import re
import secrets
import socket
import socketserver
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from wifix.simulation.adbd import PACKET, Session
from wifix.simulation.android import Android, Hearing


class SimulatedPhone:
    """`hear(t)` gives what the phone hears at that Unix time, or None while it has nothing new.

    The attributes stage faults, as do those of `android`.
    """

    def __init__(self, hear: Hearing, android: str = "4.4", scan_seconds: float = 2.0) -> None:
        self.serial = f"SIM{secrets.token_hex(5).upper()}"
        self.android = Android(hear, android, self.serial, scan_seconds)
        self.banner = f"device::ro.product.model={self.android.generation.model};"
        self.trusted: list[RSAPublicKey] = []
        self.commands: deque[str] = deque(maxlen=1000)
        self.tls_only = False
        self.allows = threading.Event()  # clear: its user has not answered the prompt yet
        self.responds = threading.Event()  # clear: it hangs
        self.breaks_off = False  # the cable is pulled after the first row of the next table
        self.allows.set()
        self.responds.set()
        self._plugged = True
        self._connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self._serve)  # type: ignore[arg-type]
        self._server.daemon_threads = True
        self.address = f"127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=[0.1], name="phone", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
        self.allows.set()
        self.responds.set()
        self._server.shutdown()
        self._server.server_close()

    def unplug(self) -> None:
        self._plugged = False
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def plug(self) -> None:
        self._plugged = True

    def ask_user(self) -> bool:
        return self.allows.wait()

    def packets(self, command: str) -> Iterator[bytes]:
        self.commands.append(command)
        self.responds.wait()
        text = self.android.answer(command)
        if self.android.generation.api_level < 24:  # old adbd runs commands on a terminal
            text = text.replace("\n", "\r\n")
        data = text.encode()
        cut = re.search(rb"Frequency.*\n.*\n", data) if self.breaks_off else None
        if cut:
            data = data[: cut.end()]
        yield from (data[start : start + PACKET] for start in range(0, len(data), PACKET))
        if cut:
            self.breaks_off = False
            self.unplug()

    def _serve(self, connection: socket.socket, *_: object) -> None:
        self._connections.add(connection)
        with suppress(OSError):
            if self._plugged:
                Session(connection, self).serve()
        self._connections.discard(connection)
