"""How every command reads scans from files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from wifix_scans.records import Scan

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="Say what a table's column holds, as in `x=Easting`. Repeatable.",
    ),
]


def read_scans(paths: Iterable[Path], columns: list[str] | None = None) -> list[Scan]:
    """The scans of all the files, in order."""
    from wifix_scans.reader import read

    return [scan for path in paths for scan in read(path)]
