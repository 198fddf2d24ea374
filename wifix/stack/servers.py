"""A private Mosquitto and a private Redis or Valkey, each in a folder and on a loopback port."""

import base64
import hashlib
import os
import secrets
import shutil
import subprocess
import sys
import time
from abc import abstractmethod
from pathlib import Path
from typing import Self

from wifix.stack.process import LOOPBACK, Child, Service, free_port, is_listening
from wifix_scans.errors import WifixError

START_S = 60
INSTALL = """\
  Debian, Ubuntu:  sudo apt-get install mosquitto redis-server
  macOS:           brew install mosquitto redis
  conda:           conda install -c conda-forge mosquitto redis-server"""


def find_program(*names: str) -> str | None:
    """Look on PATH, beside this Python, and in the `sbin` folders where Mosquitto often is."""
    folders = [*os.get_exec_path(), f"{sys.prefix}/bin", f"{sys.prefix}/servers/bin"]
    path = os.pathsep.join([*folders, *(str(Path(folder).parent / "sbin") for folder in folders)])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


class Server(Service):
    """`settings` replace the tuned lines of configuration: "" gives the server's own defaults."""

    programs: tuple[str, ...]
    tuned: str
    scheme: str
    user: str

    def __init__(
        self, folder: Path, port: int | None = None, password: str | None = None, settings: str | None = None
    ) -> None:
        self.folder, self.port, self.password = folder, port or free_port(), password
        self.settings = self.tuned if settings is None else settings
        self.name = self.programs[0]
        self.log = folder / f"{self.name}.log"

    @property
    def url(self) -> str:
        login = f"{self.user}:{self.password}@" if self.password else ""
        return f"{self.scheme}://{login}{LOOPBACK}:{self.port}"

    @abstractmethod
    def command(self) -> list[str]:
        """Write the configuration into the folder, and give the command that runs there."""

    @classmethod
    def program(cls) -> str:
        if found := find_program(*cls.programs):
            return found
        raise WifixError(
            f"{' or '.join(cls.programs)} is not installed. Install the servers with one of:\n{INSTALL}"
        )

    def start(self) -> Self:
        """Return once it listens. After `stop` or `kill`, it starts again with the same port and data."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.log.open("wb") as log:
            self.process = Child(
                self.command(), cwd=self.folder, stdout=log, stderr=subprocess.STDOUT, umask=0o077
            )
        deadline = time.monotonic() + START_S
        while not is_listening(self.port):
            if not self.alive or time.monotonic() > deadline:
                self.kill()
                raise WifixError(
                    f"{self.name} did not start:\n{self.log.read_text(errors='replace')[-1000:]}"
                )
            time.sleep(0.01)
        return self

    def _write(self, name: str, *lines: str) -> str:
        (self.folder / name).touch(0o600)
        (self.folder / name).write_text("\n".join([*lines, ""]))
        return name


class Mosquitto(Server):
    programs = ("mosquitto",)
    scheme, user = "mqtt", "wifix"
    tuned = """
persistence true
autosave_interval 5
max_inflight_messages 1024
max_queued_messages 1000000
max_queued_bytes 1000000000
max_packet_size 1048576
set_tcp_nodelay true
connection_messages false
"""

    def command(self) -> list[str]:
        access = "allow_anonymous true"
        if self.password:
            access = (
                f"password_file {self._write('mosquitto.passwd', password_line(self.user, self.password))}"
            )
        # Started as root, Mosquitto would become a user who cannot read the folder.
        stay = ["user root"] if os.geteuid() == 0 else []
        listener = f"listener {self.port} {LOOPBACK}"
        return [self.program(), "-c", self._write("mosquitto.conf", *stay, listener, access, self.settings)]


def password_line(user: str, password: str) -> str:
    """What `mosquitto_passwd` writes; as that program's argument, others could see the password."""
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, 101)
    return f"{user}:$7$101${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


class Redis(Server):
    programs = ("redis-server", "valkey-server")
    scheme, user = "redis", "default"
    tuned = """
appendonly yes
appendfsync everysec
save ""
"""

    def command(self) -> list[str]:
        access = [f"requirepass {self.password}"] if self.password else []
        listener = f"bind {LOOPBACK}\nport {self.port}"
        return [self.program(), "./" + self._write("redis.conf", listener, *access, self.settings)]
