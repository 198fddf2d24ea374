"""A table found in a file: its header, what each column holds, and its rows."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from wifix_scans.cells import decimal_mark, is_blank, tidy
from wifix_scans.errors import EmptyFileError, FileError
from wifix_scans.grids import Grid, Row, grids
from wifix_scans.headings import SYNONYMS, UNITS, Heading, heading
from wifix_scans.hints import Hints, matches
from wifix_scans.source import Source

MAX_TITLE_ROWS = 100
MAX_COLUMNS = 50_000
SAMPLE_CELLS = 1_000_000  # what the table's habits, such as its mark for "not heard", are learnt from

T = TypeVar("T")
Rows = Sequence[tuple[int, Sequence[str] | Mapping[int, str]]]  # a row may keep only some of its cells


class _Start(NamedTuple):
    """Where a table could start, and how many of its headings are known."""

    known: int
    width: int
    grid: Grid
    top: list[Row]
    at: int
    rest: Iterator[Row]


class Table:
    def __init__(self, source: Source, hints: Hints, *, ragged: bool = False) -> None:
        """With `ragged`, any row may stop short of the last columns."""
        start = _best_start(source, hints)
        self.name, self.hints, self.separator = start.grid.name, hints, start.grid.separator
        self.line, self._header = start.top[start.at]
        if len(self._header) > MAX_COLUMNS:
            raise self.error(f"has more than the limit of {MAX_COLUMNS:,} columns")
        self.headings = [heading(text) for text in self._header]
        if start.at:  # a heading merged over two rows is saved in the upper one
            for i, text in enumerate(start.top[start.at - 1][1][: len(self.headings)]):
                if not self.headings[i].text and heading(text).role in SYNONYMS:
                    self.headings[i] = heading(text)
        below = chain(start.top[start.at + 1 :], start.rest)
        head = list(islice(below, SAMPLE_CELLS // len(self._header) // 10 * 10 + 1))
        if head and all(is_blank(text) or _unit(text) for text in head[0][1]):
            for i, text in enumerate(head.pop(0)[1][: len(self.headings)]):
                self.headings[i] = self.headings[i]._replace(unit=_unit(text) or self.headings[i].unit)
        # Some programs leave out a row's empty cells at the end. In any other file a short row has lost one.
        short = sum(len(cells) < len(self._header) for _, cells in head)
        self._ragged = ragged or (short > 1 and all(cells[-1] for _, cells in head))
        self.sample = list(self._whole(iter(head)))
        self.rows = chain(self.sample, self._whole(below))
        self.column = self._assign_roles()

    def error(self, cause: str, line: int | None = None) -> FileError:
        return FileError(self.name, cause, line or self.line)

    def bad_cell(self, line: int, column: int, text: str, cause: object) -> FileError:
        return self.error(f"{text[:60]!r} in column {self.title(column)} {cause}", line)

    def title(self, column: int) -> str:
        return repr(self.headings[column].text or column + 1)

    def unit(self, role: str) -> str | None:
        return self.headings[self.column[role]].unit

    def require(self, *roles: str) -> None:
        for role in roles:
            if role not in self.column:
                found = ", ".join(self.title(i) for i in range(min(len(self.headings), 12)))
                raise self.error(
                    f"no column is known as {role} among {found}; name it by --column {role}=NAME"
                )

    def values(self, role: str, rows: Rows, parse: Callable[[str], T]) -> list[T | None]:
        """A column's cells as values, None where blank. Each different text is parsed once."""
        if role not in self.column:
            return [None] * len(rows)
        column = self.column[role]
        texts = [cells[column] for _, cells in rows]
        parsed: dict[str, T | None] = dict.fromkeys(texts)
        for text in parsed:
            try:
                parsed[text] = None if is_blank(text) else parse(text)
            except ValueError as error:
                raise self.bad_cell(rows[texts.index(text)][0], column, text, error) from None
        return [parsed[text] for text in texts]

    def decimal_mark(self, rows: Rows, *roles: str) -> str | None:
        texts = {cells[self.column[role]] for role in roles if role in self.column for _, cells in rows}
        if not any("," in text for text in texts):
            return "."
        return decimal_mark(texts, "," if self.separator == ";" else None)

    def _whole(self, rows: Iterator[Row]) -> Iterator[Row]:
        width = len(self._header)
        named = max(i for i, h in enumerate(self.headings) if h.text or not i) + 1
        for line, cells in rows:
            if cells == self._header or (cells[0].startswith(("#", "```")) and not any(cells[1:])):
                continue
            if len(cells) != width:
                if any(cells[width:]) or (len(cells) < named and not self._ragged):
                    why = (
                        "it is cut off or lacks one" if len(cells) < width else "a value may hold a separator"
                    )
                    raise self.error(f"has {len(cells)} cells but the header has {width}; {why}", line)
                cells += [""] * (width - len(cells))
            yield line, cells

    def _assign_roles(self) -> dict[str, int]:
        named = _named(self.hints)
        for i, h in enumerate(self.headings):
            role = named.get(h.text.casefold(), "other" if h.role in named.values() else h.role)
            role = "ap" if matches(h.text, self.hints.ap) else role
            self.headings[i] = h._replace(role="other" if matches(h.text, self.hints.skip) else role)
        column: dict[str, int] = {}
        for i, h in sorted(enumerate(self.headings), key=lambda pair: pair[1].rank):
            if h.role in SYNONYMS:
                first = column.setdefault(h.role, i)
                if self.headings[first].text == h.text and any(
                    row[first] != row[i] for _, row in self.sample
                ):
                    raise self.error(f"two columns are called {h.text!r}; rename one")
        return column

    def check_named(self) -> None:
        for text, role in _named(self.hints).items():
            if role not in self.column:
                raise self.error(f"has no column {text!r}, which --column {role} names")


