"""`wifix convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wifix.cli.files import Columns, read_scans
from wifix.cli.output import printable, write_lines
from wifix_scans.records import Scan

app = typer.Typer()

BATCH = 1000
SHOWN = 20


@app.command()
def convert(
    files: Annotated[
        list[Path],
        typer.Argument(help="Recordings, tables (CSV, TSV, xlsx) or Android dumps; `-` is standard input."),
    ],
    column: Columns = None,
) -> None:
    """Turn any supported files into one recording: `wifix convert survey.xlsx > survey.jsonl`.

    On a terminal it shows how the files are read. Nothing is filtered for age.
    """
    scans = read_scans(files, column)
    if sys.stdout.isatty():
        _preview(scans)
        return
    for start in range(0, len(scans), BATCH):
        write_lines(scans[start : start + BATCH])


def _preview(scans: list[Scan]) -> None:
    row = "{:20} {:>14} {:>11} {:>11} {:>5} {:>5}  {}".format
    print(row("device", "t", "x", "y", "floor", "heard", "strongest"))
    for s in scans[:SHOWN]:
        t, x, y = ("" if value is None else f"{value:.2f}" for value in (s.t, s.x, s.y))
        level, ap = max(zip(s.rssi, s.bssid, strict=True), default=("", ""))
        floor = "" if s.floor is None else s.floor
        print(row(printable(s.device), t, x, y, floor, len(s.rssi), f"{printable(ap)} {level}"))
    aps, labelled = len({ap for s in scans for ap in s.bssid}), sum(s.x is not None for s in scans)
    print(f"\nScans: {len(scans):,}. With a place: {labelled:,}. Access points: {aps:,}.")
    print("Add `> FILE.jsonl` to save the recording.")
