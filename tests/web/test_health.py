import math

import pytest

from support.waiting import wait_for
from wifix.web.health import Sample, assess


@pytest.fixture(scope="module")
def live(terminal):
    return terminal.walk(count=12, seconds=240)


def samples(scans, change=lambda bssid: bssid):
    kept = ([(change(b), r) for b, r in zip(s.bssid, s.rssi, strict=True) if change(b)] for s in scans)
    return [Sample([b for b, _ in readings], [r for _, r in readings]) for readings in kept]


def test_an_unchanged_site_is_healthy(model, live):
    health = assess(model, samples(live))
    assert health.vanished == []
    assert health.checked > 0.9 * health.aps


def test_an_unvisited_wing_has_not_vanished(model, live):
    health = assess(model, samples([scan for scan in live if scan.x < 40]))
    assert health.vanished == []
    assert health.checked < health.aps


def test_a_replaced_access_point_vanishes_and_appears_at_its_place(model, terminal, live):
    old = min(terminal.ap_places, key=lambda bssid: math.dist(terminal.ap_places[bssid][:2], (60, 42)))
    health = assess(model, samples(live) + samples(live, lambda bssid: "new" if bssid == old else bssid))
    assert [change.bssid for change in health.vanished] == [old]
    assert [change.bssid for change in health.appeared] == ["new"]
    for change in (*health.vanished, *health.appeared):
        assert math.dist((change.x, change.y), terminal.ap_places[old][:2]) < 12


def test_the_server_judges_from_live_scans(http, worker, send, model):
    def checked():
        send(http, "phone", 20, 42, 1000)
        return (health := http.get("/api/model/health").json())["checked"] and health

    assert wait_for(checked)["aps"] == len(model.aps)
