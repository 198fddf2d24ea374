"""From a URL to Redis or Redis Cluster, with errors that users can act on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha1
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from wifix_scans.errors import WifixError
from wifix_scans.mqtt import redact

TIMEOUT_S = 5.0

# What an access control list must allow.
READER_COMMANDS = ["ping", "select", "time", "hget", "hvals", "zrange", "subscribe", "psubscribe"]
WORKER_COMMANDS = [
    *READER_COMMANDS,
    *("evalsha", "script|load", "publish", "expire", "set", "exists", "del"),
    *("hmget", "hset", "hdel", "zadd", "zcard", "zlexcount", "zrem"),
]
CLUSTER_COMMANDS = ["cluster|slots", "command"]

Command = Sequence[str | bytes | float]

_TLS_FILES = {"ca": "ssl_ca_certs", "cert": "ssl_certfile", "key": "ssl_keyfile"}
_scripts: list[str] = []


class StoreError(WifixError):
    """Redis cannot be used with this URL as things stand: a bad URL, login, certificate or access list."""


class StoreAwayError(StoreError):
    """Redis does not answer, or takes no writes, which may pass."""


def script(name: str) -> tuple[str, str]:
    """The start of the command that runs one of this package's Lua files."""
    _scripts.append((files(__package__) / "lua" / f"{name}.lua").read_text(encoding="utf-8"))
    return "EVALSHA", sha1(_scripts[-1].encode(), usedforsecurity=False).hexdigest()


class Connection:
    """Connects on first use. Threads may share it."""

    def __init__(self, url: str) -> None:
        self.where = f"Redis at {redact(url)}"
        try:
            parts = urlsplit(url)
            query = dict(parse_qsl(parts.query, keep_blank_values=True))
            self._url = url.partition("?")[0]
            if "@" in parts.query + parts.fragment or not (parts.hostname or parts.scheme == "unix"):
                raise ValueError
            if parts.scheme != "unix":
                int(parts.path.strip("/") or 0)
            redis.connection.parse_url(self._url)  # type: ignore[no-untyped-call]
        except ValueError:
            raise StoreError(
                f"{redact(url)} is not a Redis URL. Write redis://HOST:PORT or "
                "rediss://USER:PASSWORD@HOST:PORT, with any / ? # or @ in the password percent-encoded"
            ) from None
        if query.keys() - (_TLS_FILES.keys() if parts.scheme == "rediss" else set()):
            raise StoreError(f"{redact(url)}: the only options are ca, cert and key, and they need rediss://")
        self._options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": TIMEOUT_S,
            "socket_connect_timeout": TIMEOUT_S,
            "retry": Retry(NoBackoff(), 1),  # once, for a pooled connection that has gone stale
            **({"ssl_check_hostname": True} if parts.scheme == "rediss" else {}),
            **{_TLS_FILES[name]: path for name, path in query.items()},
        }

    @cached_property
    def client(self) -> Any:
        single = redis.Redis.from_url(self._url, **self._options)
        hello = single.execute_command("HELLO", 2)  # type: ignore[no-untyped-call]
        if b"cluster" not in hello:
            return single
        single.close()
        return redis.RedisCluster.from_url(self._url, **self._options)

    def clustered(self) -> bool:
        with self.explaining():
            return isinstance(self.client, redis.RedisCluster)

    def run(self, commands: Sequence[Command]) -> list[Any]:
        """Send the commands in one go, and give their replies."""
        if not commands:
            return []
        with self.explaining():
            replies = self._pipe(commands)
            unknown = [i for i, reply in enumerate(replies) if isinstance(reply, exceptions.NoScriptError)]
            if unknown:
                for source in _scripts:
                    self.client.script_load(source)
                for i, reply in zip(unknown, self._pipe([commands[i] for i in unknown]), strict=True):
                    replies[i] = reply
            for reply in replies:
                if isinstance(reply, Exception):
                    raise reply
            return replies

    def _pipe(self, commands: Sequence[Command]) -> list[Any]:
        pipeline = self.client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        replies: list[Any] = pipeline.execute(raise_on_error=False)
        return replies

    def now(self) -> float:
        """The time by the clock of Redis, which is the one that all workers share."""
        with self.explaining():
            seconds, microseconds = self.client.time()
        return float(seconds + microseconds / 1e6)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthenticationError:
            raise StoreError(
                f"{self.where} refused the login; check the user and password in the URL"
            ) from None
        except (exceptions.RedisError, exceptions.RedisClusterException, OSError) as error:
            text = str(error)
            if "CERTIFICATE_VERIFY_FAILED" in text:
                raise StoreError(
                    f"the certificate of {self.where} is not trusted. For your own CA, add ?ca=FILE ({text})"
                ) from None
            if isinstance(error, exceptions.NoPermissionError) or "user executing the script" in text:
                raise StoreError(f"{self.where} does not allow this user enough: {text}") from None
            if isinstance(error, exceptions.ResponseError):
                raise StoreAwayError(f"{self.where} answers: {text}") from None
            raise StoreAwayError(f"cannot reach {self.where}: {text}") from None

    def close(self) -> None:
        if client := self.__dict__.pop("client", None):
            client.close()
