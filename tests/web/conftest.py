import shutil

import httpx
import msgspec
import pytest
from playwright.sync_api import expect

from support import browser as browsers
from support.waiting import PATIENCE_S, wait_for
from wifix.simulation.site import write_site
from wifix.stack.servers import Mosquitto, Redis
from wifix.web.config import Config
from wifix.web.server import running
from wifix_broker_worker.settings import Settings
from wifix_broker_worker.worker import Worker


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    with Mosquitto(folder) as broker, Redis(folder) as redis:
        yield {"mqtt": broker.url, "redis": redis.url}


@pytest.fixture
def settings(servers, tmp_path):
    """What the server and the worker have in common. Each test has a site of its own."""
    return {
        **servers,
        "site": tmp_path.name,
        "model": tmp_path / "model.wifix",
        "layout": tmp_path / "site.json",
    }


@pytest.fixture
def serve(settings, tmp_path, cleanup):
    def start(**options):
        url = cleanup.enter_context(running(Config(**{**settings, "folder": tmp_path, "port": 0, **options})))
        return cleanup.enter_context(httpx.Client(base_url=url, timeout=PATIENCE_S, trust_env=False))

    return start


@pytest.fixture
def http(serve):
    return serve()


@pytest.fixture
def worker(settings, model_path, cleanup):
    """A worker with the simulated terminal's model and zones."""
    shutil.copy(model_path, settings["model"])
    write_site(settings["layout"].parent).replace(settings["layout"])
    running_worker = cleanup.enter_context(Worker(Settings(**settings)).running())
    wait_for(running_worker.ready.is_set)


@pytest.fixture
def send(terminal):
    """Post one scan from a place in the terminal."""

    def post(http, device, x, y, t, **options):
        response = http.post(
            "/api/scans", content=msgspec.json.encode(terminal.scan(device, x, y, t)), **options
        )
        assert response.status_code == 202, response.text

    return post


@pytest.fixture(scope="module")
def browser():
    if not browsers.find():
        pytest.skip("Chromium is not installed")
    with browsers.chromium() as started:
        yield started


@pytest.fixture
def page(browser, cleanup):
    """A page that must raise no error, break no rule of the content policy, and ask no other host."""
    expect.set_options(timeout=1000 * PATIENCE_S)
    faults = []
    with browser.new_context(viewport={"width": 1100, "height": 750}) as context:
        context.set_default_timeout(1000 * PATIENCE_S)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on(
            "request",
            lambda r: (
                "//127.0.0.1:" in r.url or r.url.startswith(("data:", "about:")) or faults.append(r.url)
            ),
        )
        yield page
    assert faults == []
