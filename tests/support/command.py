"""The real `wifix` command, as a subprocess."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.waiting import PATIENCE_S, wait_for
from wifix.stack.process import Child


class Command(Child):
    """A running `wifix`. Its output goes to files, so it never blocks and can be read at any time."""

    def __init__(self, arguments, folder, env=None, **options):
        self._files = Path(tempfile.mkdtemp(dir=folder))
        changed = {
            name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None
        }
        with (self._files / "out").open("wb") as out, (self._files / "err").open("wb") as err:
            command = [sys.executable, "-m", "wifix", *map(str, arguments)]
            super().__init__(command, env=changed, **{"stdout": out, "stderr": err, **options})

    @property
    def out(self):
        return (self._files / "out").read_text(errors="replace")

    @property
    def err(self):
        return (self._files / "err").read_text(errors="replace")

    @property
    def lines(self):
        """The whole JSON lines on standard output so far."""
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    def until(self, condition):
        """Wait for `condition()`, and fail at once, with standard error, if the command ends first."""

        def met():
            ended = self.poll() is not None
            value = condition()
            assert value or not ended, f"ended with status {self.returncode}:\n{self.err}"
            return value

        return wait_for(met, lambda: f"{condition}; standard error:\n{self.err}")

    def says(self, text):
        self.until(lambda: text in self.err)
        return self

    def finish(self, status=0):
        """Wait for the end, and check the exit status (unless None) and that there is no traceback."""
        try:
            self.wait(2 * PATIENCE_S)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"never ended:\n{self.err}") from None
        assert status in (None, self.returncode), f"ended with status {self.returncode}:\n{self.err}"
        assert "Traceback" not in self.err, self.err
        return self


class Wifix:
    """Runs commands in `cwd`. In `env`, None unsets a variable."""

    def __init__(self, cwd, scratch):
        self.cwd, self.scratch, self.started = cwd, scratch, []

    def start(self, *arguments, **options):
        self.started.append(Command(arguments, self.scratch, **{"cwd": self.cwd, **options}))
        return self.started[-1]

    def __call__(self, *arguments, status=0, input=None, **options):
        with tempfile.TemporaryFile() as stdin:
            stdin.write(input.encode() if isinstance(input, str) else input or b"")
            stdin.seek(0)
            return self.start(*arguments, **{"stdin": stdin, **options}).finish(status)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for command in reversed(self.started):
            command.stop()
