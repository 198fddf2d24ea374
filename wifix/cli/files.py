"""How every command reads scans from files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="KEY=VALUE",
        help="Explain a table, as in `x=Easting`; repeatable. To name columns: x, y, floor, building, "
        "device, t, scan, bssid, rssi, mhz, age, ssid, ap, skip. To say how to read them: unheard, levels, "
        "unit, origin, dates, sheet, only, phone.",
    ),
]


def column_hints(columns: list[str] | None) -> dict[str, str]:
    """The `--column` options as the readers take them."""
    hints: dict[str, str] = {}
    for option in columns or ():
        key, equals, value = option.partition("=")
        if not equals:
            raise WifixError(f"--column takes KEY=VALUE, as in x=Easting, not {option!r}")
        hints[key] = f"{hints[key]},{value}" if key in hints and key in ("ap", "skip") else value
    return hints


def read_scans(paths: Iterable[Path], columns: list[str] | None = None) -> list[Scan]:
    """The scans of all the files, in order."""
    from wifix_scans.reader import read_all

    return read_all(paths, column_hints(columns))
