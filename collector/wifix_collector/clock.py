"""The `t` and `run` of collected scans."""

import secrets
import time

STEP_S = 2.0


def new_run() -> str:
    return secrets.token_hex(6)


class RunClock:
    """Unix time that never goes back within a run. A step of the clock, or a sleep, starts a new run."""

    def __init__(self) -> None:
        self._run, self._offset = new_run(), time.time() - time.monotonic()

    def stamp(self) -> tuple[str, float]:
        steady = time.monotonic()
        if abs((offset := time.time() - steady) - self._offset) > STEP_S:
            self._run, self._offset = new_run(), offset
        return self._run, round(steady + self._offset, 3)
