"""This computer's secrets: the key that phones authorise, and the one that hides their serial numbers."""

import base64
import hashlib
import os
import secrets
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from adb_shell.auth.keygen import encode_pubkey, get_user_info, keygen
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa, utils

from wifix_scans.errors import WifixError

_making = threading.Lock()


class Signer:
    """adb's own key, so a phone that trusts adb trusts wifix. adb-shell's signers need a `.pub` file too."""

    def __init__(self, path: Path) -> None:
        _make_once(path, lambda draft: keygen(str(draft)))
        try:
            key = serialization.load_pem_private_key(
                path.read_bytes(), None, unsafe_skip_rsa_key_validation=True
            )
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, rsa.RSAPrivateKey):
            raise WifixError(f"{path} is not an adb key. Move it away, and a new one is made")
        self._key, self._path = key, path

    def Sign(self, token: bytes) -> bytes:
        return self._key.sign(token, padding.PKCS1v15(), utils.Prehashed(hashes.SHA1()))

    def GetPublicKey(self) -> bytes:
        return base64.b64encode(encode_pubkey(str(self._path))) + str(get_user_info()).encode()


def pseudonym(serial: str, folder: Path) -> str:
    """The same for a phone on every run, and of no use for finding its serial number."""
    secret = folder / "naming-secret"
    _make_once(secret, lambda draft: draft.write_bytes(secrets.token_bytes(32)))
    return hashlib.blake2s(serial.encode(), key=secret.read_bytes()[:32], digest_size=4).hexdigest()


def _make_once(path: Path, write: Callable[[Path], object]) -> None:
    """The file appears whole and private, and never in place of one that another process made meanwhile."""
    with _making:
        if path.exists():
            return
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder, suppress(FileExistsError):
            draft = Path(folder, path.name)
            write(draft)
            draft.chmod(0o600)
            os.link(draft, path)
