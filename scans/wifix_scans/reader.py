"""Every supported file, as scans."""

import gc
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from wifix_scans.dumps import DumpError, parse_dumps
from wifix_scans.errors import EmptyFileError, FileError
from wifix_scans.hints import Hints, parse_hints
from wifix_scans.long import read_long
from wifix_scans.places import find_coordinates
from wifix_scans.recordings import read_recording
from wifix_scans.records import UNNAMED, Scan
from wifix_scans.source import Source, load
from wifix_scans.table import Table
from wifix_scans.wide import read_wide

log = logging.getLogger(__name__)


def read(path: str | Path, columns: Mapping[str, object] | None = None) -> list[Scan]:
    """The scans in a recording, a wide or long table (CSV, TSV, xlsx) or an Android dump, gzipped or not.

    `columns` explains a table as `--column` does, for example `{"x": "Easting", "unheard": -100}`.
    A file that is damaged or could be read in two ways raises `FileError`, with the line and the cause.
    """
    return read_all([path], columns)


def read_all(paths: Iterable[str | Path], columns: Mapping[str, object] | None = None) -> list[Scan]:
    """The scans of several files, in order."""
    hints = parse_hints(columns)
    with _no_collection():
        scans = [scan for path in paths for scan in _read(load(path), hints)]
    apart = 0
    for number, scan in enumerate(scans, 1):
        if scan.device == UNNAMED and hints.phone:
            scan.device = hints.phone
        elif scan.device == UNNAMED and scan.t is not None:
            # They may come from any number of phones, so they must not be tracked as one.
            scan.device = f"scan-{number}"
            apart += 1
    if apart > 1:
        log.info(
            "%d scans name no device, so each stands alone. If one phone made them: --column phone=NAME",
            apart,
        )
    return scans


@contextmanager
def _no_collection() -> Iterator[None]:
    """Reading makes millions of lists and no cycles; looking for cycles would take up to half its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _read(source: Source, hints: Hints) -> list[Scan]:
    scans = read_recording(source)
    if scans is None:
        scans = _read_dump(source) if source.is_dump else _read_table(Table(source, hints))
    if not scans:
        raise EmptyFileError(source.name, "is empty: it holds no whole scan")
    return scans


def _read_dump(source: Source) -> list[Scan]:
    try:
        return parse_dumps(source.data.decode(errors="replace"))
    except DumpError as error:
        raise FileError(source.name, str(error)) from None


def _read_table(table: Table) -> list[Scan]:
    column = table.column
    table.check_named()
    if not table.sample and column:
        return []
    if "bssid" in column and "level" in column:
        column.setdefault("rssi", column["level"])
    find_coordinates(table)
    wide = sum(heading.role == "ap" for heading in table.headings) > 1
    if column.keys() >= {"bssid", "rssi"} or (column.keys() & {"bssid", "rssi"} and not wide):
        table.require("bssid", "rssi")
        return read_long(table)
    return read_wide(table)
