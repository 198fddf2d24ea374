"""A recording that grows scan by scan and survives a crash at any moment."""

import mmap
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

_OPENING = b'{"device":'  # of every line that we write

_decode = msgspec.json.Decoder(Scan).decode
_encode = msgspec.json.Encoder().encode_lines


class Recorder:
    """Adds to `path` and never overwrites it. The file is made, for its owner only, with the first scan."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.suffix.lower() in (".gz", ".csv", ".tsv", ".xlsx"):
            raise WifixError(f"{path}: scans are recorded as plain JSON Lines, so name the file .jsonl")
        if path.exists() and not path.is_file():
            raise WifixError(f"{path} is not a regular file")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise WifixError(f"{path}: cannot write there; check that the folder exists and is yours")
        if path.exists() and path.stat().st_size:
            self._mend()

    def append(self, scans: Sequence[Scan]) -> None:
        """Returns once the scans are on the disk."""
        self._append(_encode(scans))

    def scans(self) -> list[Scan]:
        return [self._scan(line, number) for number, line in self._lines()]

    def remove(self, unwanted: Callable[[Scan], bool], into: "Recorder | None" = None) -> list[Scan]:
        """Take scans out of the file. They reach `into` first, so that a crash cannot lose them."""
        kept, taken = list[bytes](), list[bytes]()
        for number, line in self._lines():
            (taken if unwanted(self._scan(line, number)) else kept).append(line + b"\n")
        if taken:
            if into:
                into._append(b"".join(taken))
            write_atomically(self.path, b"".join(kept))
        return [_decode(line) for line in taken]

    def _append(self, data: bytes) -> None:
        with open(self.path, "ab", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            end = file.tell()
            try:
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError as error:
                file.truncate(end)  # on a full disk, leave no half line for the next scan to join
                raise WifixError(f"cannot write to {self.path}: {error.strerror}") from None

    def _lines(self) -> list[tuple[int, bytes]]:
        lines = self.path.read_bytes().split(b"\n") if self.path.exists() else []
        return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]

    def _scan(self, line: bytes, number: int) -> Scan:
        try:
            return _decode(line.removeprefix(b"\xef\xbb\xbf"))
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise WifixError(
                f"{self.path}, line {number}: not a scan ({error}). Record to another file"
            ) from None

    def _mend(self) -> None:
        """Refuse a file that is not a recording, and drop a last line that a crash cut short."""
        with self.path.open("r+b") as file:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                first, whole = data.readline(), data.rfind(b"\n", 0) + 1
                rest = data[whole:]
            if first.strip() and (whole or not _OPENING.startswith(first[: len(_OPENING)])):
                self._scan(first, 1)
            if rest:
                try:
                    self._scan(rest, 0)
                except WifixError:
                    file.truncate(whole)
                else:
                    self._append(b"\n")
