"""Child processes that never outlive this one, and the ports they listen on."""

import os
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from random import SystemRandom
from typing import Any

LOOPBACK = "127.0.0.1"
STOP_S = 15

# The guard's input closes when we die, even by kill -9; it then ends the child's process group.
_GUARD = """
read _
kill -s TERM -- "-$1"; kill -s CONT -- "-$1"
for _ in 1 2 3 4 5; do sleep 1; kill -s 0 -- "-$1" || exit; done
kill -s KILL -- "-$1"
"""


class Child(subprocess.Popen[Any]):
    """A process in a session of its own, so that Ctrl-C reaches only us and we stop things in order."""

    def __init__(self, command: Sequence[str | os.PathLike[str]], **options: Any) -> None:
        super().__init__(command, **{"stdin": subprocess.DEVNULL, **options}, start_new_session=True)
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "wifix-guard", str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Signal the process, kill it if it lingers, and return its exit status."""
        self.send_signal(how)
        self.send_signal(signal.SIGCONT)
        try:
            self.wait(STOP_S)
        except subprocess.TimeoutExpired:
            self.kill()
        self._guard.kill()
        self._guard.communicate()
        return self.wait()


def is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((LOOPBACK, port)):
        return True
    return False


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=1):
        return True
    return False


def free_port(preferred: int | None = None) -> int:
    """A free loopback port, below those lent to outgoing connections so that it is still free after a restart."""
    port = preferred
    while not (port and is_free(port)):
        port = SystemRandom().randrange(11_000, 22_000)
    return port
