"""A venue's own servers: a default Mosquitto, and a Redis with just the users that the IT page asks for."""

import re
from pathlib import Path

import redis

PAGE = (Path(__file__).parents[2] / "docs" / "it.md").read_text()


def test_the_it_pages_users_are_enough(wifix, make_broker, make_redis, model_path, walk_path, walk):
    broker, server = make_broker(settings=""), make_redis(settings="")
    with redis.from_url(server.url) as admin:
        for command in re.findall("^ACL SETUSER .*", PAGE, re.MULTILINE):
            admin.execute_command(*command.replace("wifix:default", "it-42:T2").split())
        admin.execute_command("ACL", "SETUSER", "default", "off")
    names = {"WIFIX_PREFIX": "it-42", "WIFIX_SITE": "T2", "WIFIX_MQTT": broker.url}
    worker, reader = (
        names | {"WIFIX_REDIS": server.url.replace("//", f"//wifix-{user}:PASSWORD@")}
        for user in ("worker", "reader")
    )

    wifix.start("worker", model_path, "--no-share", env=worker).says("ready")
    wifix("replay", walk_path, "--speed", 0, env=names)
    assert len(wifix("history", env=reader).lines) == len(walk)
    wifix("forget", "passenger-1", env=worker)
    assert [line["device"] for line in wifix("latest", env=reader).lines] == ["passenger-2", "passenger-3"]
