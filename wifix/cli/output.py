"""Standard output: tables on a terminal, JSON Lines when piped."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from wifix_scans.records import Position

P = TypeVar("P", bound=Position)
_encode = msgspec.json.Encoder().encode_lines


def write_lines(records: Sequence[object]) -> None:
    sys.stdout.buffer.write(_encode(records))
    sys.stdout.buffer.flush()


def printable(text: str) -> str:
    """Users' text with control characters escaped, so that it cannot drive the terminal."""
    return text if text.isprintable() else repr(text)[1:-1]


def show_positions(batches: Iterable[Sequence[P]], below: Callable[[P], None] = lambda _: None) -> None:
    """Print each batch as it comes. In a table, `below` may print more under each row."""
    if not sys.stdout.isatty():
        for batch in batches:
            write_lines(batch)
        return
    print(f"{'device':24} {'t':>14} {'x':>10} {'y':>10} {'floor':>5} {'± m':>6}  zone")
    for batch in batches:
        for p in batch:
            when = "" if p.t is None else f"{p.t:.1f}"
            where = (
                f"{p.x:10.1f} {p.y:10.1f} {p.floor:5} {p.accuracy:6.1f}  {printable(p.zone or '')}"
                if p.status == "ok"
                else f"unknown: {p.reason}"
            )
            print(f"{printable(p.device):24} {when:>14} {where}")
            below(p)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A function that shows a stage and the share done, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description:24}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)
