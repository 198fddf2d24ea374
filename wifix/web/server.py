"""Run the map and the API."""

import errno
import ipaddress
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from wifix.web import peers, tokens
from wifix.web.app import build
from wifix.web.config import Config
from wifix.web.guard import Guard
from wifix.web.venue import Venue
from wifix_scans.errors import WifixError


@contextmanager
def running(config: Config) -> Iterator[str]:
    """Serve from a thread. Gives the address to open, which holds the token if one had to be made."""
    with _listen(config.host, config.port) as listener:
        host, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(host)
        shown = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
        url = f"http://{shown}:{port}"
        if config.token or not address.is_loopback:
            token, trust_owner = tokens.checked(config.token, f"serving on {config.host}"), False
        else:
            token, trust_owner = secrets.token_hex(16), peers.can_tell(host)
            url += "" if trust_owner else f"/#token={token}"
        with Venue(config) as venue:
            server = uvicorn.Server(
                uvicorn.Config(
                    Guard(build(venue), token, trust_owner),
                    lifespan="off",
                    log_config=None,
                    log_level="error",  # below that it would log paths, which may hold a token
                    access_log=False,
                    proxy_headers=False,  # they would let a client say who it is
                    server_header=False,
                    timeout_graceful_shutdown=5,
                    ws_max_size=1 << 16,
                )
            )
            thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
            thread.start()
            try:
                yield url
            finally:
                venue.closing.set()
                server.should_exit = True
                thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise WifixError(f"port {port} is in use; choose another with --port") from None
        raise WifixError(f"cannot serve on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
