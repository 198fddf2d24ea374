"""Housekeeping: silent devices leave their zones, idle ones expire, and histories are trimmed.

Every worker sweeps. The compare-and-set lets only one of them send each exit.
"""

from bisect import bisect_left
from math import ceil

import msgspec

from wifix_broker_worker.announcer import Announcement, Announcer
from wifix_broker_worker.connection import Command, script
from wifix_broker_worker.keys import Bucket
from wifix_broker_worker.placer import SLACK
from wifix_broker_worker.settings import Settings
from wifix_broker_worker.store import Store
from wifix_broker_worker.stored import Sighting, arrival_of
from wifix_models.state import rest
from wifix_scans.records import ZoneEvent

DEVICES_AT_ONCE = 64  # so that scans never wait long
ENTRIES_AT_ONCE = 5000

_RETIRE, _TRIM = script("retire"), script("trim")
_sighting = msgspec.json.Decoder(Sighting).decode


class Sweeper:
    def __init__(self, store: Store, settings: Settings, announcer: Announcer) -> None:
        self._redis, self._keys = store.redis, store.keys
        self._settings, self._announcer = settings, announcer

    def sweep(self, now: float, served: int) -> bool:
        """Do some of what is due, and say whether there may be more.

        Each of the scans just `served` may be a new device, which falls due twice: keep up with that.
        """
        each = (DEVICES_AT_ONCE + 2 * served) // len(self._keys.buckets)
        silent = self._due("due", 1000 * now, each)
        overgrown = self._due("oldest", now - self._settings.retention * SLACK - 1, each)
        self._retire(silent, now)
        trimmed = self._trim(overgrown, now)
        return max(len(silent), len(overgrown)) >= each or trimmed < len(overgrown)

    def _due(self, index: str, before: float, each: int) -> list[tuple[Bucket, str]]:
        buckets = self._keys.buckets
        span = (0, max(before, 0), "BYSCORE", "LIMIT", 0, each)
        replies = self._redis.run([("ZRANGE", getattr(bucket, index), *span) for bucket in buckets])
        return [
            (bucket, name.decode()) for bucket, names in zip(buckets, replies, strict=True) for name in names
        ]

    def _retire(self, devices: list[tuple[Bucket, str]], now: float) -> None:
        found = self._redis.run([("HGET", key, name) for b, name in devices for key in (b.latest, b.states)])
        commands: list[Command] = []
        exits: list[Announcement] = []
        for (bucket, name), was, state in zip(devices, found[::2], found[1::2], strict=True):
            position, event, due = b"", b"", 0.0
            last = _sighting(was) if was else None
            if last and (due := last.seen + self._settings.silence) > now:
                position = was  # heard since the list was read
            elif last:
                if last.zone is not None:
                    left = ZoneEvent(
                        device=last.device, t=last.t, event="exit", zone=last.zone, reason="silent"
                    )
                    event, last.zone = msgspec.json.encode(left), None
                if (due := last.seen + self._settings.expiry) > now:
                    position, state = msgspec.json.encode(last), state and rest(state)
            change = (name, was or b"", position, state or b"", ceil(1000 * due))
            commands.append((*_RETIRE, 3, *bucket[:3], *change, self._keys.channel("event", name), event))
            exits.append(("events", name, event))
        done = self._redis.run(commands)
        self._announcer.publish([one for one, ours in zip(exits, done, strict=True) if ours and one[2]])

    def _trim(self, devices: list[tuple[Bucket, str]], now: float) -> int:
        """Trim the first few of these histories, and say how many."""
        some, entries = [], 0
        sizes = self._redis.run([("ZCARD", bucket.history + name) for bucket, name in devices])
        for device, size in zip(devices, sizes, strict=True):
            if entries < ENTRIES_AT_ONCE:
                some.append(device)
                entries += size
        histories = self._redis.run([("ZRANGE", bucket.history + name, 0, -1) for bucket, name in some])
        commands: list[Command] = []
        for (bucket, name), members in zip(some, histories, strict=True):
            members.sort(key=arrival_of)
            too_old = bisect_left(members, now - self._settings.retention - 1, key=arrival_of)
            cut = max(too_old, len(members) - self._settings.history_size)
            oldest = arrival_of(members[cut]) if cut < len(members) else int(now)
            commands.append((*_TRIM, 2, bucket.oldest, bucket.history + name, name, oldest, *members[:cut]))
        self._redis.run(commands)
        return len(some)
