"""Real servers, the real command, and a small simulated site, all kept apart from the user's own."""

import os
import socket
from contextlib import ExitStack, closing

import msgspec
import pytest
from hypothesis import HealthCheck, settings

from support.command import Wifix
from support.listener import Listener
from wifix.stack.servers import Mosquitto, Redis

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tests run side by side

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def dead_port():
    """A loopback port that refuses connections, held so that nothing else takes it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory, dead_port):
    """No default leads to the user's home, broker, Redis, adb server or browser."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WIFIX_", "XDG_", "ADB_", "ANDROID_"))]:
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("WIFIX_MQTT", f"mqtt://127.0.0.1:{dead_port}")
        patch.setenv("WIFIX_REDIS", f"redis://127.0.0.1:{dead_port}")
        patch.setenv("ANDROID_ADB_SERVER_PORT", str(dead_port))
        patch.setenv("BROWSER", "true")
        yield


@pytest.fixture(autouse=True)
def wifix_home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("wifix-home")
    monkeypatch.setenv("WIFIX_HOME", str(folder))
    return folder


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def make_broker(tmp_path_factory, cleanup):
    return lambda **options: cleanup.enter_context(Mosquitto(tmp_path_factory.mktemp("mosquitto"), **options))


@pytest.fixture
def make_redis(tmp_path_factory, cleanup):
    return lambda **options: cleanup.enter_context(Redis(tmp_path_factory.mktemp("redis"), **options))


@pytest.fixture
def broker(make_broker, monkeypatch):
    server = make_broker()
    monkeypatch.setenv("WIFIX_MQTT", server.url)
    return server


@pytest.fixture
def redis_server(make_redis, monkeypatch):
    server = make_redis()
    monkeypatch.setenv("WIFIX_REDIS", server.url)
    return server


@pytest.fixture
def listen(cleanup):
    return lambda *arguments, **options: cleanup.enter_context(closing(Listener(*arguments, **options)))


@pytest.fixture
def wifix(tmp_path, tmp_path_factory, cleanup):
    # Asking for `cleanup` makes the commands stop before the servers that they use.
    with Wifix(tmp_path, tmp_path_factory.mktemp("output")) as runner:
        yield runner


@pytest.fixture(scope="session")
def terminal():
    from wifix.simulation import Terminal

    return Terminal(seed=0)


@pytest.fixture(scope="session")
def survey(terminal):
    return terminal.survey(spacing=8, scans=2)


@pytest.fixture(scope="session")
def walk(terminal):
    return terminal.walk(count=3, seconds=40)


@pytest.fixture(scope="session")
def write_recording(tmp_path_factory):
    def write(scans):
        path = tmp_path_factory.mktemp("recording") / "scans.jsonl"
        path.write_bytes(msgspec.json.Encoder().encode_lines(scans))
        return path

    return write


@pytest.fixture(scope="session")
def survey_path(write_recording, survey):
    return write_recording(survey)


@pytest.fixture(scope="session")
def walk_path(write_recording, walk):
    return write_recording(walk)


@pytest.fixture(scope="session")
def model_path(tmp_path_factory, survey):
    from wifix_models import model_file, training

    path = tmp_path_factory.mktemp("model") / "terminal.wifix"
    model_file.save(training.train(survey), path)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    from wifix_models import model_file

    return model_file.load(model_path)
