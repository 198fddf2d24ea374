"""An evaluation on standard output, and as a file with a row for each scan."""

import csv
import io
import logging
import math
import sys
from pathlib import Path

import msgspec

from wifix.cli.output import printable, write_lines
from wifix.cli.tables import as_text
from wifix.evaluation.result import HEADINGS, Evaluation

MAX_ROWS = 10

log = logging.getLogger(__name__)


def show(evaluation: Evaluation) -> None:
    for sentence in (evaluation.basis, *evaluation.notes):
        log.info("%s", sentence)
    if not sys.stdout.isatty():
        write_lines(evaluation.records())
        return
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    for title, rows in reversed(evaluation.tables(MAX_ROWS).items()):  # the overall figures stay on screen
        numbers = (Column(heading, justify="right", no_wrap=True) for heading in HEADINGS)
        table = Table(Column(overflow="fold"), *numbers, box=None, padding=(0, 0, 0, 1))
        for name, *cells in rows:
            table.add_row(printable(name), *cells)
        console.print(f"\n{printable(title)}", style="bold")
        console.print(table)
    console.print("\nErrors are in metres. An honest radius holds 68% of the true places.", style="dim")


def is_export(path: Path) -> bool:
    """Whether `per_scan` made this file, or it is empty. Surveys have the same suffixes."""
    with path.open("rb") as file:
        return file.read(10) in (b"", b"method,dev", b'{"method":')


def per_scan(evaluation: Evaluation, suffix: str) -> bytes:
    rows = [
        {
            "method": result.name,
            "device": scan.device,
            "t": scan.t,
            "true_x": scan.x,
            "true_y": scan.y,
            "true_floor": scan.floor,
            **{name: getattr(position, name) for name in ("status", "x", "y", "floor", "accuracy")},
            "error": None if math.isnan(error) else round(error, 3),
            "reason": position.reason,
        }
        for result in evaluation.results
        for scan, position, error in zip(
            result.scans, result.positions, result.errors.metres.tolist(), strict=True
        )
    ]
    if suffix == ".jsonl":
        return msgspec.json.Encoder().encode_lines(rows)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows([as_text(v) if isinstance(v, str) else v for v in row.values()] for row in rows)
    return text.getvalue().encode()
