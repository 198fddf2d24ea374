"""Recordings: a scan a line, as JSON."""

import logging
import re

import msgspec

from wifix_scans.errors import FileError
from wifix_scans.headings import heading
from wifix_scans.records import Scan
from wifix_scans.source import Source
from wifix_scans.times import parse_time

log = logging.getLogger(__name__)

_START = re.compile(rb"\s*+(?:(?:#|//|```).*+\s*+){0,100}(\[\s*+)?\{.*")
_FAULTS = (ValueError, RecursionError)  # msgspec's errors are ValueErrors
_decoder = msgspec.json.Decoder(Scan)


def read_recording(source: Source) -> list[Scan] | None:
    """The scans of a recording, or None for any other kind of file."""
    start = _START.match(source.data)
    if start is None:
        return None
    if start[1]:
        try:
            return [
                _lenient(fields) for fields in msgspec.json.decode(source.data, type=list[dict[str, object]])
            ]
        except _FAULTS as error:
            raise FileError(source.name, f"is not a JSON array of scans: {error}") from None
    try:
        scans = _decoder.decode_lines(source.data)
        if start[0].rstrip().endswith(b"}"):
            _lenient(msgspec.json.decode(start[0]))  # the first line shows any misnamed key
    except _FAULTS:
        return _line_by_line(source)
    return scans if all((scan.x is None) == (scan.y is None) for scan in scans) else _line_by_line(source)


def _line_by_line(source: Source) -> list[Scan]:
    """The slow way, which knows line numbers and takes what hand-made files hold."""
    scans = []
    lines = source.data.splitlines(keepends=True)
    for number, line in enumerate(lines, 1):
        if line.isspace() or line.startswith((b"#", b"//", b"```")):
            continue
        try:
            fields = msgspec.json.decode(line)
        except _FAULTS as error:
            if number < len(lines) or line.endswith(b"\n") or line.rstrip().endswith(b"]}"):
                raise FileError(source.name, str(error), number) from None
            log.warning("%s, line %d: the recording is cut off; skipping this line", source.name, number)
            break
        try:
            scans.append(_lenient(fields))
        except _FAULTS as error:
            raise FileError(source.name, f"not a scan: {error}", number) from None
    return scans


def _lenient(fields: object) -> Scan:
    """Numbers may be text, and `t` may be in milliseconds or ISO 8601."""
    if isinstance(fields, dict):
        for key in fields.keys() - set(Scan.__struct_fields__):
            meant = heading(key).role
            if meant in ("device", "t", "x", "y", "floor") and meant not in fields:
                raise ValueError(f"the key {key!r} would be ignored; call it `{meant}`")
        if isinstance(fields.get("t"), str | int | float):
            fields["t"] = parse_time(str(fields["t"]))
    scan = msgspec.convert(fields, Scan, strict=False)
    if (scan.x is None) != (scan.y is None):
        raise ValueError("it has only one of `x` and `y`")
    return scan
