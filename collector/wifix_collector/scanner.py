"""Makes one phone scan, and tells its fresh scans from cached ones. It changes no setting on the phone."""

import time
from dataclasses import dataclass, field

from wifix_collector.link import Link
from wifix_collector.problems import PhoneError, Problem
from wifix_collector.readings import freshest
from wifix_scans.dumps import DumpError, NoTableError, is_new, parse_dump
from wifix_scans.records import Scan

ANDROID_8, ANDROID_11 = 26, 30  # API levels
SOURCES = {ANDROID_11: "cmd wifi list-scan-results", ANDROID_8: "dumpsys wifiscanner", 0: "dumpsys wifi"}
START_SCAN = ["cmd wifi start-scan"]
OPEN_WIFI_SCREEN = ["input keyevent 224", "am start -a android.settings.WIFI_SETTINGS"]  # 224 wakes it
OLDEST_S = 30.0


@dataclass
class Seen:
    """A phone's last table. It outlives a connection, so that a reconnection repeats nothing."""

    table: Scan | None = None
    looked: float = field(default_factory=time.monotonic)

    def admit(self, table: Scan, real_ages: bool, now: float) -> bool:
        """Whether `table` is a new scan, made recently enough to say where the phone is."""
        previous, unwatched, self.looked = self.table, now - self.looked, now
        if previous and not is_new(table, previous):
            return False
        self.table = table
        if real_ages and table.age:
            # A first table that is older than this collector may have been sent by the one before.
            return freshest(table) <= (OLDEST_S if previous else min(unwatched, OLDEST_S))
        return previous is not None and unwatched <= OLDEST_S


class Scanner:
    def __init__(self, link: Link, api_level: int, seen: Seen, patience: float) -> None:
        self.problem: PhoneError | None = None  # why there are no fresh scans, once they are overdue
        self._link, self._api_level, self._seen, self._patience = link, api_level, seen, patience
        # Makers move things about, so the other sources are tried if the version's own has no table.
        own = next(command for level, command in SOURCES.items() if api_level >= level)
        self._sources = sorted(SOURCES.values(), key=lambda command: command != own)
        self._last_fresh = self._ask_at = time.monotonic()

    def poll(self) -> Scan | None:
        """Look at the table once. Gives it if it is a fresh scan."""
        table, now = self._read(), time.monotonic()
        if self._seen.admit(table, self._api_level >= ANDROID_8, now) and table.bssid:
            self._last_fresh, self.problem = now, None
            # `start-scan` gives one scan. The Wi-Fi screen goes on scanning for as long as it is in front.
            self._ask_at = now if self._api_level >= ANDROID_11 else now + self._patience * 2 / 3
            return table
        if now - self._last_fresh > (self._patience if table.bssid else self._patience / 6):
            self.problem = self._diagnose(table, overdue=now - self._last_fresh > self._patience)
        return None

    def ask(self) -> None:
        """Start a scan, unless one is on its way. A refusal is silent, so ask again until one comes."""
        if time.monotonic() >= self._ask_at:
            modern = self._api_level >= ANDROID_11
            for command in START_SCAN if modern else OPEN_WIFI_SCREEN:
                self._link.shell(command)
            self._ask_at = time.monotonic() + self._patience * (1 / 6 if modern else 2 / 3)

    def _read(self) -> Scan:
        errors = []
        for command in self._sources:
            try:
                table = parse_dump(self._link.shell(command))
            except NoTableError as error:
                errors.append(f"`{command}`: {error}")
            except DumpError as error:
                raise PhoneError(Problem.UNREADABLE, str(error)) from None
            else:
                self._sources = [command]
                return table
        raise (
            PhoneError(Problem.WIFI_OFF) if self._wifi_is_off() else PhoneError(Problem.UNREADABLE, errors[0])
        )

    def _diagnose(self, table: Scan, overdue: bool) -> PhoneError | None:
        # Asked only now, since a phone may scan with Wi-Fi off.
        if self._wifi_is_off():
            return PhoneError(Problem.WIFI_OFF)
        return PhoneError(Problem.STALE if table.bssid else Problem.NOTHING_HEARD) if overdue else None

    def _wifi_is_off(self) -> bool:
        return self._link.shell("settings get global wifi_on").strip() in ("0", "3")  # 3: by flight mode
