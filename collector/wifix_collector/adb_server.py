"""Phones reached through an adb server that is already running. It is never started or stopped."""

import socket
from collections.abc import Callable
from contextlib import suppress

from adbutils import AdbClient, AdbConnection, AdbError

from wifix_collector.link import host_and_port
from wifix_collector.problems import PhoneError, Problem

_FAULTS = (AdbError, OSError, EOFError, ValueError)
_STATES = {
    "unauthorized": Problem.UNAUTHORISED,
    "authorizing": Problem.UNAUTHORISED,
    "no": Problem.NO_PERMISSION,  # the first word of "no permissions (…)"
    None: Problem.UNREACHABLE,
}


class _Connection(AdbConnection):  # type: ignore[misc]
    def _safe_connect(self) -> socket.socket:
        # adbutils would run `adb start-server` whenever it finds none.
        connection: socket.socket = self._create_socket()
        return connection


class AdbServer(AdbClient):  # type: ignore[misc]
    def __init__(self, port: int, timeout: float) -> None:
        super().__init__("127.0.0.1", port)
        self._timeout = timeout

    def make_connection(self, timeout: float | None = None) -> AdbConnection:
        connection = _Connection(self.host, self.port)
        connection.conn.settimeout(self._timeout)
        return connection

    def states(self) -> dict[str, str]:
        """Each phone's state, by its serial number or address."""
        try:
            return {phone.serial: phone.state for phone in self.list()}
        except _FAULTS as error:
            raise PhoneError(Problem.LOST) from error


class ServerLink:
    route = "adb server"

    def __init__(self, address: str, server: AdbServer, dial: bool) -> None:
        self.address, self._server = address, server
        self._serial, self._dial = address, False
        if dial and (where := host_and_port(address)):
            self._serial, self._dial = (address if ":" in address else f"{address}:{where[1]}"), True

    def open(self, prompted: Callable[[], object]) -> None:
        state = self._server.states().get(self._serial)
        if self._dial and state in (None, "offline"):
            with suppress(*_FAULTS):
                if state:  # left alone, the server tries again only every ten seconds
                    self._server.disconnect(self._serial)
                self._server.connect(self._serial)
            state = self._server.states().get(self._serial)
        if state != "device":
            raise PhoneError(_STATES.get(state, Problem.OFFLINE))

    def shell(self, command: str) -> str:
        try:
            phone = self._server.device(self._serial)
            output: bytes = phone.shell(command, timeout=None, encoding=None)
            # When the cable is pulled, the server ends the output as if it were complete.
            if phone.get_state() != "device":
                raise EOFError
        except _FAULTS as error:
            raise PhoneError(Problem.LOST) from error
        return output.decode(errors="replace")

    def close(self) -> None:
        """Each command has a connection of its own."""
