"""The `wifix` command. Each module imports its heavy parts inside its commands, so start-up stays short."""

import logging
import sys
from typing import Annotated

import typer

from wifix.cli import convert, evaluate, model, phones, replay, serve, stack, stream
from wifix_scans.errors import WifixError

app = typer.Typer(
    help="Wi-Fi indoor positioning. Start with `wifix demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
for module in (stack, phones, model, evaluate, convert, replay, stream, serve):
    app.add_typer(module.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("wifix", version("wifix"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


def main() -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("wifix", "wifix_scans", "wifix_models", "wifix_collector", "wifix_broker_worker"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app(prog_name="wifix")
    except WifixError as error:
        sys.exit(f"wifix: {error}")
    except OSError as error:
        sys.exit(f"wifix: {error.filename}: {error.strerror}" if error.filename else f"wifix: {error}")
