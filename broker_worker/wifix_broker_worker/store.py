"""Read a site's positions from Redis: the latest, the history, who is in each zone, and the live stream."""

from collections.abc import Iterator
from contextlib import closing
from operator import attrgetter
from typing import Self, TypeVar
from urllib.parse import unquote

import msgspec

from wifix_broker_worker.connection import Connection, script
from wifix_broker_worker.feed import Feed
from wifix_broker_worker.keys import Keys
from wifix_broker_worker.slots import Lease, Slots
from wifix_broker_worker.stored import Sighting, position_of, span
from wifix_scans.records import Position
from wifix_scans.wire import escape

P = TypeVar("P", bound=Position)

_FORGET = script("forget")
_HISTORIES_AT_ONCE = 32


class Store:
    """One site in Redis or Redis Cluster. It connects on first use, and threads may share it."""

    def __init__(self, url: str, site: str = "default", prefix: str = "wifix") -> None:
        self.site, self.prefix = site, prefix
        self.redis = Connection(url)
        self.keys = Keys(site, prefix, self.redis.clustered)

    def ping(self) -> None:
        with self.redis.explaining():
            self.redis.client.ping()

    def latest(self, device: str | None = None) -> list[Position]:
        """The live position of one device, or of each, by name."""
        return self._latest(device, Position)

    def sightings(self, device: str | None = None) -> list[Sighting]:
        """As `latest`, with the time when each scan arrived."""
        return self._latest(device, Sighting)

    def _latest(self, device: str | None, form: type[P]) -> list[P]:
        if device is None:
            buckets = self.redis.run([("HVALS", bucket.latest) for bucket in self.keys.buckets])
        else:
            name = escape(device)
            buckets = [self.redis.run([("HGET", self.keys.bucket(name).latest, name)])]
        lines = b"\n".join(line for bucket in buckets for line in bucket if line)
        return sorted(msgspec.json.Decoder(form).decode_lines(lines), key=attrgetter("device"))

    def occupancy(self) -> dict[str, list[str]]:
        """The devices in each zone that has any."""
        zones: dict[str, list[str]] = {}
        for position in self.latest():
            if position.zone is not None:
                zones.setdefault(position.zone, []).append(position.device)
        return dict(sorted(zones.items()))

    def devices(self) -> list[str]:
        """The devices that have a history."""
        buckets = self.redis.run([("ZRANGE", bucket.oldest, 0, -1) for bucket in self.keys.buckets])
        return sorted(unquote(name) for bucket in buckets for name in bucket)

    def history(
        self,
        device: str | None = None,
        since: float | None = None,
        until: float | None = None,
        limit: int | None = None,
    ) -> Iterator[list[Position]]:
        """A list for each device that has positions with `since <= t <= until`: the last `limit`, by `t`."""
        devices = self.devices() if device is None else [device]
        first, last = span(since, until)
        newest_first = (last, first, "BYLEX", "REV", "LIMIT", 0, -1 if limit is None else min(limit, 2**31))
        for start in range(0, len(devices), _HISTORIES_AT_ONCE):
            some = devices[start : start + _HISTORIES_AT_ONCE]
            replies = self.redis.run(
                [
                    ("ZRANGE", self.keys.bucket(name).history + name, *newest_first)
                    for name in map(escape, some)
                ]
            )
            for owner, members in zip(some, replies, strict=True):
                if members:
                    yield [position_of(owner, member) for member in reversed(members)]

    def forget(self, device: str) -> bool:
        """Delete all that is kept about a device, and say whether there was anything."""
        name = escape(device)
        bucket = self.keys.bucket(name)
        return bool(self.redis.run([(*_FORGET, 5, *bucket[:4], bucket.history + name, name)])[0])

    def workers(self) -> list[Lease]:
        """The workers that are taking scans."""
        return Slots(self.redis, self.keys).serving()

    def subscribe(
        self, device: str | None = None, positions: bool = True, events: bool = False
    ) -> "closing[Feed]":
        """For `with`: live positions or zone events, of one device or of all."""
        kinds = [kind for kind, wanted in (("position", positions), ("event", events)) if wanted]
        return closing(Feed(self.redis, self.keys, kinds, device))

    def close(self) -> None:
        self.redis.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
