"""The Wi-Fi side of a simulated phone. It answers a fixed set of commands and runs no shell."""

import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from wifix.simulation import dumps
from wifix_scans.records import Scan

Hearing = Callable[[float], Scan | None]


class Generation(NamedTuple):
    api_level: int
    model: str
    layout: str


GENERATIONS = {
    "4.4": Generation(19, "HUAWEI MT7-TL10", "A"),  # the Mate7
    "5": Generation(22, "Nexus 5", "B"),
    "6": Generation(23, "Nexus 5X", "B"),
    "7": Generation(25, "Nexus 6P", "B"),
    "8": Generation(27, "Pixel", "C"),
    "9": Generation(28, "Pixel 2", "D"),
    "10": Generation(29, "Pixel 3", "D"),
    "11": Generation(30, "Pixel 4", "D"),
    "14": Generation(34, "Pixel 8", "D"),
}


class Android:
    """Scans only when asked the way its generation must be, and otherwise repeats its cached table."""

    def __init__(self, hear: Hearing, version: str, serial: str, scan_seconds: float) -> None:
        self.wifi_on = True
        self.masked = False  # hides the middle of each address, as EMUI 11 does
        self.table = Scan(bssid=[], rssi=[])
        self.generation = GENERATIONS[version]
        self._hear, self._scan_seconds = hear, scan_seconds
        self._due: float | None = None
        self._scanned = time.monotonic()
        self._properties = {
            "ro.serialno": serial,
            "ro.product.model": self.generation.model,
            "ro.build.version.release": version,
            "ro.build.version.sdk": str(self.generation.api_level),
        }

    def answer(self, command: str) -> str:
        level = self.generation.api_level
        match command.split():
            case ["getprop", name]:
                return self._properties.get(name, "") + "\n"
            case ["settings", "get", "global", "wifi_on"]:
                return f"{self.wifi_on:d}\n"
            case ["input", "keyevent", "224"]:
                return ""
            case ["am", "start", "-a", "android.settings.WIFI_SETTINGS"]:
                self._start_scan()
                return "Starting: Intent { act=android.settings.WIFI_SETTINGS }\n"
            case ["dumpsys", "wifi"]:
                return dumps.wifi_dump(self._rows() if level < 26 else None, self.wifi_on)
            case ["dumpsys", "wifiscanner"]:
                return dumps.scanner_dump(self._rows(), self.generation.layout) if level >= 26 else ""
            case ["cmd", "wifi", "start-scan"] if level >= 30:
                self._start_scan()
                return ""
            case ["cmd", "wifi", "list-scan-results"] if level >= 30:
                return self._rows() or "No scan results\n"
        return f"/system/bin/sh: {command.partition(' ')[0]}: not found\n"

    def _start_scan(self) -> None:
        self._due = self._due or time.monotonic() + self._scan_seconds

    def _rows(self) -> str:
        now, level = time.monotonic(), self.generation.api_level
        if self.wifi_on and self._due and now >= self._due and (scan := self._hear(time.time())):
            self.table, self._scanned = scan, now
            self._due = None if level >= 30 else now + self._scan_seconds  # the Wi-Fi screen scans on
        table = self.table if self.wifi_on else Scan(bssid=[], rssi=[])
        if self.masked:
            table = replace(table, bssid=[f"{bssid[:6]}**:**{bssid[11:]}" for bssid in table.bssid])
        if level == 25:  # Android 7 prints 0.000 however stale
            table = replace(table, age=None)
        return dumps.table(table, self.generation.layout, now - self._scanned if level >= 26 else 0)
