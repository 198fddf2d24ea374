"""Zones."""

from collections.abc import Sequence

import msgspec

from wifix_scans.records import Position, ZoneEvent


class ZoneMemory(msgspec.Struct, array_like=True, gc=False):
    """What a device's state keeps between scans."""

    zone: str | None = None


class Zones:
    def update(self, positions: Sequence[Position], memories: Sequence[ZoneMemory | None]) -> list[ZoneEvent]:
        """Set `zone`, `lat` and `lon` on the positions, in order, and change the memories in place.

        A device's positions share one memory. A position that is not live has None, and makes no event.
        """
        return []
