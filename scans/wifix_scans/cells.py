"""A cell's text as a number, a floor or an access point. Each raises ValueError with the cause."""

import math
import re
import unicodedata
from collections.abc import Collection

from wifix_scans.records import MAX_NAME, ap_name

BLANKS = frozenset(["", "-", "--", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\n"])

_TYPOGRAPHY = str.maketrans("−–—‐", "----", "\0\u200b\u200e\u200f\ufeff")
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?")
_PLAIN = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?", re.IGNORECASE)
_FLOOR = re.compile(r"(?:floor|level|[fl])? ?(-?\d+)(?:st|nd|rd|th)? ?(?:floor|f)?")
_MAC_WITHIN = re.compile(r"(?<![0-9a-f])[0-9a-f]{2}([-:._])(?:[0-9a-f]{2}\1){4}[0-9a-f]{2}(?![0-9a-f])", re.I)
_DAMAGED_MAC = re.compile(r"\d[.,]?\d*+e\+\d+|\d{9,11}|(?:[0-9a-f*x]{1,2}[-:]){3,}[0-9a-f*x]{0,2}", re.I)


def tidy(text: str) -> str:
    """Without padding, full-width forms and typographic minus signs."""
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip()


def is_blank(text: str) -> bool:
    return tidy(text).lower() in BLANKS


def decimal_mark(texts: Collection[str], usual: str | None) -> str | None:
    """The decimal mark that some numbers show, or None if they show both. `usual` settles a bare 1,234."""
    marks = set()
    for text in map(str.strip, texts):
        if _TWO_WAYS.fullmatch(text):
            continue
        if grouped := _GROUPED.fullmatch(text):
            marks.add({".": ",", ",": "."}.get(grouped[2]))
        elif found := re.fullmatch(r"[-+]?\d++([.,])\d++", text):
            marks.add(found[1])
    marks.discard(None)
    if not marks:
        return usual if any("," in text for text in texts) else "."
    return marks.pop() if len(marks) == 1 else None


def number(text: str, mark: str | None = ".") -> float:
    """A finite number. `mark` is the table's decimal mark, if it has just one: that settles 1,234."""
    text = tidy(text)
    if mark is None and _TWO_WAYS.fullmatch(text):
        raise ValueError("could have a decimal mark or a thousands separator; write it without separators")
    grouped = _GROUPED.fullmatch(text)
    if grouped and not (_TWO_WAYS.fullmatch(text) and grouped[2] == mark):
        text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text) or not math.isfinite(value := float(text)):
        raise ValueError("is not a number")
    return value


def floor(text: str) -> int:
    """A floor number, also as written in lifts: G, B1, L2, 3F."""
    text = re.sub(r"[.,]0*$", "", tidy(text).lower())
    if text in ("g", "gf", "eg", "ground", "ground floor"):
        return 0
    if found := re.fullmatch(r"b(\d+)f?", text):
        return -int(found[1])
    if found := _FLOOR.fullmatch(text):
        return int(found[1])
    try:
        if (value := number(text)).is_integer():
            return int(value)
    except ValueError:
        pass
    raise ValueError("is not a floor; use whole numbers")


def mac_in(text: str) -> str | None:
    """The MAC address that a text is or holds, as in `Lobby (74:00:be:ac:1b:1f)`."""
    found = _MAC_WITHIN.search(text)
    name = ap_name(found[0] if found else text)
    return name if _MAC_WITHIN.fullmatch(name) else None


def access_point(text: str) -> str:
    """A MAC address in its one spelling, or else a name."""
    text = tidy(text)
    if _DAMAGED_MAC.fullmatch(text) and not (mac_in(text) and len(text) <= 17):
        raise ValueError("is a masked or damaged MAC address; in a spreadsheet, import addresses as text")
    if not 0 < len(text) <= MAX_NAME or not text.isprintable():
        raise ValueError("is not the name of an access point")
    return mac_in(text) or text
