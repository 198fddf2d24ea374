"""Stand-ins written in Python, so that the demo runs where no server is installed. They keep nothing."""

import asyncio
import sys
from pathlib import Path

from wifix.stack.process import LOOPBACK, python
from wifix.stack.servers import Server


class Amqtt(Server):
    programs, scheme, user, tuned = ("amqtt",), "mqtt", "default", ""

    def command(self) -> list[str]:
        return python(__name__, self.scheme, str(self.port))


class Fakeredis(Amqtt):
    programs, scheme = ("fakeredis",), "redis"

    def command(self) -> list[str]:
        self._write("password", self.password or "")
        return super().command()


async def _serve_mqtt(port: int) -> None:
    from amqtt.broker import Broker

    anyone = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}
    await Broker(
        {"listeners": {"default": {"type": "tcp", "bind": f"{LOOPBACK}:{port}"}}, "plugins": anyone}
    ).start()
    await asyncio.Event().wait()


def _serve_redis(port: int) -> None:
    from fakeredis import FakeServer, TcpFakeServer

    server = TcpFakeServer((LOOPBACK, port))
    server.fake_server = FakeServer(config={b"requirepass": Path("password").read_bytes().strip()})
    server.serve_forever()


if __name__ == "__main__":
    if sys.argv[1] == "mqtt":
        asyncio.run(_serve_mqtt(int(sys.argv[2])))
    else:
        _serve_redis(int(sys.argv[2]))
