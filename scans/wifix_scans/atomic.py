"""Replace a file so that readers see the old one or the new one, never a part."""

import os
import secrets
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """A file that is there keeps its permissions, and a link stays a link. A new file gets `mode`."""
    if path.exists() and not path.is_file():  # such as /dev/null or a pipe, which must not be replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".wifix-{secrets.token_hex(8)}")
    kept = target.stat().st_mode & 0o777 if target.exists() else None
    try:
        draft.touch(mode if kept is None else 0o600, exist_ok=False)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if kept is not None:
            draft.chmod(kept)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
