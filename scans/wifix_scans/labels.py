"""Who made each scan of a table, when and where."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any

import msgspec

from wifix_scans.cells import tidy
from wifix_scans.places import Place, read_places
from wifix_scans.records import UNNAMED, Scan
from wifix_scans.table import Rows, Table
from wifix_scans.times import parse_time

Readings = dict[str, list[Any]]  # a scan's `bssid`, `rssi` and the lists beside them


def label(table: Table, rows: Rows, readings: Sequence[Readings]) -> list[Scan]:
    """Scans from their readings and one row each, which holds the scan's other fields."""
    places = read_places(table, rows)
    buildings = table.values("building", rows, _name)
    only = table.hints.only
    if only is None:
        _check_buildings_apart(table, buildings, places)
    elif only not in buildings:
        raise table.error(f"has no scan from the building {only!r}, which --column only names")
    scans = []
    for (line, _), heard, device, t, (x, y, floor), building in zip(
        rows, readings, _devices(table, rows), read_times(table, rows), places, buildings, strict=True
    ):
        if only in (None, building):
            try:
                scans.append(
                    msgspec.convert({"device": device, "t": t, "x": x, "y": y, "floor": floor, **heard}, Scan)
                )
            except msgspec.ValidationError as error:
                raise table.error(f"not a scan: {error}", line) from None
    return scans


def read_times(table: Table, rows: Rows) -> list[float | None]:
    column = table.column
    if (
        "t" not in column
        and "date" in column
        and any(":" in cells[column["date"]] for _, cells in table.sample)
    ):
        column["t"] = column.pop("date")
    if "t" not in column:
        return [None] * len(rows)
    at, mark, unit = column["t"], table.decimal_mark(rows, "t", "x", "y"), table.unit("t")
    if "date" in column:  # join it to a time of day
        rows = [
            (line, {at: f"{cells[column['date']]} {cells[at]}" if ":" in cells[at][:3] else cells[at]})
            for line, cells in rows
        ]
    times = table.values("t", rows, lambda text: parse_time(text, mark, unit, table.hints.dates))
    known = sorted({t for t in times if t is not None})
    serial_dates = (
        len(known) > 1 and unit is None and known[0] > 36_526 and known[-1] < 73_050
    )  # 2000 to 2099
    if serial_dates and min(b - a for a, b in pairwise(known)) < 0.0009:
        raise table.error(
            f"column {table.title(at)} looks like a spreadsheet's count of days; format it as date and time, "
            "or add (s) to its heading if it counts seconds"
        )
    return times


def _name(text: str) -> str:
    text = tidy(text)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text):
        raise ValueError("is a long number that a spreadsheet has rounded; import the column as text")
    return text[:-2] if re.fullmatch(r"\d+\.0", text) else text  # pandas saves 13 as 13.0


def _devices(table: Table, rows: Rows) -> list[str]:
    """A phone that several users carried counts as several: its name may be only that of its model."""
    pairs = list(zip(table.values("device", rows, _name), table.values("user", rows, _name), strict=True))
    users = defaultdict(set)
    for phone, user in set(pairs):
        users[phone].add(user)
    spellings: dict[str, str] = {}
    for phone in sorted(filter(None, users)):
        if (other := spellings.setdefault(phone.casefold().rstrip("."), phone)) != phone:
            line = max(rows[[p for p, _ in pairs].index(name)][0] for name in (phone, other))
            raise table.error(f"{other!r} and {phone!r} could be one device or two; rename one", line)
    return [f"{p}-{u}" if p and u and len(users[p]) > 1 else p or u or UNNAMED for p, u in pairs]


def _check_buildings_apart(table: Table, buildings: Sequence[str | None], places: Sequence[Place]) -> None:
    """Buildings can share a model only if they share a grid, in which they stand side by side."""
    points = defaultdict(list)
    for building, (x, y, _) in zip(buildings, places, strict=True):
        if building is not None and x is not None and y is not None:
            points[building].append((x, y))
    if len(points) > 1000:
        raise table.error(
            f"has more than the limit of 1,000 buildings in {table.title(table.column['building'])}"
        )
    boxes = {
        name: [(min(axis) - 1, max(axis) + 1) for axis in zip(*at, strict=True)]
        for name, at in points.items()
    }
    for a, b in combinations(boxes, 2):
        if all(
            min(p[1], q[1]) - max(p[0], q[0]) > min(p[1] - p[0], q[1] - q[0]) / 2
            for p, q in zip(boxes[a], boxes[b], strict=True)
        ):
            raise table.error(
                f"the buildings {a!r} and {b!r} overlap, as if each had coordinates of its own; read one by "
                f"--column only=NAME, or all by --column skip={table.headings[table.column['building']].text}"
            )
