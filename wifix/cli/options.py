"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from wifix.stack.home import Running

Mqtt = Annotated[
    str | None,
    typer.Option(
        envvar="WIFIX_MQTT",
        metavar="URL",
        help="`mqtt://` or `mqtts://user:password@host:port`. Default: the running `wifix up`, else localhost.",
    ),
]
Redis = Annotated[
    str | None,
    typer.Option(
        envvar="WIFIX_REDIS",
        metavar="URL",
        help="`redis://` or `rediss://user:password@host:port`. Default: the running `wifix up`, else localhost.",
    ),
]
Site = Annotated[
    str, typer.Option(envvar="WIFIX_SITE", metavar="NAME", help="The site's name in topics and keys.")
]
Prefix = Annotated[str, typer.Option(envvar="WIFIX_PREFIX", help="What every topic and key starts with.")]
Layout = Annotated[
    Path | None, typer.Option(envvar="WIFIX_LAYOUT", help="The site description: plans, zones and anchor.")
]


def mqtt_url(given: str | None) -> str:
    return given or (up.mqtt if (up := _running()) else "mqtt://127.0.0.1:1883")


def redis_url(given: str | None) -> str:
    return given or (up.redis if (up := _running()) else "redis://127.0.0.1:6379")


def _running() -> "Running | None":
    from wifix.stack.home import running

    return running()
