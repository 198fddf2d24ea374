"""Tests wait for conditions, never for a fixed time."""

import time

PATIENCE_S = 90


def wait_for(condition, what="", timeout=PATIENCE_S):
    """The first true value of `condition()`. `what` is text for the failure, or a function that gives it."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(
                f"gave up after {timeout} s waiting for {what() if callable(what) else what or condition}"
            )
        time.sleep(0.03)
    return value
