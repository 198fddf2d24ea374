import re
import shutil
import signal

import psutil
import pytest
import redis

from support.waiting import wait_for
from wifix.stack import home, servers
from wifix.stack.process import Child
from wifix_broker_worker.store import Store
from wifix_scans import mqtt
from wifix_scans.errors import WifixError


@pytest.fixture
def up(wifix, monkeypatch):
    """Starts `wifix up`. Run no other command without it: they would look for servers on the usual ports."""
    monkeypatch.delenv("WIFIX_MQTT")
    monkeypatch.delenv("WIFIX_REDIS")
    return lambda *arguments: wifix.start("up", "--port", 0, *arguments).says("wifix is up")


def test_commands_find_it_with_no_flags_and_its_data_outlives_it(up, wifix, model_path, walk_path, walk):
    first = up(model_path, "--site", "Terminal 2")
    urls = home.running()
    wifix("replay", walk_path, "--speed", 0)
    wait_for(lambda: len(wifix("history").lines) == len(walk))
    assert "already running" in wifix("up", "--port", 0, status=1).err
    first.stop(signal.SIGKILL)
    assert home.running() is None

    second = up(model_path, "--site", "Terminal 2")
    assert home.running() == urls
    assert len(wifix("history").lines) == len(walk)
    children = psutil.Process(second.pid).children(recursive=True)
    assert second.stop(signal.SIGINT) == 0
    assert not any(child.is_running() for child in children)


def test_it_is_closed_to_others_and_open_to_the_commands_that_it_prints(
    up, wifix, model_path, walk_path, wifix_home, tmp_path, cleanup
):
    running = up(model_path)
    system = home.running()
    processes = [psutil.Process(running.pid), *psutil.Process(running.pid).children(recursive=True)]
    listening = [c.laddr.ip for p in processes for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"] * 3
    with pytest.raises(mqtt.BrokerError, match="refused the login"):
        mqtt.connect(mqtt.redact(system.mqtt))
    with pytest.raises(redis.AuthenticationError):
        redis.from_url(mqtt.redact(system.redis), protocol=2).ping()
    assert all(path.stat().st_mode & 0o077 == 0 for path in wifix_home.iterdir())
    password = re.search(r":(\w+)@", system.mqtt)[1]
    assert password not in running.err + str([process.cmdline() for process in processes])
    assert f"export WIFIX_REDIS={system.redis}\n" in wifix("env").out

    for name in ("MQTT", "Redis"):
        with (tmp_path / name).open("w") as out:
            cleanup.callback(
                Child(
                    ["sh", "-c", "exec env " + re.search(f"  {name} +(.*)", running.err)[1]], stdout=out
                ).stop
            )
    heard = lambda: all('"passenger-1"' in (tmp_path / name).read_text() for name in ("MQTT", "Redis"))  # noqa: E731
    wait_for(lambda: wifix("replay", walk_path, "--speed", 0) and heard())


def test_with_no_model_it_opens_the_map_and_serves_the_model_that_appears(
    up, wifix, model_path, walk_path, wifix_home, tmp_path, monkeypatch
):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    running = up()
    running.until((tmp_path / "opened").exists)
    shutil.copy(model_path, tmp_path / "new").replace(wifix_home / "model.wifix")
    with Store(home.running().redis) as store:
        wait_for(store.workers)

    # A server that dies is started again.
    next(p for p in psutil.Process(running.pid).children() if p.name() in servers.Redis.programs).kill()
    running.says("starting it again")
    wifix("replay", walk_path, "--speed", 0)
    wait_for(lambda: len(wifix("latest", status=None).lines) == 3)


def test_a_bad_model_is_refused_before_anything_starts(wifix, walk_path, wifix_home):
    assert "missing.wifix" in wifix("up", "missing.wifix", "--port", 0, status=1).err
    assert "model" in wifix("up", walk_path, "--port", 0, status=1).err
    assert not list(wifix_home.iterdir())


def test_a_missing_server_comes_with_the_command_that_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(servers.Mosquitto, "programs", ("not-a-mosquitto",))
    with pytest.raises(WifixError, match="apt-get install mosquitto"):
        servers.Mosquitto(tmp_path).start()


def test_the_sample_files_are_read_and_never_overwrite(wifix):
    wifix("sample", "site")
    assert len({line["device"] for line in wifix("convert", "site/walk.jsonl").lines}) == 10
    assert "not empty" in wifix("sample", "site", status=1).err
