"""What each phone is called. No name is in use twice, though one phone may be on a cable and the network."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from wifix_collector.keys import pseudonym
from wifix_collector.options import PhoneOptions
from wifix_collector.problems import PhoneError, Problem
from wifix_scans.errors import WifixError
from wifix_scans.records import MAX_NAME

_NO_SERIAL = ("", "unknown", "0123456789ABCDEF")  # the last is shared by many cheap phones


class Names:
    def __init__(self, options: PhoneOptions) -> None:
        if not all(0 < len(name) <= MAX_NAME and name.isprintable() for name in options.names.values()):
            raise WifixError(f"a phone's name must have 1 to {MAX_NAME} printable characters")
        self._given, self._folder = dict(options.names), options.folder
        self._in_use: set[str] = set()
        self._lock = threading.Lock()

    @contextmanager
    def claim(self, serial: str, address: str, model: str) -> Iterator[str]:
        serial = address if serial in _NO_SERIAL else serial
        with self._lock:
            name = self._given.get(serial) or self._given.get(address)
            if not name and "" in self._given:  # a name given to no phone goes to the first, for good
                name = self._given[serial] = self._given.pop("")
            if not name:
                slug = "-".join(re.findall("[a-z0-9]+", model.lower()))[:24] or "phone"
                name = f"{slug}-{pseudonym(serial, self._folder)}"
            if name in self._in_use:
                raise PhoneError(Problem.TWIN, f"The name is {name}")
            self._in_use.add(name)
        try:
            yield name
        finally:
            self._in_use.discard(name)
