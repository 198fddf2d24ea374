"""Which phones to read, and how."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class PhoneOptions:
    folder: Path  # private: holds the spool, and the secret behind default names
    phones: Sequence[str] = ()  # serial numbers and HOST:PORT addresses; none means every attached phone
    names: Mapping[str, str] = field(default_factory=dict)  # by serial number or address; "" for a lone phone
    key: Path = field(default_factory=lambda: Path.home() / ".android" / "adbkey")
    use_server: bool = True  # go through an adb server if one is running
    interval: float = 1.0  # seconds between looks at a phone's table
    patience: float = 30.0  # seconds without a fresh scan before that is a problem
    timeout: float = 15.0  # seconds that one command may take
