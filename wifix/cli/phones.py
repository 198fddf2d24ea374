"""The commands for phones: `wifix collect` here, and `survey` and `doctor` from their own modules."""

import logging
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wifix.cli import options
from wifix.cli.doctor import doctor
from wifix.cli.phone_options import Interval, Names, Phones, phone_options, status_line
from wifix.cli.survey import survey

if TYPE_CHECKING:
    from wifix_collector.collector import Collector

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
def collect(
    phone: Phones = None,
    name: Names = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also add each scan that is sent to this recording.")
    ] = None,
    ssids: Annotated[bool, typer.Option("--ssids", help="Send the networks' names too.")] = False,
    seconds: Annotated[float | None, typer.Option(min=0, metavar="N", help="Stop after this long.")] = None,
    spool_mb: Annotated[
        int, typer.Option(min=1, metavar="N", help="Room on the disk for scans that wait for the broker.")
    ] = 256,
    interval: Interval = 1,
    mqtt: options.Mqtt = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Stream fresh Wi-Fi scans from Android phones to MQTT. Phones may come and go."""
    from wifix.stack.process import until_stopped
    from wifix_collector.collector import Collector
    from wifix_collector.recorder import Recorder
    from wifix_scans.wire import Topics

    recorder = Recorder(record) if record else None
    collector = Collector(
        phone_options(phone, name, interval),
        options.mqtt_url(mqtt),
        Topics(site, prefix),
        ssids=ssids,
        tap=lambda scan: recorder.append([scan]) if recorder else None,
        spool_bytes=spool_mb * 1_000_000,
    )
    with until_stopped(), collector, status_line() as show:
        end = time.monotonic() + (math.inf if seconds is None else seconds)
        while (left := end - time.monotonic()) > 0:
            show(_summary(collector))
            collector.fleet.wait(min(left, 0.5))
    log.info("Scans collected: %d.", sum(each.scans for each in collector.fleet.phones.values()))


def _summary(collector: "Collector") -> str:
    phones = [phone for phone in list(collector.fleet.phones.values()) if phone.name]
    lines = [
        f"{phone}: {phone.scans} scans, "
        + (
            f"{len(phone.last.bssid)} access points in the last"
            if phone.last and not phone.problem
            else "none coming"
        )
        for phone in phones
    ]
    return "\n".join([*lines, f"{collector.spool.size} waiting to be sent. Ctrl-C stops."])


app.command()(survey)
app.command()(doctor)