def _named(hints: Hints) -> dict[str, str]:
    return {tidy(text).casefold(): role for role in SYNONYMS if (text := getattr(hints, role, None))}


def _unit(text: str) -> str | None:
    found = re.fullmatch(rf"[(\[]?({UNITS})[)\]]?", tidy(text).lower())
    return found[1] if found else None


def _best_start(source: Source, hints: Hints) -> _Start:
    """The row, under any separator or in any sheet, that has the most known headings."""
    named = _named(hints)
    starts: list[_Start] = []
    faults = []
    for grid in grids(source):
        if grid.sheet and hints.sheet and grid.sheet.casefold() != hints.sheet.casefold():
            continue
        if grid.separator == " " and any(start.width > 1 and start.known for start in starts):
            continue
        rows = (row for row in grid.rows() if any(map(str.strip, row[1])))
        top: list[Row] = []
        try:
            top.extend(islice(rows, MAX_TITLE_ROWS))
        except FileError as fault:  # as a wrong separator can cause
            faults.append(fault)
            rows = _failing(fault)
        found = []
        for at, (_, cells) in enumerate(top):
            texts = [text for text in cells[: MAX_COLUMNS + 1] if text]
            if not any(re.match(r"-\d", text) for text in texts):  # which no header has
                known = sum(bool(heading(text).role or tidy(text).casefold() in named) for text in texts)
                found.append(_Start(known, len(texts), grid, top, at, rows))
        if top:
            starts.append(max(found, key=lambda start: start[:2], default=_Start(-1, 0, grid, top, 0, rows)))
    if not starts:
        if hints.sheet and source.is_workbook:
            raise FileError(source.name, f"has no sheet {hints.sheet!r} with anything in it")
        raise faults[0] if faults else EmptyFileError(source.name, "the file is empty")
    best = max(starts, key=lambda start: start[:2])
    alike = [start.grid.sheet for start in starts if start.grid.sheet and 2 * start.known > best.known > 1]
    if len(alike) > 1:
        raise FileError(source.name, f"the sheets {alike} all hold tables; pick one by --column sheet=NAME")
    return best


def _failing(fault: FileError) -> Iterator[Row]:
    raise fault
    yield
