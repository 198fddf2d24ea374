"""Send scans to a broker and read what workers made of them."""

from contextlib import closing

import msgspec

from support.waiting import PATIENCE_S, wait_for
from wifix_collector.publisher import Publisher
from wifix_scans import mqtt
from wifix_scans.wire import Topics


def send(url, scans, topics=None):
    with closing(Publisher(url, topics or Topics())) as publisher:
        for scan in scans:
            publisher.publish(scan)
        assert publisher.flush(PATIENCE_S)


def send_raw(url, messages):
    """Publish (last level of the topic, payload) pairs as they are."""
    client = mqtt.connect(url)
    client.loop_start()
    for sent in [client.publish(f"wifix/default/scans/{name}", payload, qos=1) for name, payload in messages]:
        sent.wait_for_publish(PATIENCE_S)
    client.disconnect()
    client.loop_stop()


def changed(scans, **fields):
    return [msgspec.structs.replace(scan, **fields) for scan in scans]


def identities(records):
    return sorted((record.device, record.run or "", record.t) for record in records)


def stored(store, count=0, device=None):
    """The history, once it has `count` positions."""
    found = []

    def enough():
        found[:] = [position for one in store.history(device) for position in one]
        return len(found) >= count

    wait_for(enough, lambda: f"{count} positions in the history; it has {len(found)}")
    return found


def heard(feed, count):
    records = []
    wait_for(lambda: records.extend(feed.read(0.1)) or len(records) >= count, lambda: f"{count}: {records}")
    return records


def counted(worker, outcome):
    return worker.metrics.registry.get_sample_value("wifix_scans_total", {"outcome": outcome})
