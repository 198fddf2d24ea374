"""Prometheus metrics and the health check."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from wifix_scans.errors import WifixError

OUTCOMES = ("ok", "unknown", "late", "repeated", "malformed", "flood", "failed")


class Metrics:
    """No label names a device."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        scans = Counter("wifix_scans", "Messages, by what became of them.", ["outcome"], registry=registry)
        self._scans = {outcome: scans.labels(outcome) for outcome in OUTCOMES}
        self.conflicts = Counter(
            "wifix_conflicts", "Devices placed again because another worker was first.", registry=registry
        )
        self.reloads = Counter(
            "wifix_reloads", "Changed model and layout files.", ["outcome"], registry=registry
        )
        self.batch_seconds = Histogram(
            "wifix_batch_seconds", "Time to place and store a batch.", registry=registry
        )
        self.backlog = Gauge("wifix_backlog", "Messages received and not yet placed.", registry=registry)
        self.healthy = Gauge("wifix_healthy", "1 while the health check passes.", registry=registry)

    def count(self, outcome: str, scans: int = 1) -> None:
        if scans:
            self._scans[outcome].inc(scans)


@contextmanager
def serving(address: str, metrics: Metrics, problem: Callable[[], str | None]) -> Iterator[None]:
    """Serve `/metrics` and `/healthz` on `[HOST:]PORT`."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, body = 404, b"see /metrics and /healthz\n"
            if (path := self.path.partition("?")[0]) == "/metrics":
                status, body = 200, generate_latest(metrics.registry)
            elif path == "/healthz":
                reason = problem()
                status, body = 503 if reason else 200, f"{reason or 'ok'}\n".encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    host, _, port = address.rpartition(":")
    try:
        server = ThreadingHTTPServer((host or "127.0.0.1", int(port)), Handler)
    except (ValueError, OverflowError):
        raise WifixError(f"write the metrics address as PORT or HOST:PORT, not {address!r}") from None
    except OSError as error:
        raise WifixError(f"cannot serve metrics on {address}: {error.strerror}") from None
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
