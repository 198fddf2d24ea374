"""Files that other programs may replace while the server runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")


class Cached(Generic[T]):
    """A file's contents, loaded again only when it has changed."""

    def __init__(self, path: Path, load: Callable[[Path], T]) -> None:
        self.path, self._load = path, load
        self._kept: tuple[object, T | None] = (None, None)

    def get(self) -> T | None:
        """None while there is no such file."""
        if (version := version_of(self.path)) != self._kept[0]:
            self._kept = (version, self._load(self.path) if version else None)
        return self._kept[1]


def version_of(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
