"""Long tables: a row for each reading."""

import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from wifix_scans.cells import access_point, is_blank, number, tidy
from wifix_scans.labels import Readings, label, read_times
from wifix_scans.levels import Levels
from wifix_scans.records import Scan
from wifix_scans.table import Rows, Table
from wifix_scans.times import SECONDS

SAME_SCAN_S = 1.0  # some loggers stamp each reading as they write it


def read_long(table: Table) -> list[Scan]:
    rows = [(line, tuple(map(sys.intern, cells))) for line, cells in table.rows]  # most texts repeat
    table.report_unread(())
    fields = _fields(table, rows)
    bssid, rssi = fields["bssid"], fields["rssi"]
    for (line, _), name, level in zip(rows, bssid, rssi, strict=True):
        if name is None and level is not None:
            raise table.error(f"has a level but nothing in column {table.title(table.column['bssid'])}", line)
    times = read_times(table, rows)
    timed = "scan" in table.column or any(t is not None for t in times)
    scans = [scan for group in _groups(table, rows, times, bssid) for scan in _split(group, bssid, timed)]
    scans.sort()
    if len(scans) >= 10 and len(rows) < 1.2 * len(scans) and len(set(bssid)) > 2 and not table.hints.scan:
        raise table.error(
            "nearly every row would be a scan of its own; name the column that a scan's rows share by "
            "--column scan=NAME, or leave out one that differs within a scan by --column skip=NAME"
        )
    readings: list[Readings] = []
    for scan in scans:
        # An access point listed twice, as hidden networks can be, counts once, at its stronger level.
        heard = {bssid[i]: i for i in sorted((i for i in scan if rssi[i] is not None), key=rssi.__getitem__)}
        kept = sorted(heard.values())
        readings.append({field: [values[i] for i in kept] for field, values in fields.items()})
    return label(table, [rows[scan[0]] for scan in scans], readings)


def _fields(table: Table, rows: Rows) -> dict[str, list[Any]]:
    column = table.column
    levels = Levels(table, [column["rssi"]], wide=False)
    fields: dict[str, list[Any]] = {
        "bssid": table.values("bssid", rows, access_point),
        "rssi": table.values("rssi", rows, levels.__getitem__),
    }
    if "mhz" in column:
        fields["mhz"] = table.values("mhz", rows, _megahertz)
    if "age" in column:
        mark, per_second = table.decimal_mark(rows, "age", "x", "y"), SECONDS.get(table.unit("age") or "s", 1)
        fields["age"] = table.values("age", rows, lambda text: number(text, mark) / per_second)
    if "ssid" in column and column["ssid"] != column["bssid"]:
        fields["ssid"] = [cells[column["ssid"]].strip() for _, cells in rows]
    return fields


def _megahertz(text: str) -> int:
    value = number(text.lower().removesuffix("mhz").removesuffix("ghz"))
    return round(value * (1e3 if value < 100 else 1 if value < 1e5 else 1e-3 if value < 1e8 else 1e-6))


def _groups(
    table: Table, rows: Rows, times: list[float | None], bssid: list[str | None]
) -> Iterator[list[int]]:
    """The rows that share a device, a place, and a scan number or else a time."""
    column = table.column
    roles = ["device", "user", "building", "floor", "x", "y", "scan"]
    if not column.keys() & {"x", "t", "scan"}:
        roles.append("point")
    shared = [column[role] for role in roles if role in column]
    groups: dict[tuple[Hashable, float | None], list[int]] = defaultdict(list)
    texts: list[str] = []
    key: tuple[Hashable, float | None] = ((), None)
    for i, (_, cells) in enumerate(rows):
        before, texts = texts, [cells[c] for c in shared]
        t = None if "scan" in column else times[i]
        # A scan's later rows may leave blank what its first row gave.
        if i and t in (None, key[1]) and (texts == before or _continues(texts, before)):
            texts = before
        else:
            key = (tuple(map(_spelling, texts)), t)
        groups[key].append(i)
    latest: dict[Hashable, tuple[float | None, list[int], set[str | None]]] = {}
    for (who, t), group in groups.items():
        then, scan, heard = latest.get(who, (None, [], set()))
        names = {bssid[i] for i in group}
        if t is None or then is None or abs(t - then) >= SAME_SCAN_S or heard & names:
            if scan:
                yield scan
            scan, heard = [], set()
        scan += group
        heard |= names
        latest[who] = (t, scan, heard)
    yield from (scan for _, scan, _ in latest.values())


def _continues(texts: list[str], before: list[str]) -> bool:
    return all(text == earlier or is_blank(text) for text, earlier in zip(texts, before, strict=True))


@lru_cache(maxsize=1 << 14)
def _spelling(text: str) -> Hashable:
    """The same for 2, 2.0 and 2,00."""
    try:
        return int(text) if text.isdecimal() else number(text)  # a long id does not fit a float
    except ValueError:
        return tidy(text)


def _split(group: list[int], bssid: list[str | None], timed: bool) -> list[list[int]]:
    """Where access points repeat, the rows are several scans that the table does not tell apart."""
    names = [bssid[i] for i in group]
    repeats = len(names) - len(set(names))
    if repeats <= (max(1, len(names) // 5) if timed else 0):
        return [group]
    scans: list[list[int]] = []
    if len(list(groupby(names))) == len(names) - repeats:  # sorted by access point: its nth row is of scan n
        seen: Counter[str | None] = Counter()
        for i, name in zip(group, names, strict=True):
            if seen[name] == len(scans):
                scans.append([])
            scans[seen[name]].append(i)
            seen[name] += 1
        return scans
    heard: set[str | None] = set()
    for i, name in zip(group, names, strict=True):
        if not scans or name in heard:
            scans.append([])
            heard.clear()
        scans[-1].append(i)
        heard.add(name)
    return scans
