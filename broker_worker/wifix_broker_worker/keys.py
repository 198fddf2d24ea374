"""The names of a site's Redis keys and channels.

A bucket's keys share a hash tag, so that one script can change them together on Redis Cluster. A single Redis
has one bucket, since a batch takes three commands for each. Inside Redis a device goes by its escaped name.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from wifix_scans.wire import check_names, escape

CLUSTER_BUCKETS = 16  # part of the stored form


class Bucket(NamedTuple):
    latest: str  # hash: device → its live position as JSON, with `seen`
    states: str  # hash: device → the engine's state
    due: str  # sorted set: when each device falls silent, or expires, in milliseconds
    oldest: str  # sorted set: when the oldest entry of each device's history arrived
    history: str  # followed by a device: sorted set of entries, in the order of their bytes


class Keys:
    def __init__(self, site: str, prefix: str, clustered: Callable[[], bool]) -> None:
        check_names(site, prefix)
        self.root = f"{prefix}:{escape(site)}:"
        self.leases = f"{self.root}workers"
        self._clustered = clustered

    @cached_property
    def buckets(self) -> list[Bucket]:
        kinds = "latest", "states", "due", "oldest", "history:"
        return [
            Bucket(*(f"{self.root}{{{number}}}:{kind}" for kind in kinds))
            for number in range(CLUSTER_BUCKETS if self._clustered() else 1)
        ]

    def bucket(self, name: str) -> Bucket:
        return self.buckets[crc32(name.encode()) % len(self.buckets)]

    def mark(self, seen: float) -> str:
        """Exists while a batch's positions are on their way to the MQTT broker."""
        return f"{self.root}announcing:{seen:.6f}"

    def channel(self, kind: str, name: str = "") -> str:
        """Where a device's `position` or `event` is published."""
        return f"{self.root}{kind}:{name}"
