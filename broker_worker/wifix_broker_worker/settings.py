"""What a worker can be told."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Durations are in seconds, and count from a scan's arrival."""

    model: Path
    mqtt: str
    redis: str
    layout: Path | None = None
    wait: bool = False  # for the model and the layout to appear
    site: str = "default"
    prefix: str = "wifix"
    client_id: str | None = None  # the slot's number is added
    share: bool | None = None  # None: while there are other workers, if the broker says that it can
    silence: float = 120.0  # until a device leaves its zone
    expiry: float = 3600.0  # until its state and latest position are deleted
    retention: float = 86400.0  # of the history
    history_size: int = 10_000  # positions of one device
