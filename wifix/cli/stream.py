"""`wifix worker`, and the commands that read what it stores: `watch`, `latest`, `history` and `forget`."""

import gc
import signal
import sys
from contextlib import nullcontext, suppress
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wifix.cli import options
from wifix.cli.times import Moment, duration

if TYPE_CHECKING:
    from wifix_broker_worker.store import Store

app = typer.Typer()

Device = Annotated[str | None, typer.Argument(help="One device's name. Default: every device.")]


def _duration(name: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        envvar=f"WIFIX_{name}", parser=duration, metavar="TIME", help=meaning, rich_help_panel="What is kept"
    )
    return option


@app.command()
def worker(
    model: Annotated[Path, typer.Argument(help="A model file from `wifix train`.")],
    layout: options.Layout = None,
    wait: Annotated[
        bool,
        typer.Option("--wait", envvar="WIFIX_WAIT", help="Wait for a model or layout that is not there yet."),
    ] = False,
    mqtt: options.Mqtt = None,
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
    client_id: Annotated[
        str | None,
        typer.Option(
            envvar="WIFIX_CLIENT_ID", help="MQTT client ids are this and `-0`, `-1`… Default: PREFIX-SITE."
        ),
    ] = None,
    share: Annotated[
        bool | None,
        typer.Option(
            envvar="WIFIX_SHARE", help="Use a `$share` subscription. Default: with other workers, if offered."
        ),
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(envvar="WIFIX_METRICS", metavar="[HOST:]PORT", help="Serve `/metrics` and `/healthz`."),
    ] = None,
    silence: Annotated[float, _duration("SILENCE", "A device this long unheard leaves its zone.")] = "2m",  # type: ignore[assignment]
    expiry: Annotated[float, _duration("EXPIRY", "A device this long unheard leaves `latest`.")] = "1h",  # type: ignore[assignment]
    retention: Annotated[float, _duration("RETENTION", "How long the history is kept.")] = "24h",  # type: ignore[assignment]
    history_size: Annotated[
        int,
        typer.Option(
            envvar="WIFIX_HISTORY_SIZE",
            min=1,
            help="Positions kept for a device.",
            rich_help_panel="What is kept",
        ),
    ] = 10_000,
) -> None:
    """Turn the scans on MQTT into positions in Redis and on MQTT.

    Start as many as the load needs. The model and the layout are loaded again whenever their files change.
    """
    from wifix_broker_worker.metrics import serving
    from wifix_broker_worker.settings import Settings
    from wifix_broker_worker.worker import Worker

    settings = Settings(
        model=model,
        layout=layout,
        wait=wait,
        mqtt=options.mqtt_url(mqtt),
        redis=options.redis_url(redis),
        site=site,
        prefix=prefix,
        client_id=client_id,
        share=share,
        silence=min(silence, expiry),
        expiry=expiry,
        retention=retention,
        history_size=history_size,
    )
    running = Worker(settings)
    gc.set_threshold(100_000)  # scans make no cycles, and looking for some takes a fifteenth of the time
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: running.stop())
    with serving(metrics, running.metrics, running.problem) if metrics else nullcontext():
        running.run()


def _store(redis: str | None, site: str, prefix: str) -> "Store":
    from wifix_broker_worker.store import Store

    return Store(options.redis_url(redis), site, prefix)


def _say_none(what: str, device: str | None, site: str) -> None:
    print(f"no {what} {'' if device is None else f'of {device!r} '}at site {site!r}", file=sys.stderr)


@app.command()
def watch(
    device: Device = None,
    events: Annotated[bool, typer.Option("--events", help="Show zone events instead.")] = False,
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Show positions as they come, until Ctrl-C."""
    from wifix.cli.output import show_positions
    from wifix.cli.tables import show_events
    from wifix_scans.records import Position, ZoneEvent

    with (
        _store(redis, site, prefix) as store,
        store.subscribe(device, positions=not events, events=events) as feed,
        suppress(KeyboardInterrupt),
    ):
        print(f"watching site {site!r} on {store.redis.where}", file=sys.stderr)
        batches = (feed.read() for _ in count())
        if events:
            show_events([one for one in batch if isinstance(one, ZoneEvent)] for batch in batches)
        else:
            show_positions([one for one in batch if isinstance(one, Position)] for batch in batches)


@app.command()
def latest(
    device: Device = None,
    zones: Annotated[bool, typer.Option("--zones", help="Show who is in each zone instead.")] = False,
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Show where each device is now."""
    from wifix.cli.output import show_positions
    from wifix.cli.tables import show_occupancy

    with _store(redis, site, prefix) as store:
        if zones:
            show_occupancy({z: names for z, names in store.occupancy().items() if device in (None, *names)})
        elif positions := store.latest(device):
            show_positions([positions])
        else:
            _say_none("live position", device, site)


@app.command()
def history(
    device: Device = None,
    since: Moment = None,
    until: Moment = None,
    last: Annotated[
        int | None, typer.Option(min=1, help="Only this many of each device, the newest.")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV, for a spreadsheet.")] = False,
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Show or export past positions, device by device, in the order of their scans' times."""
    from wifix.cli.output import show_positions
    from wifix.cli.tables import write_csv

    with _store(redis, site, prefix) as store:
        histories = store.history(device, since, until, last)
        if first := next(histories, None):
            (write_csv if csv else show_positions)(chain([first], histories))
        else:
            _say_none("history" if since is until is None else "history in that time", device, site)


@app.command()
def forget(
    device: Annotated[str, typer.Argument(help="The device's name.")],
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Delete a device's history, latest position and window."""
    with _store(redis, site, prefix) as store:
        if store.forget(device):
            print(f"forgot {device!r}", file=sys.stderr)
        else:
            _say_none("trace", device, site)
