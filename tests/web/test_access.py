import json
import os
import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support.waiting import PATIENCE_S, wait_for
from wifix.web import peers, tokens
from wifix_scans.errors import WifixError

TOKEN = "An-operators-token"
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a socket's owner")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_other_addresses_need_a_sound_token(serve, monkeypatch):
    monkeypatch.setattr("ipaddress.IPv4Address.is_loopback", False)  # so that no real interface is opened
    for token, cause in ((None, "needs a token"), ("short", "at least 12")):
        with pytest.raises(WifixError, match=cause):
            serve(token=token)


def test_with_a_token_every_route_but_the_clock_asks_for_it(serve):
    http = serve(token=TOKEN)
    paths = http.get("/openapi.json").json()["paths"]
    calls = [(method, path.format(floor=0)) for path in paths.keys() - {"/now"} for method in paths[path]]
    assert len(calls) > 15
    for method, path in calls:
        assert http.request(method, path).status_code == 401
        assert http.request(method, path, headers=bearer(TOKEN.lower())).status_code == 401
        if path not in ("/api/scans", "/data"):
            assert (
                http.request(method, path, headers=bearer(tokens.for_device(TOKEN, "a"))).status_code == 403
            )
    assert http.get("/api/positions", headers=bearer(TOKEN) | {"Host": "map.example"}).json() == []
    assert http.get(f"/t/{TOKEN}/api/positions").json() == []


def test_a_devices_token_sends_and_listens_only_as_that_device(serve, worker, send, wifix):
    http = serve(token=TOKEN)
    token = wifix("token", "Cart 7", env={"WIFIX_TOKEN": TOKEN}).out.strip()
    scan = {"d": "victim", "s": {"wifi": {}}}
    with open_socket(http, f"/t/{token}/ws?device=victim") as listener:
        send(http, "victim", 20, 42, 1000, headers=bearer(token))
        assert http.post("/data", json=scan | {"d": "other"}, headers=bearer(TOKEN)).json()["success"]
        assert http.post("/data", json=scan, headers=bearer(TOKEN)).json()["success"]
        assert http.post(f"/t/{token.lower()}/data", json=scan).json()["success"]
        assert json.loads(listener.recv(PATIENCE_S))["sensors"]["d"] == "Cart 7"

    def history(device):
        return http.get("/api/history", params={"device": device}, headers=bearer(TOKEN)).json()

    wait_for(lambda: len(history("Cart 7")) == 2)
    assert len(history("victim")) == 1


@given(st.text(min_size=1, max_size=128), st.text())
def test_a_token_names_its_device_and_no_other(device, noise):
    token = tokens.for_device(TOKEN, device)
    assert tokens.device_of(TOKEN, token) == device
    assert tokens.device_of(TOKEN + "!", token) is None
    assert tokens.device_of(TOKEN, "61" + token) is None
    assert tokens.device_of(TOKEN, noise) is None


@linux
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "localhost.rebound.example", "Origin": "http://localhost.rebound.example"},
    ],
)
def test_other_pages_neither_read_nor_change(http, settings, headers):
    assert http.get("/api/positions", headers=headers).status_code == 403
    assert http.put("/api/site", json={"name": "theirs"}, headers=headers).status_code == 403
    assert not settings["layout"].exists()


def open_socket(http, path="/ws?device=a", host="127.0.0.1", **options):
    """`host` is only named in the request; the connection is to our own server."""
    link = socket.create_connection(("127.0.0.1", http.base_url.port))
    return connect(f"ws://{host}:{http.base_url.port}{path}", sock=link, **options)


def test_sockets_follow_the_same_rules(serve):
    own, locked = serve(), serve(token=TOKEN)
    rebound = f"http://rebound.example:{own.base_url.port}"
    for http, options in (
        (own, {"origin": "http://elsewhere.example"}),
        (own, {"host": "rebound.example", "origin": rebound}),
        (locked, {}),
        (locked, {"path": "/t/61-wrong/ws"}),
        (locked, {"path": "/static/icon.svg"}),
    ):
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(http, **options)


def test_a_device_cannot_pile_up_sockets_or_send_much_on_one(serve, cleanup):
    http, path = serve(token=TOKEN), f"/t/{tokens.for_device(TOKEN, 'a')}/ws"
    oldest, *_, newest = [cleanup.enter_context(open_socket(http, path)) for _ in range(5)]
    with pytest.raises(ConnectionClosed):
        oldest.recv(PATIENCE_S)
    assert newest.ping().wait(PATIENCE_S)
    with pytest.raises(ConnectionClosed):
        newest.send("x" * 100_000)
        newest.recv(PATIENCE_S)


@pytest.mark.parametrize(
    ("call", "limit"),
    [
        ("POST /api/scans", 8 << 20),
        ("PUT /api/site", 8 << 20),
        ("POST /api/plans", 32 << 20),
        ("POST /data", 256 << 10),
    ],
)
def test_a_body_past_the_limit_is_refused_before_its_end(http, call, limit):
    announced = b"Content-Length: %d\r\n\r\n" % (limit + 1)
    unannounced = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b" % (2 * limit, bytes(limit + 1))
    for rest in (announced, unannounced):
        with socket.create_connection(("127.0.0.1", http.base_url.port), PATIENCE_S) as link:
            link.sendall(b"%b HTTP/1.1\r\nHost: localhost\r\n%b" % (call.encode(), rest))
            assert link.recv(12) == b"HTTP/1.1 413"


@linux
@pytest.mark.skipif(os.geteuid() != 0, reason="acting as another user needs root")
def test_other_local_users_are_refused(http):
    ask = (
        "import os, sys, http.client, encodings.idna; os.setuid(65534);"
        "c = http.client.HTTPConnection(sys.argv[1]); c.request('GET', '/api/positions');"
        "print(c.getresponse().status)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", ask, http.base_url.netloc.decode()]).strip() == b"401"
    )


@linux
def test_a_closed_connection_has_no_owner():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()) as client:
            ends = client.getsockname(), listener.getsockname()
            assert peers.owner(*ends) == os.geteuid()
        assert peers.owner(*ends) is None


def test_where_owners_are_unknown_the_address_holds_a_token(serve, monkeypatch):
    monkeypatch.setattr(peers, "owner", lambda client, server: None)
    http = serve()
    token = http.base_url.fragment.removeprefix("token=")
    assert http.get("/api/positions").status_code == 401
    assert http.get("/api/positions", headers=bearer(token)).json() == []
