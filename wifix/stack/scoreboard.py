"""The demo's positions beside the truth: a live table on a terminal, JSON Lines when piped."""

import math
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import Self

import msgspec
from rich.live import Live
from rich.table import Column, Table

from wifix.cli.output import printable, write_lines
from wifix.simulation import Passenger
from wifix_scans.records import Position

ROWS = 12


class Scored(Position, kw_only=True, omit_defaults=True):
    error: float | None = None  # metres from the true place


class Scoreboard:
    def __init__(self, passengers: Iterable[Passenger]) -> None:
        self.passengers = {passenger.name: passenger for passenger in passengers}
        self.latest: dict[str, Scored] = {}
        self.errors: deque[float] = deque(maxlen=10_000)
        self._live = Live(auto_refresh=False) if sys.stdout.isatty() else None

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()
        if self.errors:
            print(self._summary(), file=sys.stderr)

    def show(self, positions: Sequence[Position]) -> None:
        scored = [self._score(position) for position in positions]
        self.latest.update((position.device, position) for position in scored)
        self.errors.extend(position.error for position in scored if position.error is not None)
        if self._live:
            self._live.update(self._table(), refresh=True)
        else:
            write_lines(scored)

    def _score(self, position: Position) -> Scored:
        scored, passenger = Scored(**msgspec.structs.asdict(position)), self.passengers.get(position.device)
        if passenger and position.t and position.x is not None and position.y is not None:
            scored.error = round(math.dist((position.x, position.y), passenger.place(position.t)), 2)
        return scored

    def _summary(self) -> str:
        return (
            f"Error against the simulated truth, over the last {len(self.errors)} positions: "
            f"mean {fmean(self.errors):.1f} m, median {median(self.errors):.1f} m."
        )

    def _table(self) -> Table:
        numbers = (Column(name, justify="right", width=7) for name in ("x", "y", "± m", "error m"))
        caption = f"{len(self.latest)} passengers" + (
            f", mean error {fmean(self.errors):.1f} m" if self.errors else ""
        )
        table = Table("device", Column("zone", width=22), *numbers, box=None, caption=caption)
        for p in [self.latest[name] for name in self.passengers if name in self.latest][:ROWS]:
            figures = ("" if value is None else f"{value:.1f}" for value in (p.x, p.y, p.accuracy, p.error))
            table.add_row(p.device, printable(p.zone or p.reason or ""), *figures)
        return table
