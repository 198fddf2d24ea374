"""Publish on MQTT what has been committed, in the order of the commits.

Redis publishes inside the commit. MQTT comes after it, so a worker could overtake another that placed the
same device a moment before. Hence a batch leaves a mark in Redis, named by the `seen` of its positions, until
the broker has them; a worker that builds on such a position waits for the mark to go.
"""

import time
from collections.abc import Iterable
from typing import Literal

from wifix_broker_worker.connection import Command
from wifix_broker_worker.link import Link
from wifix_broker_worker.sessions import Sessions
from wifix_broker_worker.store import Store
from wifix_broker_worker.stored import seen_of
from wifix_scans.wire import Topics

Announcement = tuple[Literal["positions", "events"], str, bytes]  # with an escaped device name, and JSON

MARK_S = 2  # as long as a killed worker can hold up the others


class Announcer:
    def __init__(self, store: Store, sessions: Sessions) -> None:
        self._redis, self._keys, self._sessions = store.redis, store.keys, sessions
        topics = Topics(store.site, store.prefix)
        self._roots = {kind: topics.of(kind).removesuffix("+") for kind in ("positions", "events")}

    def mark(self, seen: float) -> list[Command]:
        """To be run before the batch's commit. A worker that is alone has nobody to wait for it."""
        return [] if self._sessions.alone else [("SET", self._keys.mark(seen), "", "EX", MARK_S)]

    def publish(self, announcements: list[Announcement]) -> None:
        messages = [((self._roots[kind] + name).encode(), json) for kind, name, json in announcements]
        self._sessions.with_own(lambda link: link.publish(messages))

    def publish_in_turn(self, announcements: list[Announcement], seen: float, after: Iterable[bytes]) -> None:
        """Publish a batch that replaced the sightings `after`, and take its mark away."""
        if self._sessions.alone:
            self.publish(announcements)
            return
        recent = {when for when in map(seen_of, after) if when > seen - MARK_S}
        marks = [("EXISTS", self._keys.mark(when)) for when in recent]
        while any(self._redis.run(marks)):
            time.sleep(0.001)
        self.publish(announcements)
        self._sessions.with_own(Link.round_trip)
        self._redis.run([("DEL", self._keys.mark(seen))])
