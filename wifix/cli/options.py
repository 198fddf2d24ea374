"""Options that several commands share."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from wifix.stack.home import Running


def _as_up(context: typer.Context, option: typer.CallbackParam, value: str) -> str:
    """A command that goes to the servers of the running `wifix up` takes its site and prefix too."""
    source = context.get_parameter_source(name := str(option.name))
    elsewhere = any(
        context.params.get(url) or os.environ.get(f"WIFIX_{url.upper()}") for url in ("mqtt", "redis")
    )
    if source and source.name == "DEFAULT" and not elsewhere and (up := _running()):
        return str(getattr(up, name))
    return value


Mqtt = Annotated[
    str | None,
    typer.Option(
        envvar="WIFIX_MQTT",
        metavar="URL",
        help="`mqtt://` or `mqtts://user:password@host:port`. Default: `wifix up`'s, else localhost.",
    ),
]
Redis = Annotated[
    str | None,
    typer.Option(
        envvar="WIFIX_REDIS",
        metavar="URL",
        help="`redis://` or `rediss://user:password@host:port`. Default: `wifix up`'s, else localhost.",
    ),
]
Site = Annotated[
    str,
    typer.Option(
        envvar="WIFIX_SITE", metavar="NAME", callback=_as_up, help="The site's name in topics and keys."
    ),
]
Prefix = Annotated[
    str, typer.Option(envvar="WIFIX_PREFIX", callback=_as_up, help="What every topic and key starts with.")
]
Layout = Annotated[
    Path | None, typer.Option(envvar="WIFIX_LAYOUT", help="The site description: plans, zones and anchor.")
]


def mqtt_url(given: str | None) -> str:
    return given or (up.mqtt if (up := _running()) else _usual("mqtt://127.0.0.1:1883"))


def redis_url(given: str | None) -> str:
    return given or (up.redis if (up := _running()) else _usual("redis://127.0.0.1:6379"))


def _usual(url: str) -> str:
    logging.getLogger(__name__).info("no `wifix up` is running, so trying %s", url)
    return url


def _running() -> "Running | None":
    from wifix.stack.home import running

    return running()
