"""Scans that wait for the broker: on the disk, in order, and bounded."""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

log = logging.getLogger(__name__)

MAX_BYTES = 256_000_000
VERSION = 1

_decode = msgspec.msgpack.Decoder(Scan).decode


class Spool:
    """Each running collector locks one numbered file in `folder`, and takes over those that nobody holds."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._max_bytes, self._full, self._lock = max_bytes, False, threading.Lock()
        for number in count():
            self.path = folder / f"{number}.sqlite"
            if database := _open(self.path):
                self._database = database
                break
        for path in sorted(set(folder.glob("*.sqlite")) - {self.path}):
            if orphan := _open(path):
                with closing(orphan), orphan, self._transaction() as database:
                    rows = orphan.execute("SELECT device, scan FROM scans ORDER BY id")
                    database.executemany("INSERT INTO scans(device, scan) VALUES (?, ?)", rows)
                    orphan.execute("DELETE FROM scans")
        with self._transaction() as database:
            self.size, self._bytes = database.execute(
                "SELECT count(*), total(length(scan)) FROM scans"
            ).fetchone()

    def put(self, scan: Scan) -> None:
        """When the spool is full, the oldest scans make room."""
        data = msgspec.msgpack.encode(scan)
        with self._transaction() as database:
            database.execute("INSERT INTO scans(device, scan) VALUES (?, ?)", (scan.device, data))
            self.size, self._bytes = self.size + 1, self._bytes + len(data)
            while self._bytes > self._max_bytes:
                if not self._full:
                    log.warning(
                        "The spool is full (%g MB): the oldest scans are dropped.", self._max_bytes / 1e6
                    )
                self._full = True
                self._delete(database.execute("SELECT min(id) FROM scans").fetchone()[0])

    def devices(self) -> list[str]:
        with self._transaction() as database:
            return [device for (device,) in database.execute("SELECT DISTINCT device FROM scans")]

    def oldest(self, device: str, limit: int) -> list[tuple[int, Scan]]:
        with self._transaction() as database:
            rows = database.execute(
                "SELECT id, scan FROM scans WHERE device = ? ORDER BY id LIMIT ?", (device, limit)
            )
            return [(number, _decode(data)) for number, data in rows]

    def remove(self, numbers: Sequence[int]) -> None:
        with self._transaction():
            for number in numbers:
                self._delete(number)
            self._full &= self.size > 0

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _delete(self, number: int) -> None:
        for (length,) in self._database.execute(
            "SELECT length(scan) FROM scans WHERE id = ?", (number,)
        ).fetchall():
            self._database.execute("DELETE FROM scans WHERE id = ?", (number,))
            self.size, self._bytes = self.size - 1, self._bytes - length

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                yield self._database
        except sqlite3.Error as error:
            raise WifixError(f"cannot use the spool {self.path}: {error}") from None


def _open(path: Path) -> sqlite3.Connection | None:
    """None if another collector holds the file."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    database = sqlite3.connect(path, timeout=0, check_same_thread=False)
    try:
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise sqlite3.DatabaseError("a newer wifix wrote it")
        database.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA user_version = {VERSION};
            CREATE TABLE IF NOT EXISTS scans(id INTEGER PRIMARY KEY AUTOINCREMENT, device TEXT, scan BLOB);
            CREATE INDEX IF NOT EXISTS by_device ON scans(device);
        """)
    except sqlite3.Error as error:
        database.close()
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            return None
        raise WifixError(
            f"cannot open the spool {path}: {error}. Move it away to start an empty one"
        ) from None
    return database
