"""A recording as a live stream."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from msgspec.structs import replace

from wifix_collector.pacing import Pacer
from wifix_collector.publisher import Outcome, Publisher
from wifix_scans.errors import WifixError
from wifix_scans.mqtt import redact
from wifix_scans.records import Scan
from wifix_scans.wire import Topics

LONG_PAUSE_S = 60.0  # a longer silence of all devices is cut to
SHORT_PAUSE_S = 1.0
BROKER_PATIENCE_S = 120.0
WORKER_START_S = 10.0


def with_new_runs(scans: Sequence[Scan]) -> list[Scan]:
    """The scans as they are sent, in runs that no worker has seen.

    A worker takes a `t` that does not advance for a redelivery, so such a scan starts another run.
    """
    stem, last, sent = secrets.token_urlsafe(6), dict[str, tuple[Scan, int]](), []
    for scan in scans:
        before, run = last.get(scan.device, (None, 0))
        if before and (before.run != scan.run or before.t is None or scan.t is None or scan.t <= before.t):
            run += 1
        last[scan.device] = scan, run
        sent.append(replace(scan, run=f"{stem}{run}", ssid=None))
    return sent


def schedule(scans: Sequence[Scan]) -> list[tuple[float, Scan]]:
    """Each scan with its second from the start. Devices play side by side, each in the file's order."""
    start = min((scan.t for scan in scans if scan.t is not None), default=0.0)
    clocks, timed = dict[str, tuple[float, float]](), []
    for scan in scans:
        at, t = clocks.get(scan.device, (start, start))
        if scan.t is not None:
            # A clock that steps back must not reorder its device's scans.
            at, t = at + max(scan.t - t, 0), scan.t
            clocks[scan.device] = at, t
        timed.append((at, scan))
    elapsed, previous, plan = 0.0, start, []
    for at, scan in sorted(timed, key=lambda pair: pair[0]):
        elapsed += at - previous if at - previous <= LONG_PAUSE_S else SHORT_PAUSE_S
        previous = at
        plan.append((elapsed, scan))
    return plan


def replay(
    scans: Sequence[Scan],
    url: str,
    topics: Topics,
    speed: float = 1,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> None:
    """Publish at `speed` times real time, or flat out at 0. Returns once the workers have caught up."""
    scans = with_new_runs(scans)
    plan = [(at / speed, scan) for at, scan in schedule(scans)] if speed else [(0.0, scan) for scan in scans]
    outcomes: list[Outcome] = []
    with Publisher(url, topics) as publisher, closing(Pacer(url, topics)) as pacer:
        start = time.monotonic()
        for index, (at, scan) in enumerate(plan):
            if (early := start + at - time.monotonic()) > 0:
                time.sleep(early)
            if scan.t is None:
                scan.t = time.time()  # or the worker could not tell a redelivery of it
            pacer.admit(scan)
            if index == 0:
                outcomes.append(_send_first(publisher, scan))
                start = time.monotonic()
            else:
                _check(publisher, publisher.publish(scan, outcomes.append, BROKER_PATIENCE_S))
            progress("Replaying", (index + 1) / len(plan))
        _check(publisher, publisher.flush(BROKER_PATIENCE_S))
        pacer.finish()
    if refused := outcomes.count(Outcome.REFUSED):
        raise WifixError(
            f"the broker refused {refused} of {len(plan)} scans; this login may not publish for them"
        )


def _send_first(publisher: Publisher, scan: Scan) -> Outcome:
    """A worker started a moment ago has yet to subscribe, and until it has the broker drops scans."""
    outcomes: list[Outcome] = []
    deadline = time.monotonic() + WORKER_START_S
    while True:
        publisher.publish(scan, outcomes.append)
        _check(publisher, publisher.flush(BROKER_PATIENCE_S))
        if outcomes[-1] is not Outcome.UNHEARD:
            return outcomes[-1]
        if time.monotonic() > deadline:
            raise WifixError(
                f"nothing listens to {publisher.topics.of('scans')} at {redact(publisher.url)}, "
                "so the scans would be lost. Start `wifix up` or `wifix worker` first, for this site"
            )
        time.sleep(0.1)


def _check(publisher: Publisher, in_time: bool) -> None:
    if not in_time:
        raise WifixError(
            f"gave up part of the way through: {publisher.problem or 'the broker does not answer'}"
        )
