"""The forms in which positions are kept in Redis."""

import msgspec

from wifix_scans.errors import WifixError
from wifix_scans.records import Position

HISTORY_VERSION = 1


class Sighting(Position, kw_only=True, gc=False):
    """A device's live position, and when its scan arrived, in Unix seconds."""

    seen: float


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A position in a history. The key names the device, and the run stands in front of the entry."""

    version: int
    arrived: int
    t: float | None
    x: float | None
    y: float | None
    floor: int | None
    accuracy: float | None
    reason: str | None
    zone: str | None
    lat: float | None
    lon: float | None


_RUN_END = b"\xff"  # in no UTF-8 text; commit.lua looks for it too
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(Entry).decode


def as_sighting(position_json: bytes, seen: float) -> bytes:
    return b'%b,"seen":%.6f}' % (position_json[:-1], seen)


def seen_of(sighting_json: bytes) -> float:
    return float(sighting_json.rpartition(b":")[2][:-1])


def as_member(p: Position, arrived: int) -> bytes:
    entry = Entry(
        HISTORY_VERSION, arrived, p.t, p.x, p.y, p.floor, p.accuracy, p.reason, p.zone, p.lat, p.lon
    )
    return (p.run or "").encode() + _RUN_END + _pack(entry)


def entry_of(member: bytes) -> Entry:
    try:
        entry = _unpack(member.partition(_RUN_END)[2])
    except msgspec.DecodeError:
        entry = None
    if entry is None or entry.version > HISTORY_VERSION:
        raise WifixError("the history in Redis is damaged, or was written by a newer wifix")
    return entry


def position_of(device: str, member: bytes) -> Position:
    e = entry_of(member)
    return Position(
        device=device,
        t=e.t,
        status="unknown" if e.x is None else "ok",
        x=e.x,
        y=e.y,
        floor=e.floor,
        accuracy=e.accuracy,
        reason=e.reason,
        zone=e.zone,
        lat=e.lat,
        lon=e.lon,
        run=member.partition(_RUN_END)[0].decode() or None,
    )
