import json
import math
import re
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.browser import pixel_of
from support.waiting import PATIENCE_S, wait_for
from wifix.stack.process import free_port, is_listening
from wifix_scans.reader import read

MARKUP = '<img src=x onerror="window.broken=1">'
MARKERS = """async () => Object.fromEntries(
    (await import('./static/js/layers/crowd.js')).markers().map(({device, at}) => [device.name, at]))"""
PAINTED = """([x, y]) => {
    const canvas = document.getElementById('moving'), frame = canvas.getBoundingClientRect();
    return canvas.getContext('2d').getImageData(x - frame.x, y - frame.y, 1, 1).data[3] > 200 }"""


def tap(page, x, y):
    page.mouse.click(*pixel_of(page, x, y))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@contextmanager
def carried_phone(http, send, place):
    """A phone that keeps sending scans from `place`, a list that the test changes."""
    stop = threading.Event()

    def keep_sending():
        while not stop.wait(0.1):
            send(http, "my-phone", *place, time.time())

    thread = threading.Thread(target=keep_sending)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_the_demos_markers_move(wifix, page):
    port = free_port()
    wifix.start("demo", "--headless", "--port", port).until(lambda: is_listening(port))
    page.goto(f"http://127.0.0.1:{port}")
    expect(page.get_by_alt_text("Floor plan")).to_be_visible()
    first = wait_for(lambda: len(markers := page.evaluate(MARKERS)) >= 5 and markers)

    def moved():
        markers = page.evaluate(MARKERS)
        places = [markers[name] for name in first if math.dist(first[name], markers[name]) > 2]
        return sum(page.evaluate(PAINTED, pixel_of(page, *place)) for place in places) >= 3

    wait_for(moved)
    page.get_by_label("Search devices and zones").fill("gate 1")
    expect(page.locator("#zone-list button").first).to_contain_text("Gate 10")


def test_an_empty_folder_and_a_plan_lead_to_a_live_position(wifix, wifix_home, page, send, tmp_path, cleanup):
    url = re.search(r"http://\S+", wifix.start("up", "--port", 0).says("Ctrl-C").err)[0]
    http = cleanup.enter_context(httpx.Client(base_url=url, timeout=PATIENCE_S, trust_env=False))
    Image.new("RGB", (760, 420), "white").save(tmp_path / "plan.png")
    page.goto(url)
    page.get_by_role("link", name="Load one").click()
    page.locator("#plan-file").set_input_files(tmp_path / "plan.png")
    expect(page.locator("#scale-form")).to_be_visible()
    image = page.get_by_alt_text("Floor plan").bounding_box()
    for share in (0.25, 0.75):
        page.mouse.click(image["x"] + share * image["width"], image["y"] + image["height"] / 2)
    page.get_by_label("Distance between the two points").fill("76")
    press(page, "Save the scale")
    expect(page.locator("#scale-form")).to_be_hidden()

    press(page, "Draw a zone")
    for corner in ((5, 20), (70, 20), (70, 70), (5, 70)):
        tap(page, *corner)
    page.get_by_label("Zone name").fill("West hall")
    press(page, "Save the zone")
    expect(page.get_by_label("Name of the zone")).to_have_value("West hall")
    plan = json.loads((wifix_home / "site.json").read_text())["floors"][0]["plan"]
    assert (plan["width"], plan["height"]) == pytest.approx((152, 84), abs=1)

    points = [(x, 42) for x in range(10, 140, 16)]
    with carried_phone(http, send, place := list(points[0])):
        page.get_by_role("link", name="Survey").click()
        page.get_by_role("button", name="my-phone").click()
        expect(page.locator("#hint")).to_have_text("Tap where you stand")
        page.get_by_label("Scans a point").fill("4")
        for number, point in enumerate([*points, (30, 60)], 1):
            place[:] = point
            tap(page, *point)
            expect(page.locator("#survey-size")).to_contain_text(f"{4 * number} scans")
        press(page, "Undo")
        expect(page.locator("#survey-size")).to_contain_text(f"at {len(points)} places")
        press(page, "Train a model")
        place[:] = points[1]
        press(page, "Switch to the new model")
        expect(page.locator("#device-list")).to_contain_text("West hall")
        wait_for(lambda: math.dist(page.evaluate(MARKERS)["my-phone"], points[1]) < 10)
    labels = sorted({(scan.x, scan.y) for scan in read(wifix_home / "survey.jsonl")})
    assert all(math.dist(*pair) < 0.6 for pair in zip(labels, points, strict=True))


