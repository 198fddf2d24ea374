"""Every supported file, as scans."""

import gzip
from pathlib import Path

import msgspec

from wifix_scans.records import Scan


def read(path: Path) -> list[Scan]:
    data = path.read_bytes()
    return msgspec.json.Decoder(Scan).decode_lines(gzip.decompress(data) if path.suffix == ".gz" else data)
