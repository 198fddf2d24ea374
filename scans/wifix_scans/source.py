"""A file's content, unpacked and in UTF-8, within limits."""

import codecs
import gzip
import io
import logging
import sys
import zlib
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from wifix_scans.dumps import looks_like_dump
from wifix_scans.errors import EmptyFileError, FileError

MAX_BYTES = 2**30
MAX_LINES = 20_000_000
DUMP_BYTES = 2**20  # a dump shows what it is within this
TOO_BIG = f"holds more than the limit of {MAX_BYTES >> 20} MB; split it into several files"

log = logging.getLogger(__name__)


class Source(NamedTuple):
    name: str
    data: bytes  # a workbook, or else UTF-8 text

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @property
    def is_dump(self) -> bool:
        return not self.is_workbook and looks_like_dump(self.data[:DUMP_BYTES].decode(errors="replace"))


def load(path: str | Path) -> Source:
    """The content of a file, or of standard input for `-`. What kind it is goes by content, not by name."""
    name = "standard input" if str(path) == "-" else str(path)
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        data = _gunzip(name, data)
    if len(data) > MAX_BYTES:
        raise FileError(name, TOO_BIG)
    source = Source(name, data)
    if source.is_workbook:
        return source
    data = _utf8(name, data)
    if not data or data.isspace():
        raise EmptyFileError(name, "the file is empty")
    if (data.count(b"\n") or data.count(b"\r")) > MAX_LINES:
        raise FileError(name, f"has more than the limit of {MAX_LINES:,} lines; split it into several files")
    return Source(name, data)


def _gunzip(name: str, packed: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            while unpacked.tell() <= MAX_BYTES and (chunk := file.read1(2**20)):
                unpacked.write(chunk)
    except EOFError:
        log.warning("%s: the file is cut off; reading its whole lines", name)
        unpacked.truncate(unpacked.getvalue().rfind(b"\n") + 1)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise FileError(name, f"the gzip data is damaged: {error}") from None
    return unpacked.getvalue()


def _utf8(name: str, data: bytes) -> bytes:
    if b"\0" not in data[:2]:  # as UTF-16 without a byte-order mark has
        with suppress(UnicodeDecodeError):
            codecs.utf_8_decode(data, "strict", False)  # not final: a crash can cut a character in two
            return data.removeprefix(codecs.BOM_UTF8)
        if Source(name, data).is_dump:  # always UTF-8, but an SSID can be any bytes
            return data
    from charset_normalizer import from_bytes

    text = from_bytes(data).best()
    if text is None:
        raise FileError(name, "is not text; wifix reads recordings, CSV, TSV, xlsx (not xls) and dumps")
    return str(text).encode()
