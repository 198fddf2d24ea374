import signal

import pytest

from support.waiting import PATIENCE_S, wait_for
from wifix_collector.publisher import Outcome, Publisher
from wifix_scans.errors import BadScanError
from wifix_scans.mqtt import BrokerAwayError, BrokerError
from wifix_scans.records import Scan
from wifix_scans.wire import Topics

TOPICS = Topics()


def scan(t, **fields):
    return Scan(**{"device": "gate/12 #1", "t": t, "bssid": ["WAP001"], "rssi": [-50], **fields})


def test_scans_arrive_in_order_without_their_labels(broker, listen):
    heard, outcomes = listen(broker.url, TOPICS.of("scans")), []
    with Publisher(broker.url, TOPICS, capacity=7) as publisher:
        for t in range(500):
            publisher.publish(scan(t, x=1, y=2, floor=3), outcomes.append)
        assert publisher.flush(PATIENCE_S)
    assert outcomes == [Outcome.TAKEN] * 500
    assert heard.wait(500).scans == [scan(t) for t in range(500)]
    assert {message.qos for message in heard.messages} == {1}


def test_scans_in_flight_when_the_broker_is_killed_are_sent_again_first(broker, listen):
    listen(broker.url, TOPICS.of("scans"), client_id="keeper").close()
    broker.stop()  # saves the session
    broker.start()
    outcomes = []
    with Publisher(broker.url, TOPICS) as publisher:
        broker.process.send_signal(signal.SIGSTOP)
        for t in range(50):
            publisher.publish(scan(t), outcomes.append)
        broker.kill()
        wait_for(lambda: publisher.problem)
        assert not outcomes
        broker.start()
        for t in range(50, 100):
            publisher.publish(scan(t), outcomes.append)
        assert publisher.flush(PATIENCE_S)
        assert publisher.problem is None
    assert len(outcomes) == 100
    assert [s.t for s in listen(broker.url, TOPICS.of("scans"), "keeper").wait(100).scans] == list(range(100))


def test_a_patient_publisher_waits_for_the_broker_and_holds_no_more_than_its_capacity(broker, monkeypatch):
    monkeypatch.setattr("wifix_collector.publisher.REJOIN_S", 0.2)
    broker.stop()
    with pytest.raises(BrokerAwayError, match="cannot reach"):
        Publisher(broker.url, TOPICS)
    outcomes = []
    with Publisher(broker.url, TOPICS, capacity=2, patient=True) as publisher:
        assert [publisher.publish(scan(t), outcomes.append, timeout=0) for t in range(3)] == [
            True,
            True,
            False,
        ]
        assert not publisher.flush(0)
        broker.start()
        assert publisher.flush(PATIENCE_S)
    assert outcomes == [Outcome.UNHEARD] * 2


def test_patience_does_not_hide_a_wrong_password(make_broker):
    with pytest.raises(BrokerError, match="refused the login"):
        Publisher(make_broker(password="right").url.replace("right", "wrong"), TOPICS, patient=True)


def test_a_scan_that_the_worker_would_refuse_for_its_size_is_not_sent(broker):
    names = [f"{n:x>128}" for n in range(2000)]
    with Publisher(broker.url, TOPICS) as publisher, pytest.raises(BadScanError, match="limit"):
        publisher.publish(scan(0, bssid=names, rssi=[-50] * 2000, ssid=names))
