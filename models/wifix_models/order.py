"""Whether a scan carries a device's stream on, starts it afresh, or comes late."""

from enum import Enum

import msgspec

from wifix_scans.records import Scan

CLOCK_JUMP_S = 3600.0


class Turn(Enum):
    NEXT = "next"  # joins the window
    FRESH = "fresh"  # live, with an empty window
    LATE = "late"  # not after the newest scan, or repeated: placed alone, and changes no state


class Order(msgspec.Struct, array_like=True, gc=False):
    """The newest scan seen from a device."""

    run: str | None = None
    t: float | None = None

    def admit(self, scan: Scan) -> Turn:
        if scan.t is None:
            return Turn.LATE
        fresh = self.t is None or scan.run != self.run or abs(scan.t - self.t) > CLOCK_JUMP_S
        if not fresh and self.t is not None and scan.t <= self.t:
            return Turn.LATE
        self.run, self.t = scan.run, scan.t
        return Turn.FRESH if fresh else Turn.NEXT
