"""Simulated phones whose scans a test dictates, and a real adb server of the test's own."""

import os
import subprocess
from collections import deque

import pytest

from support.waiting import PATIENCE_S, wait_for
from wifix.simulation.phone import SimulatedPhone
from wifix.stack.process import Child, Service, free_port, is_listening
from wifix.stack.servers import find_program
from wifix_scans.records import Scan


def numbered(n, **fields):
    """A scan that no other number gives."""
    bssid = ["74:00:be:ac:1b:1f", "a8:1c:55:4e:4b:cb"]
    return Scan(bssid=bssid, rssi=[-30 - n % 60, -30 - n // 60], **fields)


def levels(scan):
    return {bssid: round(level) for bssid, level in zip(scan.bssid, scan.rssi, strict=True)}


class ScriptedPhone(SimulatedPhone):
    """Scans only what `hears` gives it, and repeats its cached table in between."""

    def __init__(self, android="11"):
        super().__init__(self._next, android, scan_seconds=0)
        self._script = deque()

    def hears(self, scan, breaks_off=False):
        self._script.append((scan, breaks_off))

    def looked_again(self):
        """Wait until the table has been read twice more."""
        self.commands.clear()
        wait_for(lambda: sum("dumpsys" in each or "results" in each for each in list(self.commands)) > 2)

    def _next(self, t):
        scan, self.breaks_off = self._script.popleft() if self._script else (None, False)
        return scan


class AdbServer(Service):
    """On a free loopback port, with its key in `home`. It looks for no emulators or networked phones."""

    name = "adb"

    def __init__(self, home):
        self.program = find_program("adb") or pytest.skip("adb is not installed")
        self.port = free_port()
        self.env = {**os.environ, "HOME": str(home), "TMPDIR": str(home), "ADB_MDNS": "0", "ADB_EMU": "0"}

    def start(self):
        command = [self.program, "-P", str(self.port), "server", "nodaemon"]
        self.process = Child(command, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))
        return self

    def __call__(self, *arguments):
        """What the real client prints."""
        command = [self.program, "-P", str(self.port), *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, timeout=PATIENCE_S).stdout

    def attach(self, phone):
        """From here on the server lists the phone, as it would one on a cable."""
        self("connect", phone.address)
        wait_for(lambda: f"{phone.address}\tdevice".encode() in self("devices"))
