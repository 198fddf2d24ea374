"""The one result that the tables, the export and the report are made from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from wifix_models.metrics import Errors, Figures
from wifix_scans.records import Position, Scan

HEADINGS = ("scans", "mean", "median", "p75", "p95", "≤1.5 m", "floor", "radius", "unknown")


@dataclass
class Result:
    """One method's or model's answers for labelled scans."""

    name: str
    scans: Sequence[Scan]
    positions: Sequence[Position]
    floor_height: float = 0.0

    @cached_property
    def errors(self) -> Errors:
        return Errors.of(self.scans, self.positions, self.floor_height)

    def by(self, field: Literal["device", "floor"]) -> dict[str, Figures]:
        """Figures for each device or true floor, in order."""
        rows: dict[str | int, list[int]] = defaultdict(list)
        for row, scan in enumerate(self.scans):
            rows[getattr(scan, field) or 0].append(row)
        return {str(key): self.errors.figures(np.array(rows[key])) for key in sorted(rows)}


@dataclass
class Evaluation:
    basis: str  # a sentence on what was tested
    results: list[Result]
    trained_on: int = 0  # test scans that training had seen
    notes: tuple[str, ...] = ()

    def records(self) -> list[dict[str, object]]:
        return [
            {
                "method": result.name,
                **result.errors.figures()._asdict(),
                "trained_on": self.trained_on,
                "by_floor": {key: figures._asdict() for key, figures in result.by("floor").items()},
                "by_device": {key: figures._asdict() for key, figures in result.by("device").items()},
            }
            for result in self.results
        ]

    def tables(self, most: int) -> dict[str, list[list[str]]]:
        """Rows for people by title: a name, then `HEADINGS`. A breakdown keeps its `most` worst rows."""
        tables = {"Overall": [_row(result.name, result.errors.figures()) for result in self.results]}
        for result in self.results:
            for field in ("floor", "device"):
                parts = result.by(field)
                if not 1 < len(parts) < len(result.scans):
                    continue
                title = f"By {field}" + (f", {result.name}" if len(self.results) > 1 else "")
                if len(parts) > most:
                    title += f" (the worst {most} of {len(parts)})"
                    parts = dict(sorted(parts.items(), key=lambda part: _badness(part[1]))[: -most - 1 : -1])
                tables[title] = [_row(*part) for part in parts.items()]
        return tables


def _badness(figures: Figures) -> float:
    return np.inf if figures.mean is None else figures.mean


def _row(name: str, figures: Figures) -> list[str]:
    forms = ["d"] + [".2f"] * 4 + [".0%", ".1%", ".0%", ".1%"]
    return [
        name,
        *("–" if value is None else f"{value:{form}}" for value, form in zip(figures, forms, strict=True)),
    ]
