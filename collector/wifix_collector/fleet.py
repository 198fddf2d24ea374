"""Every attached phone, each read by a thread of its own, so that one that hangs holds up no other."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Self

from msgspec.structs import replace

from wifix_collector.clock import RunClock
from wifix_collector.discovery import Discovery
from wifix_collector.link import Link
from wifix_collector.names import Names
from wifix_collector.options import PhoneOptions
from wifix_collector.problems import PhoneError, Problem
from wifix_collector.readings import without_nomap
from wifix_collector.scanner import Scanner, Seen
from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

log = logging.getLogger(__name__)

_LASTING = (Problem.UNREADABLE, Problem.TWIN, Problem.TLS_ONLY, Problem.WIFI_OFF)


@dataclass
class Phone:
    """How one phone is doing."""

    address: str
    name: str = ""
    about: str = ""
    scans: int = 0
    last: Scan | None = None
    problem: PhoneError | None = None

    def __str__(self) -> str:
        return self.name or _plain(self.address)


class Fleet:
    """Calls `deliver` with each fresh scan, one call at a time, from entering the block until leaving it."""

    def __init__(self, options: PhoneOptions, deliver: Callable[[Scan], object]) -> None:
        self.phones: dict[str, Phone] = {}
        self.problem: PhoneError | None = None  # why a phone is missing
        self._options, self._deliver = options, deliver
        self._discovery = Discovery(options)
        self._clock = RunClock()
        self._seen: defaultdict[str, Seen] = defaultdict(Seen)
        self._names = Names(options)
        self._threads: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._failure: Exception | None = None

    def __enter__(self) -> Self:
        links = self._find()
        if "" in self._options.names and len(links) > 1:
            found = ", ".join(_plain(link.address) for link in links)
            raise WifixError(
                f"several phones are attached ({found}), so say which is meant: --name PHONE=NAME"
            )
        self._attend(links)
        self.spawn(self._watch)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopping.set()
        deadline = time.monotonic() + 1  # time to release USB, but a hung phone is not waited for
        for thread in list(self._threads.values()):
            thread.join(max(0, deadline - time.monotonic()))

    def wait(self, seconds: float | None = None) -> None:
        """Sleep, but raise at once any error that has stopped the fleet, such as a full disk."""
        self._stopping.wait(seconds)
        if self._failure:
            raise self._failure

    def settle(self) -> list[Phone]:
        """Wait until each phone has given a scan, or a problem other than a prompt that is still open."""
        deadline = time.monotonic() + self._options.patience + self._options.timeout
        while time.monotonic() < deadline and any(
            not phone.last and (not phone.problem or phone.problem.problem is Problem.UNAUTHORISED)
            for phone in list(self.phones.values())
        ):
            self.wait(0.1)
        return list(self.phones.values())

    def spawn(self, job: Callable[[], None]) -> threading.Thread:
        """A thread whose failure stops the fleet."""

        def guarded() -> None:
            try:
                job()
            except Exception as error:
                self._failure = self._failure or error
                self._stopping.set()

        thread = threading.Thread(target=guarded, name="phones", daemon=True)
        thread.start()
        return thread

    def _watch(self) -> None:
        while not self._stopping.wait(self._options.interval):
            self._attend(self._find())

    def _find(self) -> list[Link]:
        links, problem = self._discovery.links()
        if any(thread.is_alive() for thread in self._threads.values()) and not self._options.phones:
            problem = None  # a server that started later does not list the phones that we hold
        if problem and str(problem) != str(self.problem):
            log.warning("%s", problem)
        self.problem = problem
        return links

    def _attend(self, links: list[Link]) -> None:
        for link in links:
            if link.address not in self._threads or not self._threads[link.address].is_alive():
                phone = self.phones.setdefault(link.address, Phone(link.address))
                self._threads[link.address] = self.spawn(partial(self._session, link, phone))

    def _session(self, link: Link, phone: Phone) -> None:
        try:
            with closing(link):
                link.open(lambda: self._report(phone, PhoneError(Problem.UNAUTHORISED)))
                self._read(link, phone)
        except PhoneError as error:
            self._report(phone, error)
            if error.problem in _LASTING:
                self._stopping.wait(5 * self._options.interval)

    def _read(self, link: Link, phone: Phone) -> None:
        serial, model, android, api_level = (
            _plain(link.shell(f"getprop ro.{name}").strip())
            for name in ("serialno", "product.model", "build.version.release", "build.version.sdk")
        )
        with self._names.claim(serial, link.address, model) as name:
            phone.name = name
            phone.about = f"{model}, Android {android}, by {link.route} at {_plain(link.address)}"
            if not phone.problem or phone.problem.problem not in _LASTING:
                phone.problem = None
                log.info("%s: connected (%s).", phone, phone.about)
            level = int(api_level) if api_level.isdecimal() else 0
            scanner = Scanner(link, level, self._seen[name], self._options.patience)
            while True:
                if scan := scanner.poll():
                    self._pass_on(phone, without_nomap(scan))
                if scan or scanner.problem:
                    self._report(phone, scanner.problem)
                scanner.ask()
                if self._stopping.wait(self._options.interval):
                    return

    def _pass_on(self, phone: Phone, scan: Scan) -> None:
        with self._lock:
            if scan.bssid and not self._stopping.is_set():
                run, t = self._clock.stamp()
                self._deliver(replace(scan, device=phone.name, t=t, run=run))
                phone.scans, phone.last = phone.scans + 1, scan

    def _report(self, phone: Phone, problem: PhoneError | None) -> None:
        if self._stopping.is_set():
            return
        if problem and str(problem) != str(phone.problem):
            log.warning("%s: %s", phone, problem)
        elif phone.problem and not problem:
            log.info("%s: scans are coming again.", phone)
        phone.problem = problem


def _plain(text: str) -> str:
    """What a phone says of itself, made safe for a terminal."""
    return "".join(filter(str.isprintable, text[:80]))
