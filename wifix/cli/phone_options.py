"""What `collect`, `survey` and `doctor` share."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from wifix_collector.options import PhoneOptions

Phones = Annotated[
    list[str] | None,
    typer.Option(
        "--phone",
        envvar="WIFIX_PHONE",
        metavar="SERIAL|HOST:PORT",
        help="Read only this phone; may be repeated. Default: every attached phone.",
    ),
]
Names = Annotated[
    list[str] | None,
    typer.Option(
        "--name",
        envvar="WIFIX_NAME",
        metavar="[PHONE=]NAME",
        help="What to call a phone. Default: its model and a code that hides its serial number.",
    ),
]
Interval = Annotated[
    float, typer.Option(min=0.05, max=5, metavar="SECONDS", help="How often to look for a new scan.")
]


def phone_options(
    phones: list[str] | None, names: list[str] | None, interval: float = 1, patience: float = 30
) -> "PhoneOptions":
    from wifix.stack import home
    from wifix_collector.options import PhoneOptions

    named = dict(text.split("=", 1) if "=" in text else ["", text] for text in names or ())
    if len(set(named.values())) < len(names or ()):
        raise typer.BadParameter("give each phone one name of its own, as PHONE=NAME", param_hint="--name")
    return PhoneOptions(home.folder(), phones or (), named, interval=interval, patience=patience)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Text that is rewritten in place on a terminal, below any messages. Elsewhere it is not shown."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        # The log's handler holds the stream that Rich has just replaced.
        handlers = [each for each in logging.root.handlers if isinstance(each, logging.StreamHandler)]
        streams = [handler.setStream(sys.stderr) for handler in handlers]
        try:
            yield lambda text: live.update(Text(text), refresh=True)
        finally:
            for handler, stream in zip(handlers, streams, strict=True):
                handler.setStream(stream or handler.stream)
