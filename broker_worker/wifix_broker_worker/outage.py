"""Say once that a server is away, and once that it is back."""

import logging

log = logging.getLogger(__name__)


class Outage:
    def __init__(self, server: str) -> None:
        self.server = server
        self.problem: str | None = None

    def begin(self, error: Exception) -> None:
        if self.problem is None:
            log.warning("%s; trying again", str(error).rstrip("."))
        self.problem = str(error)

    def end(self) -> None:
        if self.problem is not None:
            log.info("%s is back", self.server)
        self.problem = None
