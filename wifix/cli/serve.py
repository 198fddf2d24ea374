"""`wifix serve` and `wifix token`."""

import logging
import threading
from pathlib import Path
from typing import Annotated

import typer

from wifix.cli import options

app = typer.Typer()
log = logging.getLogger(__name__)

Token = Annotated[
    str | None,
    typer.Option(
        envvar="WIFIX_TOKEN",
        help="The operator's token. Prefer the variable: other users can see a command's arguments.",
    ),
]


@app.command()
def serve(
    model: Annotated[
        Path | None,
        typer.Argument(help="The workers' model file; it need not exist yet. Default: `wifix up`'s."),
    ] = None,
    layout: options.Layout = None,
    folder: Annotated[
        Path | None,
        typer.Option(help="Where a survey made on the map is kept. Default: `wifix up`'s folder."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free port.")] = 8000,
    token: Token = None,
    mqtt: options.Mqtt = None,
    redis: options.Redis = None,
    site: options.Site = "default",
    prefix: options.Prefix = "wifix",
) -> None:
    """Serve the live map and the HTTP API."""
    from wifix.stack import home
    from wifix.stack.process import until_stopped
    from wifix.web.config import Config
    from wifix.web.server import running

    usual_model, usual_layout = (folder / "model.wifix", folder / "site.json") if folder else home.paths()
    config = Config(
        mqtt=options.mqtt_url(mqtt),
        redis=options.redis_url(redis),
        site=site,
        prefix=prefix,
        folder=(folder or home.folder()).absolute(),
        model=model or usual_model,
        layout=layout or usual_layout,
        host=host,
        port=port,
        token=token,
    )
    with until_stopped(), running(config) as url:
        if model and not model.exists():
            log.warning("%s does not exist yet; survey and train on the map to make it.", model)
        log.info("The map is at %s and its API is described at /docs. Ctrl-C stops it.", url)
        threading.Event().wait()


@app.command("token")
def device_token(
    device: Annotated[str, typer.Argument(help="The name that its scans will have.")], token: Token = None
) -> None:
    """Print a token that lets one device send scans over HTTP, and read no one else's position."""
    from wifix.web import tokens

    print(tokens.for_device(tokens.checked(token, "signing a device's token"), device))
