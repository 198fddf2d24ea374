"""Scan, Position and ZoneEvent, with the limits that every way in enforces."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from wifix_scans.errors import BadScanError

MAX_READINGS = 2000
MAX_NAME = 128
WEAKEST_DBM = -150
UNNAMED = "unnamed"

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Level = Annotated[int, Meta(ge=WEAKEST_DBM, le=0)] | Annotated[float, Meta(ge=WEAKEST_DBM, le=0)]
Megahertz = Annotated[int, Meta(ge=0, le=100_000)]
Age = Annotated[float, Meta(ge=0, le=1e12)]
Time = Annotated[float, Meta(ge=0, le=1e11)]
Metres = Annotated[float, Meta(ge=-1e8, le=1e8)]
Floor = Annotated[int, Meta(ge=-1000, le=1000)]

_MAC = re.compile(r"(?:[0-9a-f]{1,2}[-:._ ]){5}[0-9a-f]{1,2}|(?:[0-9a-f]{2}[-:.]?){5}[0-9a-f]{2}")


@lru_cache(maxsize=1 << 16)
def ap_name(text: str) -> str:
    """A MAC address in lower case with colons, however it was spelt. Other names stay as they are."""
    lower = text.strip().lower()
    if not _MAC.fullmatch(lower):
        return text.strip()
    return ":".join(octet.zfill(2) for octet in re.findall("[0-9a-f]{1,2}", lower))


class Scan(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What one device heard at one time. Field limits are checked when decoding or converting."""

    device: Name = field(default_factory=lambda: UNNAMED)  # a plain default would be left out when written
    t: Time | None = None
    bssid: Annotated[list[Name], Meta(max_length=MAX_READINGS)]
    rssi: list[Level]
    mhz: list[Megahertz | None] | None = None
    age: list[Age | None] | None = None
    ssid: list[Annotated[str, Meta(max_length=MAX_NAME)]] | None = None
    run: Name | None = None
    x: Metres | None = None
    y: Metres | None = None
    floor: Floor | None = None

    def __post_init__(self) -> None:
        count = len(self.bssid)
        for name in ("rssi", "mhz", "age", "ssid"):
            values = getattr(self, name)
            if values is not None and len(values) != count:
                raise BadScanError(f"`bssid` has {count} entries but `{name}` has {len(values)}")
        # One look at the whole list costs a tenth of a look at each address.
        joined = "".join(self.bssid)
        if len(joined) != 17 * count or joined.count(":") != 5 * count or joined != joined.lower():
            self.bssid = list(map(ap_name, self.bssid))


def stamp_untimed(scans: Iterable[Scan], now: float) -> None:
    """Give each scan with no `t` a microsecond of its own from `now` on, or they would count as repeats."""
    start = int(now * 1e6)  # adding to a float would round some together
    for index, scan in enumerate(scans):
        if scan.t is None:
            scan.t = (start + index) / 1e6


class Position(Struct, kw_only=True, omit_defaults=True, gc=False):
    """Where a scan was made. `accuracy` is the radius that holds the true place 68% of the time."""

    device: str
    t: float | None
    status: Literal["ok", "unknown"]
    x: float | None = None
    y: float | None = None
    floor: int | None = None
    accuracy: float | None = None
    reason: str | None = None
    zone: str | None = None
    lat: float | None = None
    lon: float | None = None
    run: str | None = None


class ZoneEvent(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A device entered or left a zone."""

    device: str
    t: float | None
    event: Literal["enter", "exit"]
    zone: str
    reason: str | None = None
