"""Durations and moments, as people type them."""

import re
import time
from datetime import datetime
from typing import Annotated

import typer

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def duration(text: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd]?)", str(text))
    if not found or not float(found[1]):
        raise typer.BadParameter(f"{text!r} is not a duration such as 90s, 15m, 24h or 7d")
    return float(found[1]) * _UNITS[found[2]]


def moment(text: str) -> float:
    """Unix seconds."""
    if re.fullmatch(r"\d{1,11}(\.\d+)?", text):
        return float(text)
    try:
        if text.endswith(("s", "m", "h", "d")):
            return time.time() - duration(text)
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            f"{text!r} is not Unix seconds, a time such as 2026-01-31T09:30, or a time ago such as 15m"
        ) from None


Moment = Annotated[
    float | None,
    typer.Option(
        parser=moment,
        metavar="TIME",
        help="A scan's time: Unix seconds, ISO 8601 (local unless it has an offset), or `15m` ago.",
    ),
]
