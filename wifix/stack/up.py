"""`wifix up`: broker, Redis, worker and map on this machine, with their data kept between runs."""

import logging
import os
import secrets
import shlex
import time
import webbrowser
from pathlib import Path

import msgspec

from wifix.stack import home
from wifix.stack.process import LOOPBACK, Service, free_port, is_free
from wifix.stack.servers import Mosquitto, Redis
from wifix.stack.worker import Worker
from wifix_scans.atomic import write_atomically
from wifix_scans.wire import Topics, escape

log = logging.getLogger(__name__)

RELEASE_S = 6


class Access(msgspec.Struct):
    """Kept between runs, so that a collector or subscriber that is left running finds its way back."""

    mqtt_port: int
    redis_port: int
    password: str
    version: int = 1


def _access(path: Path) -> Access:
    try:
        access = msgspec.json.decode(path.read_bytes(), type=Access)
    except (FileNotFoundError, msgspec.DecodeError):
        access = Access(free_port(), free_port(), secrets.token_hex(16))
    # The servers of a run that was just killed may still be writing their data.
    deadline = time.monotonic() + RELEASE_S
    while not (is_free(access.mqtt_port) and is_free(access.redis_port)) and time.monotonic() < deadline:
        time.sleep(0.05)
    access.mqtt_port, access.redis_port = free_port(access.mqtt_port), free_port(access.redis_port)
    write_atomically(path, msgspec.json.encode(access))
    return access


def up(model: Path | None, layout: Path | None, port: int, site: str, prefix: str, browser: bool) -> None:
    """Run until interrupted."""
    Mosquitto.program(), Redis.program()
    if model:
        from wifix_models import model_file

        model_file.load(model)  # the worker would wait for a missing or bad file
    os.umask(0o077)  # surveys are private even in a folder that is not
    with home.claimed() as folder:
        access = _access(folder / "access.json")
        broker = Mosquitto(folder, access.mqtt_port, access.password)
        redis = Redis(folder, access.redis_port, access.password)
        own_model, own_layout = home.paths()
        model, layout = (model or own_model).absolute(), (layout or own_layout).absolute()
        system = home.Running(broker.url, redis.url, site, prefix, str(model), str(layout))
        with broker, redis, Worker(system) as worker, home.announced(system):
            from wifix.web.config import Config
            from wifix.web.server import running

            config = Config(
                mqtt=broker.url, redis=redis.url, site=site, prefix=prefix,
                folder=home.folder(), model=model, layout=layout, port=port,
            )  # fmt: skip
            if model.exists():
                worker.wait_until_ready()  # before the map subscribes, which would tell a replay to begin
            with running(config) as url:
                log.info(_welcome(url, system, access, folder))
                if browser and not model.exists():
                    webbrowser.open(url)
                _keep_running(broker, redis, worker)


def _welcome(url: str, system: home.Running, access: Access, folder: Path) -> str:
    """Commands that read the password from a file: in an argument, other users could see it."""
    login = f"-h {LOOPBACK}\n-p {access.mqtt_port}\n-u {Mosquitto.user}\n-P {access.password}\n"
    for name, text in {"mosquitto_sub": login, "mosquitto_pub": login, "password": access.password}.items():
        write_atomically(folder / name, text.encode())
    there = shlex.quote(str(folder))
    topic = shlex.quote(Topics(system.site, system.prefix).of("positions"))
    channel = shlex.quote(f"{system.prefix}:{escape(system.site)}:position:*")
    cli = "valkey-cli" if "valkey" in Path(Redis.program()).name else "redis-cli"
    return f"""\
wifix is up. Other wifix commands find it with no flags; Ctrl-C stops it.
  Map    {url}
  Model  {system.model if Path(system.model).exists() else "none yet: survey and train on the map"}
  Data   {home.folder()}
  MQTT   XDG_CONFIG_HOME={there} mosquitto_sub -t {topic}
  Redis  REDISCLI_AUTH=$(cat {there}/password) {cli} -p {access.redis_port} psubscribe {channel}"""


def _keep_running(*services: Service) -> None:
    while True:
        time.sleep(1)
        for service in services:
            if not service.alive:
                log.warning("%s stopped; starting it again.", service.name.capitalize())
                service.stop()
                service.start()
