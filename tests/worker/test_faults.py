"""Workers and servers come and go under load: each scan is stored once, and no live position goes back."""

import itertools
import signal
import threading
from contextlib import closing

import pytest
import redis
from msgspec.structs import replace

from support.cluster import start_cluster
from support.stream import changed, counted, heard, identities, send, stored
from support.waiting import PATIENCE_S, wait_for
from wifix.stack.servers import Redis
from wifix_broker_worker.connection import CLUSTER_COMMANDS, WORKER_COMMANDS
from wifix_broker_worker.store import Store
from wifix_collector.publisher import Publisher
from wifix_scans.wire import Topics


class Load:
    """Twenty devices that scan until the block ends, and a subscriber to their live positions."""

    def __init__(self, url, store, phone):
        self.sent, self.live, self.store, self.phone = [], [], store, phone
        self.publisher, self.over = Publisher(url, Topics()), threading.Event()
        self.thread = threading.Thread(target=self.run)

    def run(self):
        with self.store.subscribe() as feed:
            for step in itertools.count():
                for number in range(20):
                    scan = replace(
                        self.phone[step % len(self.phone)], device=f"d{number}", t=1e9 + step, run="r"
                    )
                    self.publisher.publish(scan)
                    self.sent.append(scan)
                self.live += feed.read(0)
                if self.over.wait(0.05):
                    return

    def flows(self):
        """Wait until scans sent from now on are placed."""
        wait_for(lambda: self.sent)
        now = self.sent[-1].t
        wait_for(lambda: self.live and self.live[-1].t > now + 2, "new positions")

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.over.set()
        self.thread.join()
        with closing(self.publisher):
            assert self.publisher.flush(PATIENCE_S)


def goes_back(positions):
    newest, back = {}, []
    for device, t in positions:
        back += [(device, t)] * (t <= newest.get(device, 0))
        newest[device] = t
    return back


def shares(worker):
    return worker._sessions.topic.startswith("$share")


@pytest.mark.parametrize("clustered", [False, True], ids=["redis", "cluster"])
def test_workers_and_servers_come_and_go(wifix, broker, make_redis, listen, model_path, phone, clustered):
    commands = [*WORKER_COMMANDS, *CLUSTER_COMMANDS]
    user = "user worker on >secret ~wifix:* &wifix:* " + " ".join(f"+{command}" for command in commands)
    # With `everysec`, Redis puts off its writes while the disk is busy, and a kill just then loses them.
    settings = "appendfsync always\n"
    nodes = (
        start_cluster(make_redis, settings + user)
        if clustered
        else [make_redis(settings=Redis.tuned + settings)]
    )
    url = nodes[0].url.replace("//", "//worker:secret@" if clustered else "//")
    on_mqtt = listen(broker.url, "wifix/default/positions/+")

    def start():
        return wifix.start("worker", model_path, "--redis", url)

    first, second = start(), start()
    first.says("ready")
    with Store(nodes[0].url) as store:
        with Load(broker.url, store, phone) as load:
            second.says("ready")
            third = start().says("ready")
            load.flows()
            first.stop(signal.SIGKILL)
            load.flows()
            nodes[-1].kill()
            second.says("trying again")
            nodes[-1].start()
            load.flows()
            broker.stop()
            broker.start()
            load.flows()
            assert second.stop() == 0
            load.flows()
        assert identities(stored(store, len(load.sent))) == identities(load.sent)
        assert {p.t for p in store.latest()} == {load.sent[-1].t}
        assert store.forget("d0")
        assert len(store.devices()) == len(store.latest()) == 19
    assert not goes_back((p.device, p.t) for p in load.live)
    assert not goes_back((p["device"], p["t"]) for p in on_mqtt.json)
    assert third.stop() == 0
    for node in nodes:
        assert redis.Redis.from_url(node.url).dbsize() > 0


def test_a_killed_worker_s_successor_gets_its_scans_live(wifix, broker, store, model_path, phone):
    wifix.start("worker", model_path).says("ready").stop(signal.SIGKILL)
    with store.subscribe() as feed:
        send(broker.url, phone[:10])
        wifix.start("worker", model_path).says("ready")
        send(broker.url, phone[10:])
        assert [p.t for p in heard(feed, len(phone))] == [scan.t for scan in phone]


