"""`wifix demo`, `up`, `env` and `sample`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from wifix.cli import options
from wifix_scans.errors import WifixError

log = logging.getLogger(__name__)
app = typer.Typer()

Headless = Annotated[bool, typer.Option("--headless", help="Open no browser.")]
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help="The map's port. Default: 8000, or any if taken."),
]


@app.command()
def demo(
    headless: Headless = False,
    seconds: Annotated[
        float | None, typer.Option(min=0, metavar="N", help="Stop this long after the first position.")
    ] = None,
    port: Port = None,
    passengers: Annotated[
        int, typer.Option(min=1, max=2000, metavar="N", help="How many walk at once.")
    ] = 24,
    servers: Annotated[
        Literal["auto", "builtin"],
        typer.Option(
            envvar="WIFIX_SERVERS", help="`builtin`: Python stand-ins, even if the servers are installed."
        ),
    ] = "auto",
) -> None:
    """Run the whole system on a simulated airport terminal."""
    from wifix.stack.process import map_port, until_stopped

    with until_stopped():
        from wifix.stack.demo import demo

        demo(passengers, seconds, map_port(port), browser=not headless, builtin=servers == "builtin")


@app.command()
def up(
    model: Annotated[
        Path | None,
        typer.Argument(help="Default: the one trained on the map, where the survey opens if none is."),
    ] = None,
    layout: options.Layout = None,
    port: Port = None,
    headless: Headless = False,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Start a broker, Redis, a worker and the map on this machine. Data is kept between runs."""
    from wifix.stack.process import map_port, until_stopped

    with until_stopped():
        from wifix.stack.up import up

        up(model, layout, map_port(port), site, prefix, browser=not headless)


@app.command()
def env() -> None:
    """Give your programs the URLs of the running `wifix up`, with passwords: `eval "$(wifix env)"`."""
    from wifix.stack import home

    if not (system := home.running()):
        raise WifixError("`wifix up` is not running")
    for name, value in system.variables().items():
        print(f"export {name}={shlex.quote(value)}")


@app.command()
def sample(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write the simulated terminal's survey, a walk and its site description, to try commands on."""
    import msgspec

    from wifix.simulation import Terminal
    from wifix.simulation.site import write_site

    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise WifixError(f"{folder} is not empty")
    terminal, encode = Terminal(), msgspec.json.Encoder().encode_lines
    (folder / "survey.jsonl").write_bytes(encode(terminal.survey()))
    (folder / "walk.jsonl").write_bytes(encode(terminal.walk(count=10, seconds=120)))
    places = (f"{bssid},{x:.2f},{y:.2f},{floor}\n" for bssid, (x, y, floor) in terminal.ap_places.items())
    (folder / "aps.csv").write_text("bssid,x,y,floor\n" + "".join(places))
    write_site(folder)
    log.info(
        "Wrote survey.jsonl, walk.jsonl, aps.csv, site.json and its plan in %s. All are simulated.", folder
    )
