"""`wifix doctor`."""

import logging
import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from wifix.cli import options
from wifix.cli.phone_options import Names, Phones, phone_options


def doctor(
    model: Annotated[
        Path | None, typer.Argument(help="A model to check. Default: that of `wifix up`.")
    ] = None,
    phone: Phones = None,
    name: Names = None,
    no_phone: Annotated[
        bool, typer.Option("--no-phone", help="Check only the servers and the model.")
    ] = False,
    wait: Annotated[
        float, typer.Option(min=1, max=3600, metavar="SECONDS", help="How long a phone may take to scan.")
    ] = 30,
    mqtt: options.Mqtt = None,
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Check the phones, broker, Redis, worker and model, and say what to do next. Exits 1 on a fault."""
    from wifix.checkup import Checkup
    from wifix.cli.output import printable, write_lines

    logging.getLogger("wifix_collector.fleet").setLevel(logging.ERROR)  # the findings say the same
    phones = None if no_phone else phone_options(phone, name, 0.5, wait)
    checkup, healthy = Checkup(options.mqtt_url(mqtt), options.redis_url(redis), site, prefix), True
    for finding in checkup.run(phones, model):
        healthy &= finding.status != "fault"
        if not sys.stdout.isatty():
            write_lines([finding])
            continue
        mark, colour = {"ok": ("✓", "green"), "fault": ("✗", "red"), "skipped": ("-", None)}[finding.status]
        lines = textwrap.wrap(printable(finding.message), 90, break_on_hyphens=False, break_long_words=False)
        typer.echo(f"{typer.style(mark, colour)} {finding.check:7}" + f"\n{'':9}".join(lines))
    raise typer.Exit(0 if healthy else 1)
