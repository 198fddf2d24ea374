"""Send one scan along the whole path: broker, worker, Redis."""

import secrets
import time
from collections.abc import Sequence

from wifix_broker_worker.store import Store
from wifix_scans import mqtt, wire
from wifix_scans.records import Position, Scan

DEVICE_PREFIX = "wifix-probe-"


def probe(
    mqtt_url: str, store: Store, bssid: Sequence[str] = (), rssi: Sequence[float] = (), timeout: float = 5.0
) -> Position | None:
    """A worker's answer, or None if none came in time. Nothing about the probe stays in Redis."""
    scan = Scan(
        device=DEVICE_PREFIX + secrets.token_hex(4), t=time.time(), bssid=list(bssid), rssi=list(rssi)
    )
    with store.subscribe(scan.device) as feed:
        client = mqtt.connect(mqtt_url)
        try:
            # At QoS 0, so that it does not wait in the session of a worker that is not running.
            client.publish(wire.Topics(store.site, store.prefix).of("scans", scan.device), wire.encode(scan))
            deadline = time.monotonic() + timeout
            while (left := deadline - time.monotonic()) > 0:
                for record in feed.read(left):
                    if isinstance(record, Position):
                        store.forget(scan.device)
                        return record
        finally:
            client.disconnect()
    return None
