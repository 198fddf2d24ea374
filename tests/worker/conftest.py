import pytest

from support.waiting import PATIENCE_S
from wifix_broker_worker.settings import Settings
from wifix_broker_worker.store import Store
from wifix_broker_worker.worker import Worker


@pytest.fixture
def store(redis_server):
    with Store(redis_server.url) as opened:
        yield opened


@pytest.fixture
def start_worker(request, model_path, cleanup):
    """Runs a worker on a thread; on `broker` and `redis_server` unless given other URLs."""

    def start(ready=True, **settings):
        for name, fixture in (("mqtt", "broker"), ("redis", "redis_server")):
            if name not in settings:
                settings[name] = request.getfixturevalue(fixture).url
        worker = cleanup.enter_context(Worker(Settings(**{"model": model_path, **settings})).running())
        assert not ready or worker.ready.wait(PATIENCE_S), worker.problem()
        return worker

    return start


@pytest.fixture(scope="session")
def phone(walk):
    """One passenger's scans."""
    return [scan for scan in walk if scan.device == walk[0].device]
