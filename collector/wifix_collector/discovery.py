"""Which phones are attached now, and by which route."""

import os
import socket

from wifix_collector import direct
from wifix_collector.adb_server import AdbServer, ServerLink
from wifix_collector.link import Link, host_and_port
from wifix_collector.options import PhoneOptions
from wifix_collector.problems import PhoneError, Problem
from wifix_scans.errors import WifixError


class Discovery:
    def __init__(self, options: PhoneOptions) -> None:
        self._options = options
        self._usb = direct.UsbBus(options)
        self._remote = {phone: where for phone in options.phones if (where := host_and_port(phone))}
        self._serials = set(options.phones) - self._remote.keys()
        port = os.environ.get("ANDROID_ADB_SERVER_PORT") or "5037"
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise WifixError(f"ANDROID_ADB_SERVER_PORT is {port!r}, which is not a port")
        self._server_port = int(port)
        for phone, (_, number) in self._remote.items():
            if not 0 < number < 65536:
                raise WifixError(f"{phone}: a port is between 1 and 65535")

    def links(self) -> tuple[list[Link], PhoneError | None]:
        """Unopened links, and the reason if a phone is missing. A server may come and go between calls."""
        server = self._server()
        links: list[Link] = [
            ServerLink(phone, server, dial=True) if server else direct.tcp_link(phone, *where, self._options)
            for phone, where in self._remote.items()
        ]
        if self._remote and not self._serials:
            return links, None
        try:
            attached = (
                [ServerLink(s, server, dial=False) for s in server.states()] if server else self._usb.links()
            )
        except PhoneError as error:
            return links, error
        links += [link for link in attached if not self._serials or link.address in self._serials]
        if missing := self._serials - {link.address for link in links}:
            return links, PhoneError(Problem.NO_PHONE, f"Looked for {', '.join(sorted(missing))}")
        return links, None if links else PhoneError(Problem.NO_PHONE)

    def _server(self) -> AdbServer | None:
        if not self._options.use_server:
            return None
        with socket.socket() as probe:
            probe.settimeout(3)
            answers = probe.connect_ex(("127.0.0.1", self._server_port)) == 0
        return AdbServer(self._server_port, self._options.timeout) if answers else None
