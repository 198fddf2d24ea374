"""Place a batch of scans: read the devices' states, step the engine once, and commit by compare-and-set."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil

import msgspec

from wifix_broker_worker.announcer import Announcement, Announcer
from wifix_broker_worker.connection import Command, script
from wifix_broker_worker.keys import Bucket
from wifix_broker_worker.metrics import Metrics
from wifix_broker_worker.settings import Settings
from wifix_broker_worker.store import Store
from wifix_broker_worker.stored import as_member, as_sighting
from wifix_models.engine import Engine, Step
from wifix_scans.records import Scan
from wifix_scans.wire import escape

SLACK = 1.05  # a history is trimmed once it is this much too long or too old, so that trimming is rare
ORPHANED_S = 10  # workers delete what has expired; Redis does so itself this much later

_COMMIT = script("commit")
_json = msgspec.json.Encoder().encode


class Change:
    """One device's part of a batch."""

    __slots__ = ("entries", "events", "name", "positions", "scans", "state", "unknown", "was")

    def __init__(self, name: str, scans: list[Scan]) -> None:
        self.name, self.scans = name, scans
        self.was = b""  # the latest position when the state was read. Any commit changes it.
        self.entries: list[bytes] = []
        self.positions: list[bytes] = []
        self.events: list[bytes] = []
        self.state = b""
        self.unknown = 0


class Placer:
    def __init__(self, store: Store, settings: Settings, metrics: Metrics, announcer: Announcer) -> None:
        self._redis, self._keys = store.redis, store.keys
        self._settings, self._metrics, self._announcer = settings, metrics, announcer

    def place(self, engine: Engine, scans: Sequence[Scan], clock: Callable[[], float]) -> None:
        """Return once every scan is in the history. After an error, call it again with the same scans."""
        streams: dict[str, list[Scan]] = defaultdict(list)
        for scan in (distinct := {(scan.device, scan.run, scan.t): scan for scan in scans}).values():
            streams[scan.device].append(scan)
        self._metrics.count("repeated", len(scans) - len(distinct))
        while streams:
            now = round(clock(), 6)
            changes = {device: Change(escape(device), stream) for device, stream in streams.items()}
            buckets: dict[Bucket, list[Change]] = defaultdict(list)
            for change in changes.values():
                buckets[self._keys.bucket(change.name)].append(change)
            states = self._read(buckets, now)
            step = engine.step(states, [scan for stream in streams.values() for scan in stream])
            _note(step, changes, int(now))
            refused = self._commit(buckets, now)
            self._report([change for change in changes.values() if change.name not in refused], now)
            streams = {}
            for device, change in changes.items() if refused else ():
                if (repeats := refused.get(change.name)) is not None:
                    self._metrics.count("repeated", len(repeats))
                    self._metrics.conflicts.inc(not repeats)
                    if left := [scan for number, scan in enumerate(change.scans) if number not in repeats]:
                        streams[device] = left

    def _read(self, buckets: dict[Bucket, list[Change]], now: float) -> dict[str, bytes | None]:
        commands: list[Command] = []
        for bucket, changes in buckets.items():
            names = [change.name for change in changes]
            # In this order: a commit between the two then shows as a changed position.
            commands += [("HMGET", bucket.latest, *names), ("HMGET", bucket.states, *names)]
        replies = self._redis.run([*commands, *self._announcer.mark(now)])[: len(commands)]
        states = {}
        for changes, latest, packed in zip(buckets.values(), replies[::2], replies[1::2], strict=True):
            for change, was, state in zip(changes, latest, packed, strict=True):
                change.was = was or b""
                states[change.scans[0].device] = state
        return states

    def _commit(self, buckets: dict[Bucket, list[Change]], now: float) -> dict[str, set[int]]:
        """The devices that were left as they were, each with those of its scans that are repeats."""
        settings = self._settings
        common = (
            int(now),
            ceil(1000 * (now + settings.silence)),
            ceil(max(settings.expiry, settings.silence) + ORPHANED_S),
            ceil(settings.retention),
            int(settings.history_size * SLACK),
            self._keys.channel("position"),
            self._keys.channel("event"),
        )
        commands: list[Command] = []
        for bucket, changes in buckets.items():
            histories = [bucket.history + change.name for change in changes]
            command = [*_COMMIT, 4 + len(histories), *bucket[:4], *histories, *common]
            for c in changes:
                latest = as_sighting(c.positions[-1], now) if c.positions else b""
                command += (
                    c.name,
                    c.was,
                    latest,
                    c.state,
                    len(c.scans),
                    len(c.events),
                    *c.entries,
                    *c.events,
                )
            commands.append(command)  # type: ignore[arg-type]
        replies = self._redis.run(commands)
        return {name.decode(): set(repeats) for reply in replies for name, *repeats in reply}

    def _report(self, stored: list[Change], now: float) -> None:
        live: list[Announcement] = [("positions", c.name, json) for c in stored for json in c.positions]
        events: list[Announcement] = [("events", c.name, json) for c in stored for json in c.events]
        unknown = sum(change.unknown for change in stored)
        self._metrics.count("ok", len(live) - unknown)
        self._metrics.count("unknown", unknown)
        self._metrics.count("late", sum(len(change.scans) for change in stored) - len(live))
        self._announcer.publish_in_turn(live + events, now, (c.was for c in stored if c.was and c.positions))


def _note(step: Step, changes: dict[str, Change], arrived: int) -> None:
    for position, live in zip(step.positions, step.live, strict=True):
        change, json = changes[position.device], b""
        if live:
            change.positions.append(json := _json(position))
            change.unknown += position.x is None
        change.entries += (as_member(position, arrived), json)
    for event in step.events:
        changes[event.device].events.append(_json(event))
    for device, state in step.states.items():
        changes[device].state = state
