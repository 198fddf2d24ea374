"""The private folder of `wifix up`: its data, and how other commands find it while it runs."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import platformdirs

from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError


class Running(msgspec.Struct):
    """What a running `wifix up` tells other commands."""

    mqtt: str
    redis: str
    site: str
    prefix: str
    model: str
    layout: str

    def variables(self) -> dict[str, str]:
        return {f"WIFIX_{name.upper()}": getattr(self, name) for name in ("mqtt", "redis", "site", "prefix")}


def folder() -> Path:
    return Path(os.environ.get("WIFIX_HOME") or platformdirs.user_data_path("wifix")).expanduser().absolute()


def running() -> Running | None:
    """The running `wifix up`, if any. Its lock, not its file, is the proof: a killed one leaves the file."""
    try:
        with (folder() / "running.json").open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return msgspec.json.decode(file.read(), type=Running)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        pass
    return None


def paths() -> tuple[Path, Path]:
    """The model and the site description of the running `wifix up`, or those it takes when given none."""
    if up := running():
        return Path(up.model), Path(up.layout)
    return folder() / "model.wifix", folder() / "site.json"


@contextmanager
def claimed() -> Iterator[Path]:
    """The folder of the servers' files, for one `wifix up` at a time."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    servers = folder() / "servers"
    servers.mkdir(mode=0o700, exist_ok=True)
    with (servers / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise WifixError(
                f"`wifix up` is already running with {folder()}. Stop it, or set WIFIX_HOME to another folder"
            ) from None
        yield servers


@contextmanager
def announced(up: Running) -> Iterator[None]:
    draft, final = folder() / "servers" / "running.json", folder() / "running.json"
    write_atomically(draft, msgspec.json.encode(up))
    draft.chmod(0o600)
    with draft.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        draft.replace(final)
        try:
            yield
        finally:
            final.unlink(missing_ok=True)
