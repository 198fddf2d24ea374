"""Two workers that place one device a moment apart publish on MQTT in the order of their commits."""

import threading

from support.stream import send, stored
from support.waiting import PATIENCE_S, wait_for
from wifix_broker_worker import announcer
from wifix_broker_worker.announcer import Announcer


def test_a_worker_does_not_overtake_one_that_is_slow_to_publish(
    start_worker, broker, store, listen, phone, monkeypatch
):
    publish, go_on = Announcer.publish, threading.Event()

    def slowly(self, announcements):
        if any(b'"t":%r' % phone[0].t in json for _, _, json in announcements):
            go_on.wait(PATIENCE_S)
        publish(self, announcements)

    monkeypatch.setattr(Announcer, "publish", slowly)
    monkeypatch.setattr(announcer, "MARK_S", PATIENCE_S)
    for _ in range(2):
        start_worker(share=True)
    on_mqtt = listen(broker.url, "wifix/default/positions/+")
    for count, scan in enumerate(phone[:2], 1):  # the broker gives the workers turns
        send(broker.url, [scan])
        stored(store, count)
    commands = store.redis.client.info
    wait_for(lambda: commands("commandstats").get("cmdstat_exists", {"calls": 0})["calls"] > 5, "the wait")
    go_on.set()
    assert [p["t"] for p in on_mqtt.wait(2).json] == [scan.t for scan in phone[:2]]
