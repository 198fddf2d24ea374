"""What the three ways to a phone (USB, TCP, an adb server) have in common."""

import re
from collections.abc import Callable
from typing import Protocol

_ADDRESS = re.compile(r"\[?(?P<host>[^\s\[\]]+?)\]?:(?P<port>\d+)|(?P<bare>\d+\.\d+\.\d+\.\d+)")


class Link(Protocol):
    """One connection to one phone. Whatever goes wrong is a `PhoneError`, and every call has a timeout."""

    address: str
    route: str

    def open(self, prompted: Callable[[], object]) -> None:
        """`prompted` is called when the phone starts to ask its user for permission."""

    def shell(self, command: str) -> str:
        """All that the command prints, never a part."""

    def close(self) -> None: ...


def host_and_port(phone: str) -> tuple[str, int] | None:
    """None for a serial number."""
    found = _ADDRESS.fullmatch(phone)
    return (found["host"] or found["bare"], int(found["port"] or 5555)) if found else None
