"""The demo's passengers, sending their scans as real devices do."""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from adb_shell.auth.keygen import keygen
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from msgspec.structs import replace

from wifix.simulation import Passenger, Terminal
from wifix.simulation.phone import SimulatedPhone
from wifix_collector.collector import Collector
from wifix_collector.options import PhoneOptions
from wifix_collector.publisher import Publisher
from wifix_scans.wire import Topics

SCAN_S = 2.0
TURNS = 8  # phones do not scan in step


@contextmanager
def mate7(terminal: Terminal, carrier: Passenger, url: str, folder: Path) -> Iterator[None]:
    """A simulated phone that speaks ADB and already trusts this computer, read by the real collector."""
    with SimulatedPhone(
        lambda t: terminal.scan(carrier.name, *carrier.place(t), t), android="4.4", scan_seconds=SCAN_S
    ) as phone:
        keygen(str(key := folder / "adbkey"))
        phone.trusted.append(cast(RSAPrivateKey, load_pem_private_key(key.read_bytes(), None)).public_key())
        options = PhoneOptions(
            folder=folder,
            phones=[phone.address],
            names={phone.address: carrier.name},
            key=key,
            use_server=False,
            interval=0.5,
        )
        with Collector(options, url, Topics()):
            yield


@contextmanager
def crowd(terminal: Terminal, passengers: Sequence[Passenger], url: str) -> Iterator[None]:
    """Phones with an app of their own, which publish straight to the broker."""
    over, run = threading.Event(), secrets.token_urlsafe(6)

    def walk() -> None:
        turn, start = 0, time.monotonic()
        while True:
            if group := passengers[turn % TURNS :: TURNS]:
                now = round(time.time(), 3)
                for scan in terminal.scans([p.name for p in group], [p.place(now) for p in group], now):
                    publisher.publish(replace(scan, run=run, ssid=None), timeout=0)
            turn += 1
            if over.wait(start + turn * SCAN_S / TURNS - time.monotonic()):
                return

    with Publisher(url, Topics()) as publisher:
        walker = threading.Thread(target=walk, name="crowd", daemon=True)
        walker.start()
        try:
            yield
        finally:
            over.set()
            walker.join()
