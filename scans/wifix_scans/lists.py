"""The small files beside a survey: places of access points, points to visit, and lists of access points."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from wifix_scans.cells import access_point, mac_in, tidy
from wifix_scans.errors import EmptyFileError, FileError
from wifix_scans.grids import Row, lines
from wifix_scans.headings import heading
from wifix_scans.hints import Hints, parse_hints
from wifix_scans.places import find_coordinates, read_places
from wifix_scans.source import Source, load
from wifix_scans.table import Table


class Point(NamedTuple):
    x: float
    y: float
    floor: int | None = None
    name: str | None = None


def read_aps(
    path: str | Path, columns: Mapping[str, object] | None = None
) -> dict[str, tuple[float, float, int]]:
    """x, y and floor by access point, from a table `bssid,x,y,floor`. A row with no place is left out."""
    table, rows = _open(load(path), parse_hints(columns), "bssid,x,y,floor")
    if "point" in table.column:
        table.column.setdefault("bssid", table.column["point"])
    table.require("bssid")
    found: dict[str, tuple[float, float, int]] = {}
    names = table.values("bssid", rows, access_point)
    for (line, _), name, (x, y, floor) in zip(rows, names, read_places(table, rows), strict=True):
        if x is not None and y is not None:
            if name is None:
                raise table.error("gives a place but no access point", line)
            if found.setdefault(name, (x, y, floor or 0)) != (x, y, floor or 0):
                raise table.error(f"gives a second place for {name}", line)
    if not found:
        raise EmptyFileError(table.name, "the list of places is empty")
    return found


def read_points(path: str | Path, columns: Mapping[str, object] | None = None) -> list[Point]:
    """Points in order, from a table with x and y, and perhaps floor and name."""
    table, rows = _open(load(path), parse_hints(columns), "x,y,floor,name")
    points = []
    names = table.values("point", rows, str.strip)
    for (line, _), name, (x, y, floor) in zip(rows, names, read_places(table, rows), strict=True):
        if x is None or y is None:
            raise table.error("gives no x and y", line)
        points.append(Point(x, y, floor, name))
    return points


def read_ap_names(path: str | Path) -> set[str]:
    """Access points from a table with a bssid column, or from plain lines, where # starts a comment."""
    try:
        source = load(path)
    except EmptyFileError:
        return set()
    if source.is_workbook or _has_header(source):
        table = Table(source, Hints(), ragged=True)
        table.require("bssid")
        return {name for name in table.values("bssid", list(table.rows), access_point) if name}
    names: set[str] = set()
    for number, line in enumerate(lines(source), 1):
        cells = [text for cell in _cells(line.partition("#")[0]) if (text := cell.strip("`"))]
        macs = [mac for cell in cells for mac in map(mac_in, [cell, *cell.split()]) if mac]
        try:
            names.update(macs or map(access_point, cells))
        except ValueError as error:
            raise FileError(source.name, f"{line.strip()[:60]!r} {error}", number) from None
    return names


def _cells(line: str) -> list[str]:
    return [tidy(cell).strip("\"'") for cell in re.split(r"[,;\t|]", line)]


def _has_header(source: Source) -> bool:
    top = source.data[:10_000].decode(errors="replace").splitlines()
    return any(heading(cell).role == "bssid" for line in top if line[:1] != "#" for cell in _cells(line))


def _open(source: Source, hints: Hints, usual_header: str) -> tuple[Table, list[Row]]:
    table = Table(source, hints, ragged=True)
    find_coordinates(table)
    if "x" not in table.column:
        raise table.error(f"found no columns x and y; start the file with a header such as {usual_header}")
    rows = list(table.rows)
    if not rows:
        raise EmptyFileError(table.name, "the table is empty below its header")
    return table, rows
