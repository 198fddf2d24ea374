"""Wide tables: a row for each scan and a column for each access point."""

from wifix_scans.cells import access_point
from wifix_scans.labels import Readings, label
from wifix_scans.levels import Levels, look_like_levels
from wifix_scans.records import Scan
from wifix_scans.table import Table


def read_wide(table: Table) -> list[Scan]:
    names = _access_points(table)
    table.report_unread(names)
    levels = Levels(table, list(names), wide=True)
    kept = set(table.column.values())
    rows, readings = [], list[Readings]()
    nothing = None  # the latest spelling of "not heard": most cells are that, and comparing beats looking up
    for line, cells in table.rows:
        bssid, rssi = [], []
        for i in [i for i in names if cells[i] != nothing]:
            try:
                level = levels[cells[i]]
            except ValueError as error:
                raise table.bad_cell(line, i, cells[i], error) from None
            if level is None:
                nothing = cells[i]
            else:
                bssid.append(names[i])
                rssi.append(level)
        rows.append((line, {i: cells[i] for i in kept}))
        readings.append({"bssid": bssid, "rssi": rssi})
    return label(table, rows, readings)


def _access_points(table: Table) -> dict[int, str]:
    """The columns of levels and their access points: known by heading or, if none is, by their values."""
    columns = [i for i, h in enumerate(table.headings) if h.role == "ap"]
    unknown = {
        i: look_like_levels([cells[i] for _, cells in table.sample])
        for i, h in enumerate(table.headings)
        if h.role in (None, "point") and not table.hints.ap
    }
    if not columns:
        if not any(unknown.values()):
            raise table.error(
                "found no signal levels. A table needs a header, and either a column for each access point "
                "(--column ap=PATTERN) or the columns bssid and rssi (--column bssid=NAME --column rssi=NAME)"
            )
        columns = [i for i, alike in unknown.items() if alike or (alike is None and table.headings[i].text)]
    for i in unknown.keys() - columns:
        if unknown[i]:
            raise table.error(
                f"column {table.title(i)} has values like levels but is not named like the access points; "
                "name them all by --column ap=PATTERN,… or leave it out by --column skip=NAME"
            )
    names: dict[str, int] = {}
    for i in columns:
        text = table.headings[i].ap or table.headings[i].text
        try:
            first = names.setdefault(access_point(text), i)
        except ValueError as error:
            raise table.error(f"the heading {text!r} of column {i + 1} {error}") from None
        if first != i:
            raise table.error(f"the columns {table.title(first)} and {table.title(i)} name one access point")
    return {i: name for name, i in names.items()}
