"""The shipped Mosquitto and Redis configurations, run for real but for their ports and folders."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import msgspec
import pytest
from msgspec.structs import replace

from support.waiting import wait_for
from wifix.stack.process import free_port
from wifix.stack.servers import Mosquitto, Redis
from wifix_broker_worker.connection import StoreError
from wifix_broker_worker.store import Store
from wifix_collector.publisher import Outcome, Publisher
from wifix_scans import mqtt
from wifix_scans.errors import WifixError
from wifix_scans.wire import Topics

DEPLOY = Path(__file__).parents[2] / "deploy"
TOPICS = Topics("T2")


class Deployment:
    def __init__(self, folder):
        self.folder, self.secrets = folder, folder / "secrets"
        self.logins("--host", "localhost", "--site", "T2", "--grant", "hall", "passenger-1", "gate/12 +")
        self.broker, self.redis = Mosquitto(folder / "broker"), Redis(folder / "redis")
        self.broker.command = lambda: self.command(self.broker, "mosquitto", "-c")
        self.redis.command = lambda: [*self.command(self.redis, "redis"), "--bind", "127.0.0.1"]

    def logins(self, *arguments):
        return subprocess.run([sys.executable, DEPLOY / "logins.py", self.secrets, *arguments], check=True)

    def command(self, server, name, *flags):
        text = (DEPLOY / name / f"{name}.conf").read_text().replace("/run/secrets", str(self.secrets / name))
        text = text.replace("listener 8883", f"user root\nlistener {server.port} 127.0.0.1")
        (server.folder / "shipped.conf").write_text(text.replace("tls-port 6380", f"tls-port {server.port}"))
        return [server.program(), *flags, "./shipped.conf"]

    def env(self, login):
        text = (self.secrets / login / "env").read_text().replace("ca=", f"ca={self.secrets / login}/")
        text = text.replace(":8883?", f":{self.broker.port}?").replace(":6380?", f":{self.redis.port}?")
        return dict(line.split("=", 1) for line in text.splitlines())


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("deploy"))
    with deployment.broker, deployment.redis:
        yield deployment


def outcome(url, scan):
    outcomes = []
    with Publisher(url, TOPICS) as publisher:
        publisher.publish(scan, outcomes.append)
        publisher.flush()
    return outcomes[0]


def test_a_collectors_scans_reach_a_reader_and_nobody_else(
    deployed, wifix, listen, model_path, walk, write_recording
):
    hall, reader = deployed.env("hall"), deployed.env("reader")
    worker = wifix.start("worker", model_path, env=deployed.env("worker")).says("ready")
    read, overheard = listen(reader["WIFIX_MQTT"], "#"), listen(hall["WIFIX_MQTT"], "#")
    scans = [scan for scan in walk if scan.device == "passenger-1"]
    with Store(reader["WIFIX_REDIS"], "T2") as store, store.subscribe() as feed:
        replayed = wifix("replay", write_recording(scans), "--speed", 0, env=hall)
        assert {message.topic for message in read.wait(len(scans)).messages} == {
            TOPICS.of("positions", "passenger-1")
        }
        assert feed.read(timeout=60)
    assert len(wifix("history", env=reader).lines) == len(scans)
    assert not overheard.messages
    assert worker.stop() == 0
    for env, output in ((deployed.env("worker"), worker.err), (hall, replayed.err)):
        assert env["WIFIX_MQTT"].split(":")[2].split("@")[0] not in output


def test_the_map_works_with_its_login_and_token(deployed, wifix, listen, walk):
    env, port = deployed.env("web"), free_port()
    heard = listen(env["WIFIX_MQTT"], TOPICS.of("scans"))
    wifix.start("serve", "--folder", ".", "--port", port, env=env).says("The map is at")
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:
        assert http.get("/healthz").status_code == 200  # as Compose asks, with no token
        assert http.get("/api/positions").status_code == 401
        http.headers["Authorization"] = f"Bearer {env['WIFIX_TOKEN']}"
        assert http.get("/api/positions").status_code == 200
        assert http.post("/api/scans", json=msgspec.to_builtins(walk[0])).is_success
    assert heard.wait(1).scans[0].device == walk[0].device


def test_a_login_publishes_only_for_the_devices_granted_to_it(deployed, wifix, walk, walk_path, listen):
    hall = deployed.env("hall")
    assert outcome(hall["WIFIX_MQTT"], replace(walk[0], device="gate/12 +")) is not Outcome.REFUSED
    assert outcome(hall["WIFIX_MQTT"], replace(walk[0], device="passenger-2")) is Outcome.REFUSED
    assert outcome(deployed.env("reader")["WIFIX_MQTT"], walk[0]) is Outcome.REFUSED
    listen(deployed.env("web")["WIFIX_MQTT"], TOPICS.of("scans"))
    assert "refused 40 of 60 scans" in wifix("replay", walk_path, "--speed", 0, env=hall, status=1).err


def test_a_login_is_granted_and_revoked_while_the_broker_runs(deployed):
    def accepted(url):
        try:
            mqtt.connect(url).disconnect()
        except mqtt.BrokerError:
            return False
        return True

    deployed.logins("--grant", "pier", "tablet")
    url = deployed.env("pier")["WIFIX_MQTT"]
    deployed.broker.process.send_signal(signal.SIGHUP)
    wait_for(lambda: accepted(url))
    deployed.logins("--revoke", "pier")
    deployed.broker.process.send_signal(signal.SIGHUP)
    wait_for(lambda: not accepted(url))
    assert accepted(deployed.env("hall")["WIFIX_MQTT"])


def test_both_servers_need_a_login_and_a_trusted_certificate(deployed):
    reader = deployed.env("reader")
    for url, use in (
        (reader["WIFIX_MQTT"], mqtt.connect),
        (reader["WIFIX_REDIS"], lambda url: Store(url).ping()),
    ):
        for wrong, cause in (
            (re.sub("//.*@", "//", url), "login"),
            (re.sub(r":\w+@", ":wrong@", url), "login"),
            (url.partition("?")[0], "not trusted"),
            (url.replace("localhost", "127.0.0.1"), "not trusted"),
        ):
            with pytest.raises(WifixError, match=cause):
                use(wrong)


def test_a_reader_changes_nothing_and_reads_no_other_site(deployed):
    url = deployed.env("reader")["WIFIX_REDIS"]
    with Store(url, "T2") as store, pytest.raises(StoreError, match="does not allow"):
        store.forget("passenger-1")
    with Store(url, "T1") as store, pytest.raises(StoreError, match="does not allow"):
        store.latest()


def test_the_secrets_are_closed_to_other_users(deployed):
    assert deployed.secrets.stat().st_mode & 0o077 == 0
