import signal

import httpx
import psutil
import pytest

from support.waiting import wait_for
from wifix.stack.process import free_port


def gone(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return wait_for(lambda: not any(map(running, processes)), f"the end of {processes}")


def test_passengers_and_the_mate7_are_placed_on_real_servers_until_ctrl_c(wifix, tmp_path, wifix_home):
    port = free_port()
    demo = wifix.start("demo", "--headless", "--port", port, env={"TMPDIR": tmp_path})
    demo.until(lambda: {"passenger-1", "passenger-24"} <= {line["device"] for line in demo.lines})
    assert httpx.get(f"http://127.0.0.1:{port}/openapi.json", trust_env=False).json()["paths"]
    children = psutil.Process(demo.pid).children(recursive=True)
    assert "mosquitto" in {child.name() for child in children}
    assert demo.stop(signal.SIGINT) == 0
    demo.finish()
    gone(children)
    assert not [*tmp_path.iterdir(), *wifix_home.iterdir()]

    errors = sorted(line["error"] for line in demo.lines if line["status"] == "ok")
    assert 0 < errors[len(errors) // 2] < 8
    assert any(line.get("zone") for line in demo.lines)
    assert "Error against the simulated truth" in demo.err


def test_it_runs_on_the_built_in_servers_and_stops_by_itself(wifix):
    demo = wifix("demo", "--headless", "--seconds", 1, "--port", 0, env={"WIFIX_SERVERS": "builtin"})
    assert "built-in servers" in demo.err
    assert "ok" in {line["status"] for line in demo.lines}


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_is_left_by_a_signal_during_start_up(wifix, tmp_path, how):
    demo = wifix.start("demo", "--headless", "--port", 0, env={"TMPDIR": tmp_path}).says("Training")
    children = psutil.Process(demo.pid).children(recursive=True)
    assert len(children) >= 3
    assert demo.stop(how) == (0 if how == signal.SIGTERM else -how)
    gone(children)


def test_a_taken_port_is_reported_at_once(wifix, broker):
    assert "is taken" in wifix("demo", "--headless", "--port", broker.port, status=1).err
