"""A table's coordinates and floors, in metres."""

from wifix_scans import cells
from wifix_scans.errors import WifixError
from wifix_scans.globe import metres_per_degree
from wifix_scans.table import Rows, Table

METRES = {"m": 1, "metres": 1, "meters": 1, "cm": 0.01, "mm": 0.001, "km": 1000, "ft": 0.3048, "feet": 0.3048}
MAX_SPAN_M = 100_000
MAX_DEGREES = 0.05  # a site that spans less than this is not in metres
STOREY_M = 2.5

Place = tuple[float | None, float | None, int | None]


def find_coordinates(table: Table) -> None:
    """Settle which columns are x, y and floor."""
    column = table.column
    if "x" not in column and "y" not in column:
        column.update({axis: column[role] for axis, role in (("x", "lon"), ("y", "lat")) if role in column})
    if "x" in column or "y" in column:
        table.require("x", "y")
    if "level" in column and column["level"] != column.get("rssi"):
        column.setdefault("floor", column["level"])


def read_places(table: Table, rows: Rows) -> list[Place]:
    """Each row's x, y and floor, with None for what it does not give."""
    mark = table.decimal_mark(rows, "x", "y", "z")

    def number(text: str) -> float:
        return cells.number(text.removesuffix("m"), mark)

    xs, ys = table.values("x", rows, number), table.values("y", rows, number)
    floors = table.values("floor", rows, cells.floor)
    has_floors = any(floor is not None for floor in floors)
    points = []
    for (line, _), x, y, floor in zip(rows, xs, ys, floors, strict=True):
        if x is not None and y is not None and (floor is not None or not has_floors):
            points.append((x, y))
        elif x is not None or y is not None:
            lacking = "x" if x is None else "y" if y is None else "floor"
            raise table.error(
                f"gives a place but no value in column {table.title(table.column[lacking])}", line
            )
    if not points:
        return [(None, None, floor) for floor in floors]
    if not has_floors:
        heights = [z for z in table.values("z", rows, number) if z is not None]
        if heights and max(heights) > min(heights):
            _check_one_floor(table, heights)
    metres = iter(_in_metres(table, points))
    return [
        (None, None, floor) if x is None else (*next(metres), floor)
        for x, floor in zip(xs, floors, strict=True)
    ]


def _check_one_floor(table: Table, heights: list[float]) -> None:
    spread = (max(heights) - min(heights)) * METRES.get(table.unit("z") or "m", 1)
    if spread >= STOREY_M or all(z.is_integer() for z in heights):
        z = table.headings[table.column["z"]].text
        raise table.error(
            f"{z!r} varies but no column gives the floor; add one, or say --column floor={z} "
            f"if it numbers the floors, or --column skip={z} if there is only one"
        )


def _in_metres(table: Table, points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    xs, ys = zip(*points, strict=True)
    span = max(max(xs) - min(xs), max(ys) - min(ys))
    unit = table.hints.unit or table.unit("x")
    named_degrees = table.column["x"] == table.column.get("lon") or unit in ("deg", "degrees", "°")
    on_globe = max(map(abs, xs)) <= 180 and max(map(abs, ys)) <= 180 and unit not in METRES
    if on_globe and not table.hints.unit and (named_degrees or 0 < span < MAX_DEGREES):
        return _from_degrees(table, points)
    if unit in ("px", "pixels"):
        raise table.error(
            "the coordinates are in pixels; give the metres per pixel, as in --column unit=0.05"
        )
    try:
        scale = METRES.get(unit or "m") or (cells.number(table.hints.unit) if table.hints.unit else 1)
    except ValueError:
        raise WifixError(f"--column unit takes {', '.join(METRES)} or a number of metres") from None
    if span * scale > MAX_SPAN_M:
        raise table.error(
            f"the places lie {span * scale / 1000:,.0f} km apart; look for a lost decimal mark, "
            "or give their unit, as in --column unit=mm"
        )
    return points if scale == 1 else [(round(x * scale, 6), round(y * scale, 6)) for x, y in points]


def _from_degrees(table: Table, points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    # The origin is the user's to give: a survey and its test scans must have the same one.
    if not table.hints.origin:
        raise table.error(
            "the coordinates look like degrees, and wifix works in metres. Give the latitude and longitude "
            f"to measure from, the same for all the site's files: --column origin={points[0][1]:.4f},"
            f"{points[0][0]:.4f}. If they are metres, say --column unit=m"
        )
    try:
        lat, lon = map(cells.number, table.hints.origin.split(","))
    except ValueError:
        raise WifixError(
            "--column origin takes a latitude and a longitude, as in origin=50.05,8.57"
        ) from None
    east, north = metres_per_degree(lat)
    metres = [
        (round(((x - lon + 180) % 360 - 180) * east, 3), round((y - lat) * north, 3)) for x, y in points
    ]
    if abs(lat) > 89 or any(max(abs(x), abs(y)) > MAX_SPAN_M for x, y in metres):
        raise table.error(
            f"some places lie over {MAX_SPAN_M // 1000} km from latitude {lat}, longitude {lon}"
        )
    return metres