def test_two_workers_share_the_scans_and_the_last_to_stop_keeps_the_queue(start_worker, broker, store, phone):
    workers = [start_worker(), start_worker()]
    wait_for(lambda: all(map(shares, workers)))
    crowd = [scan for number in range(10) for scan in changed(phone[:1], device=f"d{number}")]
    send(broker.url, crowd)
    stored(store, 10)
    for worker in workers:
        wait_for(lambda worker=worker: counted(worker, "ok") == 5)
        assert counted(worker, "repeated") == 0
        worker.stop()
    wait_for(lambda: not store.workers())
    send(broker.url, phone)
    start_worker()
    assert identities(stored(store, 10 + len(phone))) == identities(crowd + phone)


@pytest.mark.parametrize("workers", [1, 2])
def test_scans_wait_in_a_broker_that_restarts_while_no_worker_runs(
    start_worker, broker, store, phone, workers
):
    running = [start_worker() for _ in range(workers)]
    while running:
        running.pop().stop()
        wait_for(lambda: len(store.workers()) == len(running))
    wait_for(lambda: not any(thread.name == "worker" for thread in threading.enumerate()))
    broker.stop()
    broker.start()
    send(broker.url, phone)
    start_worker()
    assert identities(stored(store, len(phone))) == identities(phone)


def test_a_publisher_that_is_back_before_the_sharing_workers_loses_nothing(
    wifix, broker, store, model_path, phone
):
    worker = wifix.start("worker", model_path, "--share").says("ready")
    with Publisher(broker.url, Topics()) as publisher:
        worker.send_signal(signal.SIGSTOP)
        broker.stop()
        wait_for(lambda: publisher.problem)
        for scan in phone:
            publisher.publish(scan)
        broker.start()
        wait_for(lambda: not publisher.problem)
        publisher.flush(0.5)
        worker.send_signal(signal.SIGCONT)
        assert identities(stored(store, len(phone))) == identities(phone)


def test_no_session_is_stranded_when_redis_loses_its_data(start_worker, broker, redis_server, store, phone):
    first, second = start_worker(), start_worker()
    first.stop()
    wait_for(lambda: len(store.workers()) == 1)
    second.stop()
    wait_for(lambda: not store.workers())
    redis.Redis.from_url(redis_server.url).flushall()
    start_worker()
    send(broker.url, phone)
    assert identities(stored(store, len(phone))) == identities(phone)


def test_servers_that_are_down_at_the_start_are_awaited(start_worker, broker, redis_server, store, phone):
    broker.stop()
    redis_server.stop()
    worker = start_worker(ready=False)
    wait_for(lambda: "cannot reach Redis" in worker.problem())
    redis_server.start()
    wait_for(lambda: "cannot reach the MQTT broker" in worker.problem())
    broker.start()
    wait_for(lambda: worker.problem() is None)
    send(broker.url, phone)
    assert identities(stored(store, len(phone))) == identities(phone)


def test_scans_wait_while_redis_is_full(start_worker, broker, redis_server, store, phone):
    worker = start_worker()
    admin = redis.Redis.from_url(redis_server.url)
    admin.config_set("maxmemory", 1)
    send(broker.url, phone)
    wait_for(lambda: "maxmemory" in (worker.problem() or ""))
    admin.config_set("maxmemory", 0)
    assert identities(stored(store, len(phone))) == identities(phone)


def test_a_subscriber_that_never_reads_holds_nothing_up(
    start_worker, broker, redis_server, store, listen, phone
):
    start_worker()
    redis.Redis.from_url(redis_server.url).config_set("client-output-buffer-limit", "pubsub 4kb 0 0")
    listen(broker.url, "wifix/default/positions/+").client.loop_stop()
    crowd = [scan for number in range(50) for scan in changed(phone, device=f"d{number}")]
    with store.subscribe():
        send(broker.url, crowd)
        assert len(stored(store, len(crowd))) == len(crowd)
