"""What the server is started with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Config:
    mqtt: str = field(repr=False)
    redis: str = field(repr=False)
    site: str = "default"
    prefix: str = "wifix"
    folder: Path  # for the page's survey, the model it trains, and replaced models
    model: Path  # need not exist yet
    layout: Path  # need not exist yet
    host: str = "127.0.0.1"
    port: int = 8000  # 0: any free one
    token: str | None = field(default=None, repr=False)
    truth: Callable[[], Mapping[str, tuple[float, float, int]]] | None = None  # a simulation's true places
