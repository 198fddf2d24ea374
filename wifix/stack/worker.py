"""`wifix worker` as a child process, so that it has a core to itself beside the map."""

import os
import subprocess
import sys
import threading
from typing import IO, Self

from wifix.stack.home import Running
from wifix.stack.process import Child, Service, python
from wifix_scans.errors import WifixError


class Worker(Service):
    """Waits for the model file if there is none yet, and reloads it when it changes."""

    name = "the worker"

    def __init__(self, system: Running, *flags: str) -> None:
        self.system, self.flags = system, flags
        self._ready = threading.Event()

    def start(self) -> Self:
        self.process = Child(
            python(
                "wifix", "worker", self.system.model, "--layout", self.system.layout, "--wait", *self.flags
            ),
            env=os.environ
            | self.system.variables(),  # where, unlike in arguments, others cannot see a password
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        threading.Thread(target=self._pass_on, args=[self.process.stderr], daemon=True).start()
        return self

    def wait_until_ready(self) -> None:
        while not self._ready.wait(0.1):
            if not self.alive:
                raise WifixError("the worker did not start")

    def _pass_on(self, lines: IO[str]) -> None:
        with lines:
            for line in lines:
                if line.startswith("ready"):
                    self._ready.set()
                elif self._ready.is_set() or not line.startswith(("waiting for the model", "loaded")):
                    sys.stderr.write(line)
