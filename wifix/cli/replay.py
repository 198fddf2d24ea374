"""`wifix replay`."""

import logging
import math
import time
from pathlib import Path
from typing import Annotated

import typer

from wifix.cli import options
from wifix.cli.files import Columns, read_scans
from wifix.cli.output import progress_bar

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def replay(
    recording: Annotated[Path, typer.Argument(help="A recording, or any file that `convert` reads.")],
    speed: Annotated[
        float, typer.Option(min=0, metavar="N", help="Times real time. 0: as fast as the workers take them.")
    ] = 1,
    column: Columns = None,
    mqtt: options.Mqtt = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Publish a recording's scans over MQTT, as if its devices were here now."""
    from wifix_collector.replay import replay
    from wifix_scans.wire import Topics

    if math.isnan(speed):
        raise typer.BadParameter("must be a number", param_hint="--speed")
    scans, start = read_scans([recording], column), time.monotonic()
    with progress_bar() as progress:
        replay(scans, options.mqtt_url(mqtt), Topics(site, prefix), speed, progress)
    log.info("Replayed %d scans in %.1f s.", len(scans), time.monotonic() - start)
