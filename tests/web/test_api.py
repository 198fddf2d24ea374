import io
import json
import re
import time
from itertools import pairwise

import httpx
import pytest
from PIL import Image
from websockets.sync.client import connect

from support.waiting import PATIENCE_S, wait_for
from wifix.stack.servers import Redis
from wifix_scans.errors import WifixError
from wifix_scans.wire import Topics

NAME = "a/b ../é?&"
CHECK_IN = (20, 42)


def test_scans_come_back_as_position_history_and_occupancy(http, worker, send):
    for t in range(1000, 1012, 2):
        send(http, NAME, *CHECK_IN, t)
    history = wait_for(lambda: len(h := http.get("/api/history", params={"device": NAME}).json()) == 6 and h)
    (latest,) = http.get("/api/positions").json()
    assert [p["t"] for p in history] == list(range(1000, 1012, 2))
    assert latest.items() >= history[-1].items()
    assert (latest["device"], latest["zone"]) == (NAME, "Check-in")
    zones = {zone["zone"]: zone["devices"] for zone in http.get("/api/zones").json()}
    assert (zones["Check-in"], zones["Gate 12"]) == ([NAME], [])
    assert http.get("/api/positions", params={"zone": "Gate 12"}).json() == []
    assert http.get("/api/positions", params={"device": NAME, "floor": 0}).json() == [latest]
    assert http.get("/api/history", params={"device": NAME, "until": 1004, "limit": 2}).json() == history[1:3]


def test_stream_gives_one_devices_positions_and_zone_events(http, worker, send):
    with http.stream("GET", "/api/stream", params={"device": "mine"}) as response:
        lines = response.iter_lines()
        assert next(lines) == ": subscribed"
        for t in range(1000, 1012, 2):
            send(http, "other", *CHECK_IN, t)
            send(http, "mine", *CHECK_IN, t)
        records = []
        while not (any("event" in r for r in records) and sum("status" in r for r in records) == 6):
            if (line := next(lines)).startswith("data: "):
                records += json.loads(line.removeprefix("data: "))
    assert {record["device"] for record in records} == {"mine"}
    assert next(r["zone"] for r in records if r.get("event") == "enter") == "Check-in"


def test_find3_app_sends_and_hears_its_zone(http, worker, terminal):
    scan = terminal.scan("any", *CHECK_IN, 0)
    wifi = {bssid.upper(): level for bssid, level in zip(scan.bssid, scan.rssi, strict=True)}
    assert int(http.get("/now").text) == pytest.approx(time.time() * 1000, abs=1000 * PATIENCE_S)
    with connect(f"ws://{http.base_url.netloc.decode()}/ws?family=f&device=pixel", proxy=None) as socket:
        socket.send("Hello")

        def echo():
            sent = {"f": "f", "d": "pixel", "t": 0, "l": "", "s": {"wifi": wifi, "bluetooth": {"aa": -70}}}
            assert http.post("/data", json=sent).json()["success"] is True
            message = json.loads(socket.recv(PATIENCE_S))
            return [guess["location"] for guess in message["guesses"]] == ["Check-in"] and message

        sensors = wait_for(echo)["sensors"]
    assert (sensors["d"], sensors["s"]) == ("pixel", {"wifi": wifi, "bluetooth": {}})


def test_scans_without_times_stay_apart_and_lose_their_labels(http, settings, listen):
    heard = listen(settings["mqtt"], Topics(settings["site"]).of("scans"))
    scan = {"device": "d", "bssid": ["AA-BB-CC-DD-EE-FF"], "rssi": [-50], "x": 1, "y": 2}
    assert http.post("/api/scans", json=[scan] * 200).json() == {"accepted": 200}
    heard.wait(200)
    first = heard.scans[0]
    assert (first.bssid, first.x) == (["aa:bb:cc:dd:ee:ff"], None)
    assert all(a.t < b.t for a, b in pairwise(heard.scans))


@pytest.mark.parametrize(
    ("path", "content", "status", "cause"),
    [
        ("/api/scans", '{"device": "d", "bssid": ["a"], "rssi": []}', 422, "rssi"),
        ("/api/scans", '{"bssid": [], "rssi": []}', 422, "device"),
        ("/api/scans", '{"z":' + "[" * 100_000, 422, ""),
        ("/data", '{"d": "d", "s": {"wifi": {"a": 80}}}', 400, "wifi"),
        ("/data", " " * 300_000, 413, "limit"),
        ("/api/plans", "<svg onload='alert(1)'/>", 422, "PNG"),
        ("/api/survey/stand", '{"x": 1, "y": 2}', 409, "choose the device"),
        ("/api/model/train", "", 409, "empty"),
        ("/api/model/switch", '{"id": "x"}', 409, "not the candidate"),
    ],
    ids=range(9),
)
def test_bad_requests_are_told_the_cause(http, path, content, status, cause):
    response = http.post(path, content=content)
    assert response.status_code == status
    assert cause in response.text


