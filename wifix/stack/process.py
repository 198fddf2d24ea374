"""Child processes that never outlive this one, and the ports they listen on."""

import os
import signal
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from random import SystemRandom
from typing import Any, Self

from wifix_scans.errors import WifixError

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


class Service(ABC):
    """A child that runs for the length of a `with` block, and can be stopped and started within it."""

    name: str
    process: Child | None = None

    @abstractmethod
    def start(self) -> Self: ...

    @property
    def alive(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if self.process:
            self.process.stop(how)
            self.process = None

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_: object) -> None:
        self.stop()


def python(module: str, *arguments: str) -> list[str]:
    """The command that runs one of our modules; -P keeps the user's own files from shadowing it."""
    return [sys.executable, "-P", "-m", module, *arguments]


@contextmanager
def until_stopped() -> Iterator[None]:
    """End the block quietly on Ctrl-C, SIGTERM or a closed terminal. Further signals are ignored."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup leaves it
        signals.append(signal.SIGHUP)

    def stop(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in signals:
        signal.signal(number, stop)
    with suppress(KeyboardInterrupt):
        yield


def is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((LOOPBACK, port)):
        return True
    return False


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection((LOOPBACK, port), timeout=1):
        return True
    return False


def free_port(preferred: int | None = None) -> int:
    """A free loopback port. None of these is lent to outgoing connections, so a restart finds it free."""
    port = preferred
    while not (port and is_free(port)):
        port = SystemRandom().randrange(11_000, 22_000)
    return port


def map_port(given: int | None) -> int:
    """Settled before anything starts, so that a taken port is reported at once."""
    if given and not is_free(given):
        raise WifixError(f"port {given} is taken or not allowed; choose another with --port")
    return given or free_port(8000 if given is None else None)
