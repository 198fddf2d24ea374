"""A table: what each column holds, and its rows."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeVar

from wifix_scans.cells import decimal_mark, is_blank
from wifix_scans.errors import FileError
from wifix_scans.grids import Row
from wifix_scans.header import find_header, units
from wifix_scans.headings import SYNONYMS, heading
from wifix_scans.hints import Hints, matches
from wifix_scans.source import Source

SAMPLE_CELLS = 500_000  # what the table's habits, such as its mark for "not heard", are learnt from
SUMMARIES = frozenset(["total", "grand total", "sum", "average", "mean"])  # rows that are no data

log = logging.getLogger(__name__)

T = TypeVar("T")
Rows = Sequence[tuple[int, Sequence[str] | Mapping[int, str]]]  # a row may keep only some of its cells


class Table:
    def __init__(self, source: Source, hints: Hints, *, ragged: bool = False) -> None:
        """With `ragged`, any row may stop short of the last columns."""
        grid, self.line, self._header, _, below = find_header(source, hints)
        self.name, self.separator, self.hints = grid.name, grid.separator, hints
        self.headings = [heading(text) for text in self._header]
        head = list(islice(below, SAMPLE_CELLS // len(self._header)))
        if head and (row := units(head[0][1])):
            del head[0]
            for i, (h, unit) in enumerate(zip(self.headings, row, strict=False)):
                self.headings[i] = h._replace(unit=unit or h.unit)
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

    def report_unread(self, levels: Collection[int]) -> None:
        """Name the columns that nothing is read from, since one of them may be the floor in other words."""
        unread = [
            self.title(i)
            for i, h in enumerate(self.headings)
            if h.text
            and i not in levels
            and i not in self.column.values()
            and not matches(h.text, self.hints.skip)
        ]
        if unread:
            log.info("%s: not reading %s%s", self.name, ", ".join(unread[:8]), ", …" * (len(unread) > 8))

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
        return decimal_mark(texts, "," if self.separator == ";" else None)

    def _whole(self, rows: Iterator[Row]) -> Iterator[Row]:
        width = len(self._header)
        named = max(i for i, h in enumerate(self.headings) if h.text or not i) + 1
        for line, cells in rows:
            if cells == self._header or (cells[0].startswith(("#", "```")) and not any(cells[1:])):
                continue
            if cells[0].lower() in SUMMARIES:
                log.info("%s, line %d: not reading the row %r", self.name, line, cells[0])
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
        named = self.hints.columns()
        for i, h in enumerate(self.headings):
            role = named.get(h.text.casefold(), "other" if h.role in named.values() else h.role)
            role = "ap" if matches(h.text, self.hints.ap) else role
            self.headings[i] = h._replace(role="other" if matches(h.text, self.hints.skip) else role)
        column: dict[str, int] = {}
        for i, h in sorted(enumerate(self.headings), key=lambda pair: pair[1].rank):
            if h.role in SYNONYMS and (first := column.setdefault(h.role, i)) != i:
                twins = self.headings[first].text.casefold() == h.text.casefold()
                if twins and any(row[first] != row[i] for _, row in self.sample):
                    raise self.error(f"two columns are called {h.text!r}; rename one")
        return column

    def check_named(self) -> None:
        for text, role in self.hints.columns().items():
            if role not in self.column:
                raise self.error(f"has no column {text!r}, which --column {role} names")
