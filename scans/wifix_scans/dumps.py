"""Android's scan table, from `dumpsys wifi`, `dumpsys wifiscanner` or `cmd wifi list-scan-results`."""

import re
from collections.abc import Iterator

from wifix_scans.errors import WifixError
from wifix_scans.records import MAX_READINGS, WEAKEST_DBM, Scan


class DumpError(WifixError):
    """A dump whose scan cannot be used."""


class NoTableError(DumpError):
    """The text has no scan table; another command may have one."""


_TITLE = "Latest scan results:"
_HEADER = re.compile(r"BSSID {9,}Frequency +RSSI +(?:(?P<flags_first>Flags +SSID)|Age\S* +SSID +Flags) *\n")
_EMPTY = re.compile(rf"^ *(?:{_TITLE}|No scan results) *$", re.MULTILINE)
_REFUSAL = re.compile(
    r"^(?:Permission Denial|Wifi Service is not started|Can't find service).{0,200}", re.MULTILINE
)
_WIFI_DUMP = re.compile(r"^ *(?:Wi-Fi is \w+|mWifiInfo|WifiScanningService)\b", re.MULTILINE)

# An SSID is any 32 bytes, line breaks included. The start of a row is longer, so no SSID can pass for one.
# Digits and the decimal mark follow the phone's locale.
_MAC = r" *(?:[0-9a-fA-F*xX]{2}:){5}[0-9a-fA-F*xX]{2}"
_START = rf"{_MAC}(?=[ \d]{{13}})"
_NEXT_ROW = rf"\n{_START} +\d+ +-?\d"
_CHARACTER = rf"(?:(?!{_NEXT_ROW})[\s\S])"
_READING = rf"(?P<bssid>{_START}) +(?P<mhz>\d{{1,5}}) +(?P<level>-?\d{{1,5}})(?:\([-\d:/]*\))?"
# In both patterns, the later alternatives take rows whose trailing spaces an editor has trimmed.
_FLAGS_FIRST = re.compile(
    rf"{_READING}(?:  (?:\S{{16,}}|.{{16}})  (?P<ssid>{_CHARACTER}{{0,32}}(?={_NEXT_ROW})|.{{0,128}})"
    r"|  \S+ *| *(?=\n))(?:\n|\Z)"
)
_AGE = r"(?:>?(?P<seconds>\d{1,11})[.,٫](?P<fraction>\d{1,3})|___\?___|-[-\d.,]{1,20})"
_AGE_FIRST = re.compile(
    rf"{_READING} +{_AGE}[+ ]? {{0,3}}"
    rf"(?P<ssid>{_CHARACTER}{{16,32}}(?=  (?:\[.*)?\n)|.{{0,128}}?)(?:  (?:\[.*)?)?(?:\n|\Z)"
)
_BROKEN_ROW = re.compile(rf"(?=.{{32}}){_MAC}")


def looks_like_dump(text: str) -> bool:
    """Whether this is what one of the three commands prints, with or without a table."""
    text = _unix_lines(text)
    return any(pattern.search(text) for pattern in (_HEADER, _EMPTY, _REFUSAL, _WIFI_DUMP))


def parse_dump(text: str) -> Scan:
    """The scan in one dump. It has no readings if the phone has no results."""
    return next(_scans(text))


def parse_dumps(text: str) -> list[Scan]:
    """The scans in dumps that were saved one after another. A table that is only repeated counts once."""
    scans: list[Scan] = []
    for scan in _scans(text):
        if not scans or is_new(scan, scans[-1]):
            scans.append(scan)
    return scans


def is_new(scan: Scan, previous: Scan) -> bool:
    """False for a cached table: the same addresses and levels again, less any rows that have expired."""
    return not set(zip(previous.bssid, previous.rssi, strict=True)).issuperset(
        zip(scan.bssid, scan.rssi, strict=True)
    )


def _unix_lines(text: str) -> str:
    # Old adbd adds a CR to each line, and adb on Windows a second one.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n")


def _scans(text: str) -> Iterator[Scan]:
    text, found = _unix_lines(text), False
    for header in _HEADER.finditer(text):
        title = text[max(0, header.start() - 200) : header.start()].rstrip().rpartition("\n")[2].strip()
        if title == _TITLE or not title.endswith("scan results:"):  # not the "native" or "pno" table
            found = True
            yield _table(text, header.end(), _FLAGS_FIRST if header["flags_first"] else _AGE_FIRST)
    if found:
        return
    if _EMPTY.search(text) and not re.search(r"BSSID\s+Frequency", text.partition("Latest native")[0]):
        yield Scan(bssid=[], rssi=[])
    elif refusal := _REFUSAL.search(text):
        raise NoTableError(f"the phone answered {refusal[0]!r}")
    else:
        raise NoTableError(
            "no scan table in a known layout. From Android 8, `dumpsys wifi` has none: "
            "save `adb shell dumpsys wifiscanner` instead"
        )


def _table(text: str, at: int, pattern: re.Pattern[str]) -> Scan:
    rows: dict[str, tuple[int, int, float | None, str]] = {}
    while row := pattern.match(text, at):
        at, bssid, level = row.end(), row["bssid"].strip().lower(), int(row["level"])
        if "*" in bssid or "x" in bssid:
            raise DumpError(
                f"the phone masks the access points' addresses ({bssid}), as Huawei's EMUI 10.1, EMUI 11 and "
                "HarmonyOS do, so they cannot be told apart. Use another phone, or an app that sends scans"
            )
        if not WEAKEST_DBM <= level < 0:  # 0 is Android's "unknown"
            continue
        age, ssid = None, row["ssid"] or ""
        if pattern is _AGE_FIRST:
            age = float(f"{row['seconds']}.{row['fraction']}") if row["seconds"] else None
            ssid = ssid.rstrip(" ")
        reading = (level, int(row["mhz"]), age, ssid)
        # A hidden network can be listed twice, once by name: keep the name, and the later reading.
        if twin := rows.get(bssid):
            reading = (*min(twin, reading, key=lambda r: r[2] or 0)[:3], twin[3] or ssid)
        rows[bssid] = reading
        if len(rows) > MAX_READINGS:
            raise DumpError(f"the scan table has more than {MAX_READINGS} rows")
    if _BROKEN_ROW.match(text, at):
        line = text.count("\n", 0, at) + 1
        raise DumpError(f"line {line} is a row of the scan table that is cut off or in an unknown layout")
    ages = [r[2] for r in rows.values()]
    return Scan(
        bssid=list(rows),
        rssi=[r[0] for r in rows.values()],
        mhz=[r[1] for r in rows.values()],
        age=ages if any(age is not None for age in ages) else None,
        ssid=[r[3] for r in rows.values()],
    )