def test_a_walk_is_surveyed_on_the_plain_grid_at_phone_width(http, page, send, tmp_path):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(str(http.base_url))
    with carried_phone(http, send, [20, 42]):
        page.get_by_role("button", name="my-phone").click()
        expect(page.locator("#hint")).to_have_text("Tap where you stand")
        page.get_by_role("combobox", name="Way").select_option("waypoint")
        expect(page.locator("#hint")).to_have_text("Tap where you start")
        tap(page, 5, 10)
        expect(page.locator("#visit-state")).to_have_text(re.compile(r"^([3-9]|\d\d+) scans since"))
        tap(page, 35, 10)
        expect(page.locator("#survey-size")).not_to_contain_text(re.compile("^0 scans"))
    xs = [scan.x for scan in read(tmp_path / "survey.jsonl")]
    assert xs == sorted(xs)
    assert 4.5 < xs[0] < xs[-1] < 35.5
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_names_stay_text_and_history_plays_back(http, worker, page, send):
    site = http.get("/api/site").json() | {"name": MARKUP}
    site["floors"] = [site["floors"][0] | {"name": MARKUP}, {"floor": 1}]
    site["zones"]["features"][0]["properties"]["name"] = MARKUP
    http.put("/api/site", json=site).raise_for_status()
    page.goto(str(http.base_url))
    for step in range(8):
        send(http, MARKUP, 10 + 3 * step, 42, 1000 + 2 * step)
    wait_for(lambda: len(http.get("/api/history", params={"device": MARKUP}).json()) == 8)
    page.locator("#device-list").get_by_text(MARKUP).first.click()
    for part in ("site-title", "floors", "zone-list", "device-name"):
        expect(page.locator(f"#{part}")).to_contain_text(MARKUP)
    press(page, "Play back its history")
    expect(page.locator("#playback-at")).to_have_value("7")
    page.locator("#playback-at").fill("0")
    first = http.get("/api/history", params={"device": MARKUP}).json()[0]
    wait_for(lambda: page.evaluate(PAINTED, pixel_of(page, first["x"], first["y"])))
    page.get_by_role("link", name="Survey").click()
    send(http, MARKUP, 30, 42, 1020)
    expect(page.locator("#senders")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Health").click()
    expect(page.locator("#evidence")).to_contain_text("access points")
    assert page.locator("img[onerror]").count() == 0
    assert page.evaluate("window.broken") is None


def test_the_page_asks_for_the_token_and_keeps_it(serve, page):
    url = str(serve(token="an-operators-token").base_url)
    page.goto(url)
    for token, part, text in (
        ("wrong", "#login", "did not take"),
        ("an-operators-token", "#status", "No model yet"),
    ):
        page.get_by_label("This server needs its token").fill(token)
        press(page, "Open the map")
        expect(page.locator(part)).to_contain_text(text)
    page.goto("about:blank")
    page.goto(f"{url}/#token=from-another-page")
    expect(page.locator("#status")).to_have_text("No model yet")


def test_the_api_page_needs_no_internet(http, page):
    page.goto(str(http.base_url.join("/docs")))
    page.get_by_text("/api/scans", exact=True).click()
    expect(page.get_by_text("Try it out")).to_be_visible()


def test_a_page_on_another_port_can_neither_read_nor_change(http, serve, page):
    http.put("/api/survey/devices", json=["phone"])
    http.post("/api/survey/stand", json={"x": 1, "y": 2})
    other = str(serve().base_url.join("/other"))
    page.route(other, lambda route: route.fulfill(content_type="text/html", body="no content policy here"))
    page.goto(other)
    answer = page.evaluate(
        """async (url) => {
            await fetch(url + '/survey/stop', {method: 'POST', mode: 'no-cors'}).catch(() => {});
            return fetch(url + '/positions').then((response) => response.text(), () => null) }""",
        str(http.base_url.join("/api")),
    )
    assert answer is None
    assert http.get("/api/survey").json()["progress"]["mode"] == "standing"
