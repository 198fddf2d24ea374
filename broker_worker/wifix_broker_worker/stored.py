"""The forms in which positions are kept in Redis."""

from struct import Struct

import msgspec

from wifix_scans.errors import WifixError
from wifix_scans.records import Position

HISTORY_VERSION = 1


class Sighting(Position, kw_only=True, gc=False):
    """A device's live position, and when its scan arrived, in Unix seconds."""

    seen: float


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A position in a history. The key names the device; see `as_member` for the rest."""

    version: int
    x: float | None
    y: float | None
    floor: int | None
    accuracy: float | None
    reason: str | None
    zone: str | None
    lat: float | None
    lon: float | None


_TIME = Struct(">d")  # times that are not negative sort as their bytes do
_RUN_END = b"\xff"  # in no UTF-8 text; commit.lua looks for it too
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(Entry).decode


def as_sighting(position_json: bytes, seen: float) -> bytes:
    return b'%b,"seen":%.6f}' % (position_json[:-1], seen)


def seen_of(sighting_json: bytes) -> float:
    return float(sighting_json.rpartition(b":")[2][:-1])


def as_member(p: Position, arrived: int) -> bytes:
    """`t`, run, entry and arrival. With a scan's identity in front, Redis finds a repeat at once."""
    entry = Entry(HISTORY_VERSION, p.x, p.y, p.floor, p.accuracy, p.reason, p.zone, p.lat, p.lon)
    return _TIME.pack(p.t or 0) + (p.run or "").encode() + _RUN_END + _pack(entry) + arrived.to_bytes(5)


def span(since: float | None, until: float | None) -> tuple[bytes, bytes]:
    """The bounds, for BYLEX, of the members with `since <= t <= until`."""
    first = b"[" + _TIME.pack(since) if since and since > 0 else b"-"
    if until is None or until < 0:
        return first, b"+" if until is None else b"-"
    return first, b"(" + _TIME.pack(until or 0) + 2 * _RUN_END


def arrival_of(member: bytes) -> int:
    return int.from_bytes(member[-5:])


def _entry_of(member: bytes) -> Entry:
    try:
        entry = _unpack(member[_TIME.size : -5].partition(_RUN_END)[2])
    except msgspec.DecodeError:
        entry = None
    if entry is None or entry.version > HISTORY_VERSION:
        raise WifixError("the history in Redis is damaged, or was written by a newer wifix")
    return entry


def position_of(device: str, member: bytes) -> Position:
    e = _entry_of(member)
    return Position(
        device=device,
        t=_TIME.unpack_from(member)[0],
        status="unknown" if e.x is None else "ok",
        x=e.x,
        y=e.y,
        floor=e.floor,
        accuracy=e.accuracy,
        reason=e.reason,
        zone=e.zone,
        lat=e.lat,
        lon=e.lon,
        run=member[_TIME.size :].partition(_RUN_END)[0].decode() or None,
    )
