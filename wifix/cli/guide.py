"""The dialogue of `wifix survey`: leads the surveyor along a route, or takes points as they are typed."""

import logging
import sys
import termios
from collections import deque
from typing import NamedTuple

from wifix.cli.output import printable
from wifix.cli.phone_options import status_line
from wifix_collector.fleet import Fleet
from wifix_collector.survey import Survey
from wifix_collector.visits import Place, Progress, checked
from wifix_scans.errors import WifixError

log = logging.getLogger(__name__)


class Stop(NamedTuple):
    place: Place
    name: str | None = None

    def __str__(self) -> str:
        return f"{printable(self.name)} {self.place}" if self.name else str(self.place)


def parse_place(text: str, floor: int) -> Place:
    # Commas or spaces, but not both: "1,5 2" may have a decimal comma.
    parts = text.split("," if "," in text else None)
    try:
        x, y, level = parts if len(parts) == 3 else [*parts, str(floor)]
        return checked(Place(float(x), float(y), int(level)))
    except ValueError:
        raise WifixError(f"{text!r} is not a point. Write X,Y or X,Y,FLOOR, such as 12.5,3") from None


class Guide:
    def __init__(self, survey: Survey, fleet: Fleet, route: list[Stop], floor: int) -> None:
        self._survey, self._fleet, self._floor = survey, fleet, floor
        self._ahead, self._behind = deque(route), list[Stop]()
        self._has_route = bool(route)

    def stand(self, scans: int, again: bool, at_once: bool) -> None:
        todo = [stop for stop in self._ahead if again or self._survey.missing(stop.place, scans)]
        if done := len(self._ahead) - len(todo):
            log.info(
                "%d of %d points have their %d scans; --redo replaces them.", done, len(self._ahead), scans
            )
        self._ahead = deque(todo)
        if self._has_route and not todo:
            return
        with self._fleet:
            self._wait_for_phones()
            while stop := self._ahead.popleft() if at_once else self._next_stop("stand still there"):
                if not again and not self._survey.missing(stop.place, scans):
                    log.info("%s has its %d scans; --redo replaces them.", stop, scans)
                    continue
                self._behind.append(stop)
                self._survey.stand(stop.place, scans, again)
                self._record(stop, scans)
                if at_once:
                    return

    def walk(self) -> None:
        with self._fleet:
            self._wait_for_phones()
            log.info(
                "Walk straight and at a steady pace between waypoints. Around a pause, mark the place twice."
            )
            while stop := self._next_stop("pass it"):
                self._behind.append(stop)
                self._survey.waypoint(stop.place)
                log.info("%s: %s", stop, _account(self._survey.progress()) or "no scans yet")

    def _wait_for_phones(self) -> None:
        log.info("Waiting for a fresh scan from each phone.")
        while not any(phone.scans for phone in self._fleet.settle()):
            self._fleet.wait(0.2)

    def _record(self, stop: Stop, scans: int) -> None:
        silent: list[str] = []
        with status_line() as show:
            while not (progress := self._survey.progress()).done:
                for device in set(progress.silent) - set(silent):
                    log.warning("Scans from %s have stopped. What is recorded is safe.", device)
                silent = progress.silent
                show(f"{stop}: {self._time_left(progress, scans)}\n{_bars(progress, scans)}")
                self._fleet.wait(0.2)
        log.info("%s is done: %s. %s", stop, _account(progress), self._time_left(progress, scans))

    def _time_left(self, progress: Progress, scans: int) -> str:
        if progress.seconds_left is None or progress.interval is None:
            return "waiting for scans"
        here = "" if progress.done else f"{_duration(progress.seconds_left)} left here. "
        later = progress.interval * scans * len(self._ahead)
        return here + (f"{len(self._ahead)} more to go, {_duration(later)} of scanning." if later else "")

    def _next_stop(self, action: str) -> Stop | None:
        """Where the surveyor has just arrived, or None at the end."""
        while self._ahead or not self._has_route:
            task = f"Go to {self._ahead[0]}" if self._ahead else "Type X,Y[,FLOOR]"
            keys = f"{'s skips, ' if self._ahead else ''}u undoes, q quits"
            line = _ask(f"{task} and press Enter as you {action} ({keys}): ")
            self._fleet.wait(0)
            match line:
                case "q":
                    break
                case "u":
                    self._undo()
                case "s" if self._ahead:
                    self._ahead.popleft()
                case "" if self._ahead:
                    return self._ahead.popleft()
                case text:
                    try:
                        place = parse_place(text, self._floor)
                    except WifixError as error:
                        log.warning("%s.", error)
                    else:
                        self._floor = place.floor
                        return Stop(place)
        return None

    def _undo(self) -> None:
        if not self._behind:
            log.warning("Nothing to undo. For an earlier visit, use --undo or --redo.")
            return
        stop = self._behind.pop()
        log.info("Took back %s and %d scans.", stop, self._survey.undo())
        if self._has_route:
            self._ahead.appendleft(stop)


def _ask(prompt: str) -> str:
    """The end of input quits."""
    if sys.stdin.isatty():  # a stray Enter during one point would record the next in the wrong place
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(prompt, end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
    return (sys.stdin.readline() or "q").strip().lower()


def _account(progress: Progress) -> str:
    return ", ".join(f"{count} scans from {device}" for device, count in progress.counts.items())


def _bars(progress: Progress, scans: int) -> str:
    return "\n".join(
        f"  {'█' * (20 * min(count, scans) // scans):░<20} {count}/{scans} {device}"
        for device, count in progress.counts.items()
    )


def _duration(seconds: float) -> str:
    return f"about {seconds:.0f} s" if seconds < 100 else f"about {seconds / 60:.0f} min"
