"""`wifix demo`: survey a simulated terminal, train, and stream its passengers through the real path."""

import logging
import math
import secrets
import tempfile
import time
import webbrowser
from contextlib import ExitStack
from pathlib import Path

import msgspec

from wifix.cli.output import progress_bar
from wifix.simulation import Terminal
from wifix.simulation.site import write_site
from wifix.stack.builtin import Amqtt, Fakeredis
from wifix.stack.crowd import crowd, mate7
from wifix.stack.home import Running
from wifix.stack.process import Service
from wifix.stack.scoreboard import Scoreboard
from wifix.stack.servers import Mosquitto, Redis, Server, find_program
from wifix.stack.worker import Worker
from wifix_broker_worker.store import Store
from wifix_scans.errors import WifixError
from wifix_scans.records import Position

log = logging.getLogger(__name__)


def demo(count: int, seconds: float | None, port: int, browser: bool, builtin: bool) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wifix-demo-")))
        broker, redis = map(stack.enter_context, _servers(folder, builtin))
        model, layout = folder / "model.wifix", folder / "site.json"
        # The worker starts up while we train, and waits for the model.
        system = Running(broker.url, redis.url, "default", "wifix", str(model), str(layout))
        worker = stack.enter_context(Worker(system, "--no-share"))  # amqtt has only MQTT 3.1.1
        write_site(folder)
        terminal = Terminal()
        _train(terminal, folder, model)

        from wifix.web.config import Config
        from wifix.web.server import running

        passengers = terminal.passengers(count)
        config = Config(
            mqtt=broker.url, redis=redis.url, folder=folder, model=model, layout=layout, port=port,
            truth=lambda: {p.name: (*p.place(time.time()), 0) for p in passengers},
        )  # fmt: skip
        url = stack.enter_context(running(config))
        worker.wait_until_ready()
        store = stack.enter_context(Store(redis.url))
        feed = stack.enter_context(store.subscribe())
        stack.enter_context(crowd(terminal, passengers[1:], broker.url))
        stack.enter_context(mate7(terminal, passengers[0], broker.url, folder))
        log.info("%s carries a simulated Mate7, read over ADB. The map is at %s", passengers[0].name, url)
        if browser:
            webbrowser.open(url)

        board, end = stack.enter_context(Scoreboard(passengers)), math.inf
        while time.monotonic() < end:
            _check(broker, redis, worker)
            if positions := [item for item in feed.read(0.2) if isinstance(item, Position)]:
                board.show(positions)
                if seconds is not None:
                    end = min(end, time.monotonic() + seconds)


def _servers(folder: Path, builtin: bool) -> tuple[Server, Server]:
    password = secrets.token_hex(16)
    if not builtin and find_program(*Mosquitto.programs) and find_program(*Redis.programs):
        return Mosquitto(folder, password=password), Redis(folder, password=password)
    reason = "As asked," if builtin else "Mosquitto or Redis is not installed, so"
    log.warning("%s the built-in servers stand in (amqtt and fakeredis).", reason)
    return Amqtt(folder), Fakeredis(folder, password=password)


def _train(terminal: Terminal, folder: Path, model: Path) -> None:
    from wifix_models import model_file, training

    survey = terminal.survey()
    log.info("Surveyed a simulated airport terminal: %d scans. Training.", len(survey))
    with progress_bar() as progress:
        model_file.save(training.train(survey, ap_places=terminal.ap_places, progress=progress), model)
    (folder / "survey.jsonl").write_bytes(
        msgspec.json.Encoder().encode_lines(survey)
    )  # the map can add to it


def _check(*services: Service) -> None:
    for service in services:
        if not service.alive:
            raise WifixError(f"{service.name} stopped")
