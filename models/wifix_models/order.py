"""Whether a scan carries a device's stream on, starts it afresh, or comes late.

A stream is a series of stretches: scans of one run with no jump in `t`. The last few are remembered, so that
a straggler from an earlier one, which another worker held up, does not take the live position back.
"""

from enum import Enum

import msgspec

from wifix_scans.records import Scan

CLOCK_JUMP_S = 300.0  # far longer than any window
LONGEST_DELAY_S = 1800.0  # without a run to tell them apart, an older scan means that the clock was set back
STILL_RUNNING_S = 60.0  # an earlier run that gets this much further has not ended: it is live again
STRETCHES_KEPT = 4


class Turn(Enum):
    NEXT = "next"  # joins the window
    FRESH = "fresh"  # live, with an empty window
    LATE = "late"  # not after the newest scan, or repeated: placed alone, and changes no state


class Order(msgspec.Struct, array_like=True, gc=False):
    """The stretch that a device is in, from `first` to its newest scan `t`, and the ones before."""

    run: str | None = None
    t: float | None = None
    first: float = 0.0
    earlier: tuple[tuple[str | None, float, float], ...] = ()  # run, first and last; newest first

    def admit(self, scan: Scan) -> Turn:
        if scan.t is None:
            return Turn.LATE
        if self.t is not None:
            if scan.run == self.run and self.t < scan.t <= self.t + CLOCK_JUMP_S:
                self.t = scan.t
                return Turn.NEXT
            stretches = ((self.run, self.first, self.t), *self.earlier)
            if any(self._is_over(scan.t, *stretch) for stretch in stretches if stretch[0] == scan.run):
                return Turn.LATE
            self.earlier = stretches[:STRETCHES_KEPT]
        self.run, self.first, self.t = scan.run, scan.t, scan.t
        return Turn.FRESH

    def rested(self) -> "Order":
        """For a device that has long had no live scan. No straggler is that slow, so a far older scan now
        means that the clock was set back."""
        earlier = tuple((run, last if run == self.run else first, last) for run, first, last in self.earlier)
        return Order(self.run, self.t, self.t or 0.0, earlier)

    def _is_over(self, t: float, run: str | None, first: float, last: float) -> bool:
        """Whether a scan at `t` belongs to a part of this stretch that the device has left behind."""
        start = first - CLOCK_JUMP_S if run else max(first - CLOCK_JUMP_S, last - LONGEST_DELAY_S)
        return start <= t <= last + (0 if run == self.run else STILL_RUNNING_S)
