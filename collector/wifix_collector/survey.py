"""Labels scans with the place where the surveyor stands or walks. It knows neither adb nor the terminal."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from wifix_collector.clock import new_run
from wifix_collector.readings import freshest, without_nomap
from wifix_collector.recorder import Recorder
from wifix_collector.visits import SILENT_S, Pace, Place, Progress, Stand, Walk, checked
from wifix_scans.dumps import is_new
from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

SCANS_PER_POINT = 10


class Survey:
    """A survey file and the visit in progress. Each visit is one `run`. Any thread may call any method.

    A scan is on the disk as soon as its place is known. Undone visits wait in a second file, `NAME.undone`.
    """

    def __init__(self, path: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._file = Recorder(path)
        self._undone = Recorder(path.with_name(path.name + ".undone"))
        self._clock = clock
        self._lock = threading.RLock()
        self._visit: Stand | Walk | None = None
        self._paces: dict[str, Pace] = {}
        self._counts: defaultdict[Place, Counter[str]] = defaultdict(Counter)
        self._count(self._file.scans(), 1)

    def stand(self, place: Place, scans: int = SCANS_PER_POINT, again: bool = False) -> None:
        """Record here until each device has `scans`. Earlier ones count, unless `again` replaces them."""
        place = checked(place)
        with self._lock:
            before = Counter[str]() if again else self._counts[place].copy()
            self._visit = Stand(new_run(), self._clock(), before, place, scans, again)

    def waypoint(self, place: Place) -> None:
        """The surveyor is here now. The first waypoint starts a walk; each later one saves a leg."""
        place = checked(place)
        with self._lock:
            if not isinstance(self._visit, Walk):
                self._visit = Walk(new_run(), self._clock(), Counter())
            self._save(self._visit, self._visit.reach(place, self._clock()))

    def add(self, scan: Scan) -> bool:
        """Offer each scan as it arrives, between visits too. True if a visit took it."""
        scan = without_nomap(scan)
        with self._lock:
            now, visit, pace = self._clock(), self._visit, self._paces.get(scan.device)
            if not scan.bssid or (pace and not is_new(scan, pace.scan)):
                return False
            pace = self._paces[scan.device] = pace.next(scan, now) if pace else Pace(scan, now)
            if visit is None or pace.is_late() or now - freshest(scan) < visit.start:  # heard on the way here
                return False
            scan = replace(scan, run=visit.run, t=time.time() if scan.t is None else scan.t)
            if isinstance(visit, Walk):
                visit.waiting.append((now, scan))
                return True
            if self.progress().done or visit.counts[scan.device] >= visit.target:
                return False
            if visit.replaces:
                self._count(self._file.remove(lambda old: Place.of(old) == visit.place, self._undone), -1)
                visit.replaces = False
            self._save(visit, [visit.place.label(scan)])
            return True

    def stop(self) -> int:
        """End the visit. Gives the number of scans after a walk's last waypoint, which have no place."""
        with self._lock:
            visit, self._visit = self._visit, None
            return len(visit.waiting) if isinstance(visit, Walk) else 0

    def undo(self) -> int:
        """Take back a walk's last waypoint, or else the last visit in the file. Gives the number of scans."""
        with self._lock:
            visit = self._visit
            if isinstance(visit, Walk) and len(visit.marks) > 1:
                leg = {(scan.device, scan.t) for scan in visit.step_back()}
                taken = self._file.remove(lambda scan: scan.run == visit.run and (scan.device, scan.t) in leg)
                visit.counts.subtract(scan.device for scan in taken)
                visit.saved -= len(taken)
                return self._count(taken, -1)
            self._visit = None
            if visit and not visit.saved:
                return 0  # the mistake was to start it
            return self._count(_move_last_visit(self._file, self._undone), -1)

    def redo(self) -> int:
        """Put back the visit that was last undone or replaced. Gives the number of scans."""
        with self._lock:
            self._visit = None
            return self._count(_move_last_visit(self._undone, self._file), 1)

    def places(self) -> dict[Place, int]:
        """The number of scans at each place in the file."""
        with self._lock:
            return {place: total for place, counts in self._counts.items() if (total := counts.total())}

    def missing(self, place: Place, scans: int) -> int:
        """How many more scans the best-recorded device needs here."""
        with self._lock:
            return max(0, scans - max(self._counts[place].values(), default=0))

    def progress(self) -> Progress:
        with self._lock:
            now, visit = self._clock(), self._visit
            heard = {name: pace for name, pace in self._paces.items() if not pace.is_silent(now)}
            quiet = visit is not None and not heard and now - visit.start > SILENT_S
            interval = max((pace.interval for pace in heard.values() if pace.interval), default=None)
            state = Progress(silent=sorted(self._paces.keys() - heard), stalled=quiet, interval=interval)
            return visit.describe(state, heard) if visit else state

    def _save(self, visit: Stand | Walk, scans: list[Scan]) -> None:
        if scans:
            self._file.append(scans)
            visit.counts.update(scan.device for scan in scans)
            visit.saved += self._count(scans, 1)

    def _count(self, scans: list[Scan], sign: int) -> int:
        for scan in scans:
            if place := Place.of(scan):
                self._counts[place][scan.device] += sign
        return len(scans)


def _move_last_visit(source: Recorder, target: Recorder) -> list[Scan]:
    scans = source.scans()
    if not scans:
        return []
    if (run := scans[-1].run) is None:
        raise WifixError(
            f"the last scans in {source.path} were not recorded by a wifix survey; they stay there"
        )
    return source.remove(lambda scan: scan.run == run, target)
