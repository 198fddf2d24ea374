"""A worker's sessions on the broker: its own, and for a while that of a worker that has gone.

Mosquitto saves a session's plain subscriptions but not its shared ones: after a restart it drops scans until
a worker subscribes again. So a worker shares only while there is another to share with.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from threading import Event

from wifix_broker_worker.link import Link
from wifix_broker_worker.outage import Outage
from wifix_broker_worker.settings import Settings
from wifix_broker_worker.slots import LEASE_S, Slots
from wifix_scans.mqtt import BrokerAwayError, BrokerError, HandshakeError, redact
from wifix_scans.wire import Topics, escape

log = logging.getLogger(__name__)

UNLISTED_SLOTS = 16  # looked at when Redis lists none, in case it has lost the list


class Sessions:
    def __init__(self, settings: Settings, slots: Slots, stopping: Event) -> None:
        self._settings, self._slots, self._stopping = settings, slots, stopping
        self._name = settings.client_id or f"{settings.prefix}-{escape(settings.site)}"
        self._plain = Topics(settings.site, settings.prefix).of("scans")
        self._shared = f"$share/wifix/{self._plain}"
        self._version_5: bool | None = False if settings.share is False else None
        self._known: set[int] = set()  # slots that may have a session
        self._orphan: int | None = None
        self.outage = Outage(f"the MQTT broker at {redact(settings.mqtt)}")
        self.links: dict[int, Link] = {}
        self.slot: int | None = None
        self._held: set[int] = set()
        self.topic = ""  # the filter in use

    @property
    def own(self) -> Link | None:
        return None if self.slot is None else self.links.get(self.slot)

    @property
    def alone(self) -> bool:
        return len(self._held) < 2

    def each(self, action: Callable[[Link], object]) -> None:
        for slot, link in list(self.links.items()):
            with self._guard(slot):
                action(link)

    def with_own(self, action: Callable[[Link], object]) -> None:
        if self.slot is not None and self.own:
            with self._guard(self.slot):
                action(self.own)

    def keep(self, model: str) -> None:
        """Hold a slot and be subscribed in it. Call this several times within a lease."""
        if self.slot is not None and not self._slots.hold(self.slot, model if self.own else None):
            log.warning("another worker has taken over slot %d", self.slot)
            self._close(self.slot)
            self.slot = None
        if self.slot is None:
            self.slot = self._claim()
        held, lapsed = self._slots.listed()
        self._held = {lease.slot for lease in held}
        listed = self._held | {lease.slot for lease in lapsed}
        self._known |= listed
        with self._guard(self.slot):
            if link := self.own:
                self._subscribe(link, len(listed) > 1, self.topic)
            else:
                self._subscribe(self._open(self.slot), len(listed) > 1)
                self._slots.hold(self.slot, model)
                self.outage.end()

    def reserve(self) -> None:
        """With no Redis to give out slots, see that there is a session in which scans can wait."""
        if not self.topic:
            with self._guard(0):
                self._subscribe(self._open(0), company=False)
                self._known.add(0)
                self._close(0)

    def tend_orphans(self) -> None:
        """Empty and delete the sessions that have no worker, one at a time."""
        if self._orphan in self.links:
            self._finish(self._orphan)
        for slot in sorted(self._known - self._held):
            if self.own and len(self.links) == 1 and self._slots.hold(slot):
                with self._guard(slot):
                    link, self._orphan = self._open(slot), slot
                    link.unsubscribe(self._plain, self._shared)
                    if link.resumed:
                        log.info("taking over the scans that wait for slot %d", slot)
                    else:
                        self._finish(slot)

    def leave(self) -> bool:
        """Unsubscribe if another worker stays, and say so. The last one's session collects the scans."""
        if self.slot is None or not self._slots.hold(self.slot):
            return False
        if not self._slots.serving():
            self.with_own(lambda link: self._subscribe(link, False, self.topic))
            return False
        self.with_own(lambda link: link.unsubscribe(self.topic))
        return True

    def close(self) -> None:
        slots = {*self.links, self.slot}
        for slot in list(self.links):
            with suppress(BrokerError):
                # Closing with bytes unread could lose the last acknowledgements.
                self.links[slot].round_trip()
            self._close(slot)
        for held in slots:
            if held is not None:
                self._slots.hold(held, seconds=0)

    def _claim(self) -> int:
        """A dead worker's slot if there is one, so that a restarted worker gets its scans in their order."""
        held, lapsed = self._slots.listed()
        if not held and not lapsed:
            self._known.update(range(UNLISTED_SLOTS))
        if not lapsed:
            self._await_renewals()
        free = chain((lease.slot for lease in self._slots.listed()[1]), count())
        slot = next(filter(self._slots.hold, free))
        self._await_renewals(slot)  # by then the others know that they are not alone, and mark their batches
        return slot

    def _await_renewals(self, own: int | None = None) -> None:
        """Return once every other worker's lease has been renewed or has run out."""

        def leases() -> set[tuple[int, float]]:
            return {(lease.slot, lease.until) for lease in self._slots.listed()[0] if lease.slot != own}

        unproven, deadline = leases(), time.monotonic() + 2 * LEASE_S
        while unproven and time.monotonic() < deadline and not self._stopping.wait(0.1):
            if own is not None:
                self._slots.hold(own)
            unproven &= leases()

    def _subscribe(self, link: Link, company: bool, present: str = "") -> None:
        """The new filter comes before the old one goes: a scan that arrives twice does no harm."""
        wish = self._settings.share
        topic = self._shared if (link.can_share and company if wish is None else wish) else self._plain
        if topic == present:
            return
        if link.subscribe(topic):
            if link.can_share and (present or link.resumed):
                link.unsubscribe(self._plain if topic == self._shared else self._shared)
            self.topic = topic
        elif topic == self._shared and not wish:
            log.warning("%s refuses %s, so every worker gets every scan", self.outage.server, topic)
            link.can_share = False
            self._subscribe(link, company, present)
        else:
            raise BrokerError(f"{self.outage.server} does not let this user subscribe to {topic} at QoS 1")

    def _finish(self, slot: int) -> None:
        with self._guard(slot):
            link = self.links[slot]
            if not self._slots.hold(slot):
                self._close(slot)
                return
            if link.idle:
                link.round_trip()
            if link.idle:
                self._close(slot)
                self._open(slot, persistent=False)
                self._close(slot)
                self._slots.remove(slot)
                self._known.discard(slot)

    def _open(self, slot: int, persistent: bool = True) -> Link:
        url, client_id = self._settings.mqtt, f"{self._name}-{slot}"
        try:
            link = Link(url, client_id, version := self._version_5 is not False, persistent)
        except HandshakeError:
            if self._version_5 is not None:
                raise
            link = Link(url, client_id, version := False, persistent)
        self._version_5, self.links[slot] = version, link
        return link

    def _close(self, slot: int) -> None:
        if link := self.links.pop(slot, None):
            link.close()

    @contextmanager
    def _guard(self, slot: int) -> Iterator[None]:
        """Drop a link that fails. The broker sends again what was not acknowledged."""
        try:
            yield
        except BrokerError as error:
            self._close(slot)
            if self.slot in (slot, None):
                if not isinstance(error, BrokerAwayError):
                    raise
                self.outage.begin(error)
            elif not isinstance(error, BrokerAwayError):
                log.warning("cannot look at the session of slot %d: %s", slot, error)
                self._slots.remove(slot)
                self._known.discard(slot)