def test_servers_that_are_down_are_named(serve, dead_port):
    http = serve(
        mqtt=f"mqtt://me:secret@127.0.0.1:{dead_port}", redis=f"redis://:secret@127.0.0.1:{dead_port}"
    )
    scan = {"device": "d", "bssid": [], "rssi": []}
    for response, name in (
        (http.get("/api/positions"), "Redis"),
        (http.post("/api/scans", json=scan), "MQTT"),
    ):
        assert response.status_code == 503
        assert name in response.text
        assert "secret" not in response.text


@pytest.mark.parametrize("file", ["model", "layout"])
def test_a_bad_file_is_named_at_the_start(serve, settings, file):
    settings[file].write_text("junk")
    with pytest.raises(WifixError, match=settings[file].name):
        serve()


def test_an_edit_of_an_outdated_description_is_refused(http):
    outdated = {"If-Match": http.get("/api/site").headers["ETag"]}
    assert http.put("/api/site", json={"name": "first"}, headers=outdated).status_code == 200
    assert http.put("/api/site", json={"name": "second"}, headers=outdated).status_code == 412
    assert http.get("/api/site").json()["name"] == "first"


def test_only_images_beside_the_description_are_served(http):
    Image.new("RGB", (4, 3)).save(picture := io.BytesIO(), "JPEG")
    name = http.post("/api/plans", content=picture.getvalue()).json()["image"]
    for image, status in ((name, 200), ("../other.png", 422), ("model.wifix", 422)):
        plan = {"image": image, "width": 4, "height": 3}
        assert http.put("/api/site", json={"floors": [{"floor": -1, "plan": plan}]}).status_code == status
    assert http.get("/api/plans/-1").content == picture.getvalue()
    assert http.get("/api/plans/0").status_code == 404


def test_files_that_other_programs_change_are_read_again(http, settings, tmp_path, survey, write_recording):
    assert http.get("/api/survey").json()["places"] == []
    write_recording(survey[:40]).replace(tmp_path / "survey.jsonl")
    wait_for(lambda: sum(place[3] for place in http.get("/api/survey").json()["places"]) == 40)
    for name in ("one", "another"):
        settings["layout"].write_text(json.dumps({"name": name}))
        assert http.get("/api/site").json()["name"] == name


def test_the_stream_ends_with_the_cause_when_redis_goes(serve, tmp_path):
    with Redis(tmp_path / "redis") as redis, serve(redis=redis.url).stream("GET", "/api/stream") as response:
        lines = response.iter_lines()
        assert next(lines) == ": subscribed"
        redis.stop()
        *_, name, data, _ = lines
    assert name == "event: problem"
    assert "Redis" in data


def test_switching_keeps_the_old_model(http, settings, tmp_path, model_path, survey, write_recording):
    settings["model"].write_bytes(model_path.read_bytes())
    write_recording(survey[:40]).replace(tmp_path / "survey.jsonl")
    assert http.post("/api/model/train").json()["training"]
    state = wait_for(lambda: not (s := http.get("/api/model").json())["training"] and s)
    assert state["problem"] is None
    assert state["candidate"]["points"] < state["current"]["points"]
    assert settings["model"].read_bytes() == model_path.read_bytes()
    after = http.post("/api/model/switch", json={"id": state["candidate"]["id"]}).json()
    assert (after["current"], after["candidate"]) == (state["candidate"], None)
    assert [old.read_bytes() for old in tmp_path.glob("replaced-*")] == [model_path.read_bytes()]


def test_serve_command_starts_refuses_a_taken_port_and_stops_with_a_stream_open(wifix, servers):
    flags = ("--mqtt", servers["mqtt"], "--redis", servers["redis"])
    server = wifix.start("serve", "--port", 0, *flags).says("Ctrl-C")
    url, port = re.search(r"(http://\S+:(\d+))", server.err).groups()
    assert "--port" in wifix("serve", "--port", port, *flags, status=1).err
    with httpx.stream("GET", f"{url}/api/stream", timeout=PATIENCE_S, trust_env=False) as response:
        assert response.status_code == 200
        server.stop()
    server.finish(0)
