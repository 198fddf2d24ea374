"""What is remembered of a device between scans, and its packed form."""

import msgspec

from wifix_models.order import Order
from wifix_models.tracking import Track
from wifix_models.windows import Window
from wifix_models.zones import ZoneMemory


class State(msgspec.Struct, array_like=True, gc=False):
    order: Order = msgspec.field(default_factory=Order)
    zone: ZoneMemory = msgspec.field(default_factory=ZoneMemory)
    model: str = ""  # the window's radios are numbered as in this model
    window: Window = []
    track: Track | None = None


pack = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(State).decode


def unpack(packed: bytes | None) -> State:
    """A state that cannot be read, such as another release's, starts afresh."""
    try:
        return _decode(packed) if packed else State()
    except msgspec.DecodeError:
        return State()


def rest(packed: bytes) -> bytes:
    """The state of a device that fell silent: only the order of its scans is kept."""
    return pack(State(unpack(packed).order.rested()))
