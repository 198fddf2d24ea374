"""Delimited text and workbooks as numbered rows of text."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from wifix_scans.errors import FileError
from wifix_scans.source import MAX_BYTES, TOO_BIG, Source

MAX_LINE = 2**21

Row = tuple[int, list[str]]


class Grid(NamedTuple):
    """One way to see a file: split at a separator, or one of its sheets."""

    name: str
    rows: Callable[[], Iterator[Row]]
    separator: str | None = None
    sheet: str | None = None


def grids(source: Source) -> list[Grid]:
    if source.is_workbook:
        return _sheets(source)
    return [Grid(source.name, partial(_split, source, separator), separator) for separator in ",;\t| "]


def lines(source: Source) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(source.data), "utf-8", "replace", newline="")
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise FileError(source.name, f"is longer than the limit of {MAX_LINE:,} characters", number)
        yield line


def _split(source: Source, separator: str) -> Iterator[Row]:
    text = lines(source)
    if separator == " ":  # as NumPy writes it, with "# " before the header
        text = (line.strip().removeprefix("# ") for line in text)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if cells:
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise FileError(
            source.name, f"cannot be split into cells ({error}); look for a stray quote", start
        ) from None


def _sheets(source: Source) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    def rows(sheet_name: str) -> Iterator[Row]:
        try:
            sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=True)
            cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        except CalamineError as error:
            raise FileError(source.name, f"the sheet {sheet_name!r} cannot be read: {error}") from None
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in cells[top + 1 : bottom + 1]:  # a cell merged downwards holds for each of its rows
                row[left : left + 1] = cells[top][left : left + 1]
        for number, row in enumerate(cells, 1):
            yield number, [_text(cell) for cell in row]

    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise FileError(
                    source.name, "is a zip archive but no xlsx workbook; unpack it, or save it as xlsx"
                )
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise FileError(source.name, TOO_BIG)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError, CalamineError) as error:
        raise FileError(source.name, f"the workbook is damaged: {error}") from None
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [Grid(f"{source.name}, sheet {name!r}", partial(rows, name), sheet=name) for name in names]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." else text  # so that 1.234 cannot pass for a thousand
    return str(getattr(cell, "value", cell))  # an error cell has its text as `value`
