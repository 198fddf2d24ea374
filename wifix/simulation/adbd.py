"""The phone's end of the ADB wire protocol: RSA authorisation, then one stream for each command."""

import base64
import secrets
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Protocol

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa, utils

VERSION = 0x01000000
PACKET = 4096  # the most that old phones send at once, wherever in a character that falls
TOKEN, SIGNATURE, PUBLIC_KEY = 1, 2, 3
_HEADER = struct.Struct("<4s4I4s")


class Device(Protocol):
    banner: str
    tls_only: bool
    trusted: list[rsa.RSAPublicKey]

    def ask_user(self) -> bool: ...

    def packets(self, command: str) -> Iterator[bytes]: ...


class Session:
    """One host's connection. `serve` returns when the host leaves, or raises `OSError`."""

    def __init__(self, connection: socket.socket, device: Device) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection, self._device = connection, device
        self._token = secrets.token_bytes(20)
        self._authorised = False
        self._streams: dict[int, Iterator[bytes]] = {}
        self._ids = count(1)

    def serve(self) -> None:
        with self._connection.makefile("rb") as incoming:
            while len(header := incoming.read(_HEADER.size)) == _HEADER.size:
                kind, first, second, length, _, magic = _HEADER.unpack(header)
                if magic != _inverse(kind) or length > 1 << 20:
                    return
                self._handle(kind, first, second, incoming.read(length))

    def _handle(self, kind: bytes, first: int, second: int, data: bytes) -> None:
        if kind == b"CNXN" and self._device.tls_only:
            self._send(b"STLS", VERSION, 0)
        elif kind == b"CNXN":
            self._send(b"AUTH", TOKEN, 0, self._token)
        elif kind == b"AUTH":
            self._authorise(first, data)
        elif not self._authorised:
            return
        elif kind == b"OPEN":
            self._open(first, data.rstrip(b"\0").decode(errors="replace"))
        elif kind == b"OKAY" and second in self._streams:  # each packet waits for the last one's receipt
            self._write(second, first)
        elif kind == b"CLSE":
            self._streams.pop(second, None)

    def _authorise(self, step: int, data: bytes) -> None:
        if step == PUBLIC_KEY:
            if not (key := _public_key(data)) or not self._device.ask_user():
                return  # an unanswered prompt is silence
            self._device.trusted.append(key)
        elif not any(self._verifies(key, data) for key in self._device.trusted):
            self._token = secrets.token_bytes(20)
            self._send(b"AUTH", TOKEN, 0, self._token)
            return
        self._authorised = True
        self._send(b"CNXN", VERSION, PACKET, self._device.banner.encode())

    def _verifies(self, key: rsa.RSAPublicKey, signature: bytes) -> bool:
        with suppress(InvalidSignature):
            key.verify(signature, self._token, padding.PKCS1v15(), utils.Prehashed(hashes.SHA1()))
            return True
        return False

    def _open(self, theirs: int, service: str) -> None:
        if not service.startswith("shell:"):
            self._send(b"CLSE", 0, theirs)
            return
        ours = next(self._ids)
        self._streams[ours] = self._device.packets(service.removeprefix("shell:"))
        self._send(b"OKAY", ours, theirs)
        self._write(ours, theirs)

    def _write(self, ours: int, theirs: int) -> None:
        if packet := next(self._streams[ours], None):
            self._send(b"WRTE", ours, theirs, packet)
        else:
            del self._streams[ours]
            self._send(b"CLSE", ours, theirs)

    def _send(self, kind: bytes, first: int, second: int, data: bytes = b"") -> None:
        self._connection.sendall(
            _HEADER.pack(kind, first, second, len(data), sum(data), _inverse(kind)) + data
        )


def _inverse(kind: bytes) -> bytes:
    return bytes(byte ^ 0xFF for byte in kind)


def _public_key(data: bytes) -> rsa.RSAPublicKey | None:
    """Android's form: base64 of the length, an inverse, the modulus, R² and the exponent; then a comment."""
    try:
        modulus, exponent = struct.unpack("<8x256s256xI", base64.b64decode(data.rstrip(b"\0").split(b" ")[0]))
        return rsa.RSAPublicNumbers(exponent, int.from_bytes(modulus, "little")).public_key()
    except (ValueError, struct.error):
        return None
