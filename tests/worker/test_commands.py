"""`worker`, `watch`, `latest`, `history` and `forget`, as users run them."""

import csv
import signal
import urllib.error
import urllib.request

import pytest
import redis

from support.stream import changed, send, stored
from wifix.cli.times import duration, moment
from wifix.stack.process import free_port


def get(port, path):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}{path}"
        ) as r:
            return r.status, r.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def test_a_session_at_the_command_line(wifix, broker, redis_server, store, model_path, phone):
    port = free_port()
    worker, watch = wifix.start("worker", model_path, "--metrics", port), wifix.start("watch", "=1+1")
    worker.says("ready")
    watch.says("watching")
    send(broker.url, changed(phone, device="=1+1") + changed(phone[:3], device="other"))
    watch.until(lambda: len(watch.lines) == len(phone))
    assert watch.stop(signal.SIGINT) == 0
    stored(store, len(phone) + 3)

    assert wifix("history", "=1+1").lines == watch.lines
    latest = wifix("latest").lines
    assert (latest[0], latest[1]["device"]) == (watch.lines[-1], "other")
    span = ("--since", phone[2].t, "--until", phone[9].t, "--last", 2)
    rows = csv.DictReader(wifix("history", *span, "--csv").out.splitlines())
    assert [(row["device"], float(row["t"])) for row in rows] == [
        ("'=1+1", phone[8].t),
        ("'=1+1", phone[9].t),
        ("other", phone[2].t),
    ]

    assert "forgot" in wifix("forget", "other").err
    raw = redis.Redis.from_url(redis_server.url)
    raw.config_set("rdbcompression", "no")
    assert not any(b"other" in key + raw.dump(key) for key in raw.scan_iter())
    assert wifix("history", "other").lines == []

    assert f'wifix_scans_total{{outcome="ok"}} {len(phone) + 3}.0' in get(port, "/metrics")[1]
    assert get(port, "/healthz") == (200, "ok\n")
    redis_server.stop()
    worker.until(lambda: get(port, "/healthz")[0] == 503)
    assert "cannot reach Redis" in wifix("latest", status=1).err
    assert worker.stop() == 0


def test_times_as_people_type_them():
    assert [duration(text) for text in ("90", "1.5m", "24h", "7d")] == [90, 90, 86400, 604800]
    assert moment("2026-01-01T01:00+01:00") == moment("1767225600") == 1767225600
    assert moment("1h") == pytest.approx(moment("30m") - 1800, abs=100)
