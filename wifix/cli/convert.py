"""`wifix convert`."""

from pathlib import Path
from typing import Annotated

import typer

from wifix.cli.files import Columns, read_scans
from wifix.cli.output import write_lines

app = typer.Typer()

BATCH = 1000


@app.command()
def convert(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Recordings, tables (CSV, TSV, xlsx) or saved Android dumps; `-` is standard input."
        ),
    ],
    column: Columns = None,
) -> None:
    """Print any supported files as one recording, a scan a line. Nothing is filtered for age."""
    scans = read_scans(files, column)
    for start in range(0, len(scans), BATCH):
        write_lines(scans[start : start + BATCH])
