"""Where a table starts: the row, under any separator or in any sheet, that has the most known headings."""

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from wifix_scans.cells import is_blank, tidy
from wifix_scans.errors import EmptyFileError, FileError
from wifix_scans.grids import Grid, Row, grids
from wifix_scans.headings import SYNONYMS, UNITS, heading
from wifix_scans.hints import Hints
from wifix_scans.source import Source

MAX_TITLE_ROWS = 100
MAX_COLUMNS = 50_000


class Header(NamedTuple):
    grid: Grid
    line: int
    cells: list[str]
    score: tuple[int, int]  # known headings, and all headings
    below: Iterator[Row]  # without blank rows


def find_header(source: Source, hints: Hints) -> Header:
    headers: list[Header] = []
    faults: list[FileError] = []
    for grid in grids(source):
        if grid.sheet and hints.sheet and grid.sheet.casefold() != hints.sheet.casefold():
            continue
        if grid.separator == " " and any(header.score >= (1, 2) for header in headers):
            continue  # headings have spaces in them far more often than between them
        try:
            headers.extend(_best_in(grid, hints))
        except FileError as fault:  # as a wrong separator can cause
            faults.append(fault)
    if not headers:
        if hints.sheet and source.is_workbook:
            raise FileError(source.name, f"has no sheet {hints.sheet!r} with anything in it")
        raise faults[0] if faults else EmptyFileError(source.name, "the file is empty")
    best = max(headers, key=lambda header: header.score)
    alike = [h.grid.sheet for h in headers if h.grid.sheet and 2 * h.score[0] > best.score[0] > 1]
    if len(alike) > 1:
        raise FileError(source.name, f"the sheets {alike} all hold tables; pick one by --column sheet=NAME")
    return best


def units(cells: list[str]) -> list[str | None] | None:
    """The units in a row that holds nothing else."""
    found = []
    for text in cells:
        unit = re.fullmatch(rf"[(\[]?({UNITS})[)\]]?", tidy(text).lower())
        if not unit and not is_blank(text):
            return None
        found.append(unit[1] if unit else None)
    return found


def _best_in(grid: Grid, hints: Hints) -> list[Header]:
    def rows() -> Iterator[Row]:
        return (row for row in grid.rows() if any(text.strip(" ,;\t|\xa0") for text in row[1]))

    below, named = rows(), hints.columns().keys()
    top: list[Row] = []
    try:
        top.extend(islice(below, MAX_TITLE_ROWS))
    except FileError:
        if not top:
            raise
        below = islice(rows(), len(top), None)  # meets the fault again, if this is the table
    headers = []
    above: list[str] = []
    for at, (line, own) in enumerate(top):
        if len(own) > MAX_COLUMNS:
            raise FileError(grid.name, f"has more than the limit of {MAX_COLUMNS:,} columns", line)
        # A heading merged over two rows is saved in the upper one.
        pairs = zip_longest(own, above[: len(own)], fillvalue="")
        cells, above = (
            [text or (upper if heading(upper).role in SYNONYMS else "") for text, upper in pairs],
            own,
        )
        texts = set() if any(re.match(r"-\d", text) for text in own) or units(own) else set(cells) - {""}
        known = sum(bool(heading(text).role or tidy(text).casefold() in named) for text in texts)
        headers.append(Header(grid, line, cells, (known, len(texts)), chain(top[at + 1 :], below)))
    return [max(headers, key=lambda header: header.score)] if headers else []
