"""A scan as an MQTT message, and the names of topics."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, unquote

import msgpack
import msgspec

from wifix_scans.errors import BadScanError, WifixError
from wifix_scans.records import MAX_NAME, Scan

MAX_MESSAGE_BYTES = 256 * 1024

_from_json = msgspec.json.Decoder(Scan).decode
_from_msgpack = msgspec.msgpack.Decoder(Scan).decode


@lru_cache(maxsize=1 << 14)
def escape(name: str) -> str:
    """Percent-encode all but letters, digits, `.`, `_` and `-`, to make one level of a topic or key."""
    return quote(name, safe="", errors="surrogateescape").replace("~", "%7E")


def check_names(site: str, prefix: str) -> None:
    """The prefix goes into topics and keys as it is, so it must hold no wildcard of MQTT or Redis."""
    if not 0 < len(site) <= MAX_NAME:
        raise WifixError(f"a site's name must have 1 to {MAX_NAME} characters")
    if not re.fullmatch(rf"[\w./:-]{{1,{MAX_NAME}}}", prefix, re.ASCII):
        raise WifixError(f"the prefix {prefix!r} must be 1 to {MAX_NAME} letters, digits or . _ - / :")


@dataclass(frozen=True)
class Topics:
    """The MQTT topics of one site."""

    site: str = "default"
    prefix: str = "wifix"

    def __post_init__(self) -> None:
        check_names(self.site, self.prefix)

    def of(self, kind: str, device: str | None = None) -> str:
        """The topic for a device's `scans`, `positions` or `events`; with no device, the filter for all."""
        return f"{self.prefix}/{escape(self.site)}/{kind}/{'+' if device is None else escape(device)}"


def encode(scan: Scan) -> bytes:
    payload: bytes = msgpack.packb(msgspec.to_builtins(scan))
    return payload


def decode(topic: str, payload: bytes) -> Scan:
    """The scan in a msgpack or JSON message. Its device is the topic's, whatever the payload claims."""
    if len(payload) > MAX_MESSAGE_BYTES:
        raise BadScanError(f"the message has {len(payload)} bytes; the limit is {MAX_MESSAGE_BYTES}")
    try:
        # No JSON text starts with a byte that opens a msgpack map.
        scan = _from_msgpack(payload) if payload[:1] >= b"\x80" else _from_json(payload)
        scan.device = unquote(topic.rpartition("/")[2], errors="strict")
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadScanError(str(error)) from None
    if not 0 < len(scan.device) <= MAX_NAME:
        raise BadScanError(f"a device name must have 1 to {MAX_NAME} characters")
    return scan
