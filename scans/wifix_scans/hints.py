"""What a user can say about a table that does not explain itself."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Literal

import msgspec

from wifix_scans.cells import tidy
from wifix_scans.errors import WifixError
from wifix_scans.headings import SYNONYMS
from wifix_scans.records import Name


class Hints(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    # The column that holds each field.
    x: str | None = None
    y: str | None = None
    floor: str | None = None
    building: str | None = None
    device: str | None = None
    t: str | None = None
    scan: str | None = None
    bssid: str | None = None
    rssi: str | None = None
    mhz: str | None = None
    age: str | None = None
    ssid: str | None = None
    # Patterns such as `WAP*`, with commas between them.
    ap: str = ""
    skip: str = ""
    # How to read the values.
    unheard: float | Literal["none"] | None = None
    levels: Literal["dbm", "percent", "positive"] = "dbm"
    unit: str | None = None
    origin: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    # What to read.
    sheet: str | None = None
    only: str | None = None
    phone: Name | None = None

    def columns(self) -> dict[str, str]:
        """The role of each named column, by its heading in lower case."""
        return {tidy(text).casefold(): role for role in SYNONYMS if (text := getattr(self, role, None))}


def parse_hints(given: Mapping[str, object] | None) -> Hints:
    texts = {key.strip().lower(): str(value).strip() for key, value in (given or {}).items()}
    for key in texts.keys() - set(Hints.__struct_fields__):
        raise WifixError(f"--column knows no {key!r}; it takes {', '.join(Hints.__struct_fields__)}")
    try:
        return msgspec.convert(texts, Hints, strict=False)
    except msgspec.ValidationError as error:
        raise WifixError(f"--column: {error}") from None


def matches(name: str, patterns: str) -> bool:
    name = name.casefold()
    return any(
        p and (name == p or fnmatchcase(name, p)) for p in map(str.strip, patterns.casefold().split(","))
    )
