"""Numbered slots under short leases in Redis. A slot is an MQTT client id, and so a session on the broker.

A session outlives its worker and keeps getting its share of the scans. So a slot stays listed after its lease
has run out, until a new worker takes it over or a running one has emptied its session.
"""

import secrets
import socket

import msgspec

from wifix_broker_worker.connection import Connection, script
from wifix_broker_worker.keys import Keys

LEASE_S = 4.0

_LEASE = script("lease")


class Lease(msgspec.Struct, kw_only=True):
    slot: int
    host: str
    model: str | None  # the id of the model in use; None unless the holder is subscribed in this slot
    until: float = 0.0  # by the clock of Redis


class Slots:
    def __init__(self, redis: Connection, keys: Keys) -> None:
        self._redis, self._key = redis, keys.leases
        self._token = secrets.token_hex(8)

    def hold(self, slot: int, model: str | None = None, seconds: float = LEASE_S) -> bool:
        """Take or renew a lease, unless another worker has it. With 0 seconds, leave the slot to anyone."""
        lease = msgspec.json.encode(Lease(slot=slot, host=socket.gethostname(), model=model))
        return bool(self._redis.run([(*_LEASE, 1, self._key, slot, self._token, seconds, lease)])[0])

    def remove(self, slot: int) -> None:
        """Strike off a slot whose session is gone."""
        self._redis.run([(*_LEASE, 1, self._key, slot, self._token, 0, "")])

    def listed(self) -> tuple[list[Lease], list[Lease]]:
        """The leases that are held, and those that have run out, by slot."""
        leases = []
        for value in self._redis.run([("HVALS", self._key)])[0]:
            _, until, lease = value.split(b" ", 2)
            leases.append(msgspec.structs.replace(msgspec.json.decode(lease, type=Lease), until=float(until)))
        leases.sort(key=lambda lease: lease.slot)
        now = self._redis.now()
        return [one for one in leases if one.until > now], [one for one in leases if one.until <= now]

    def serving(self) -> list[Lease]:
        return [lease for lease in self.listed()[0] if lease.model is not None]
