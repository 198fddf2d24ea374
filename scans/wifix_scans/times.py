"""A time as people write it, in Unix seconds."""

import re
from datetime import UTC, datetime

from wifix_scans.cells import number, tidy

SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e3, "millis": 1e3, "us": 1e6, "μs": 1e6, "ns": 1e9}

_ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+(09|1\d)")  # all that Excel saves of a long number
_COMPACT = re.compile(r"(20\d{6})_?(\d{6})")
_CLOCK = re.compile(r"(?<![\d:])\d{1,2}:\d\d(:\d\d|(?![.,:\d]))")  # not 31:05.2, which has lost its hour
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2\d{2,4}\b")


def parse_time(text: str, mark: str | None = ".", unit: str | None = None, dates: str | None = None) -> float:
    """Seconds, milliseconds and finer are told apart by size, unless `unit` says. No time zone means UTC."""
    text = tidy(text)
    if _ROUNDED.fullmatch(text):
        raise ValueError(f"a spreadsheet has rounded the time {text}; save it with all its digits")
    if compact := _COMPACT.fullmatch(text):
        moment = datetime.fromisoformat("T".join(compact.groups()))
    elif _CLOCK.search(text) or re.match(r"\d{8}T", text):
        moment = _calendar(text, dates)
    else:
        try:
            count = number(text, mark)
        except ValueError:
            raise ValueError("is not a time; use Unix seconds or ISO 8601, or --column skip=NAME") from None
        return count / SECONDS.get(unit or "", next((s for s in (1, 1e3, 1e6) if count < 1e11 * s), 1e9))
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _calendar(text: str, dates: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import parse

    day_first = False
    if found := _YEAR_LAST.search(text) if not re.match(r"\d{4}", text) else None:
        first, second = int(found[1]), int(found[3])
        day_first = dates == "dmy" if dates else found[2] == "."
        if not dates and not day_first and first != second and max(first, second) <= 12:
            raise ValueError("could have the day or the month first; say --column dates=dmy or dates=mdy")
    try:
        return parse(text, default=datetime(1970, 1, 1), dayfirst=day_first, tzinfos=_offset)
    except (ValueError, OverflowError):
        raise ValueError("is not a time that wifix knows; use ISO 8601, with any zone as +01:00") from None


def _offset(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError(name)  # abbreviations such as CST name several zones
    return offset or 0
