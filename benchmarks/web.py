"""Time the HTTP API with 10,000 devices, and the map's frames with 2,000, on the simulated terminal."""

import argparse
import statistics
import sys
import threading
import time
from pathlib import Path

import httpx
import msgspec

from rig import Rig, crowd, receive, sites
from wifix.simulation.site import write_site
from wifix.stack.process import Child, free_port, is_listening, python

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import chromium

DEVICES, ON_THE_MAP, SECONDS = 10_000, 2000, 8

FRAMES = """(seconds) => new Promise((done) => {
    const times = [];
    const frame = (time) => (times.push(time), time - times[0] < 1000 * seconds ? requestAnimationFrame(frame)
        : done(times.slice(1).map((each, index) => each - times[index])));
    requestAnimationFrame(frame) })"""


def median_ms(action, repeats=15):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def start(rig, model):
    """A worker and a server. Gives an HTTP client."""
    layout, port = write_site(rig.folder), free_port()
    rig.worker(model, "--layout", layout)
    options = {
        "layout": layout,
        "folder": rig.folder,
        "port": port,
        "mqtt": rig.broker.url,
        "redis": rig.redis.url,
    }
    rig.callback(
        Child(python("wifix", "serve", str(model), *(f"--{k}={v}" for k, v in options.items()))).stop
    )
    while not is_listening(port):
        time.sleep(0.05)
    return rig.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False))


def time_api(rig, http, test):
    link = rig.listen()
    rig.send(crowd(test, DEVICES, 1))
    receive(link, DEVICES)
    assert len(http.get("/api/positions").json()) == DEVICES
    direct = median_ms(rig.store.sightings)
    print(f"{DEVICES:,} latest positions from Redis, in Python: {direct:.0f} ms")
    for path in ("positions", "zones", "positions?device=phone-7", "history?device=phone-7", "model/health"):
        taken = median_ms(lambda path=path: http.get(f"/api/{path}").raise_for_status())
        print(f"GET /api/{path}: {taken:.1f} ms, {taken / direct:.2f} times that")
    for count in (1, 1000):
        content = msgspec.json.encode(list(crowd(test, count, 1)))
        taken = median_ms(lambda body=content: http.post("/api/scans", content=body).raise_for_status(), 5)
        print(f"POST /api/scans, {count:,} at once: {taken:.1f} ms")


def time_map(rig, http, test, screenshot):
    stop = threading.Event()

    def walk():
        """Each device scans every 2 s."""
        begun = time.monotonic()
        for number, scan in enumerate(crowd(test, ON_THE_MAP, 101)):
            if stop.wait(begun + 2 * number / ON_THE_MAP - time.monotonic()):
                return
            rig.publisher.publish(scan)

    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        threading.Thread(target=walk).start()
        rig.callback(stop.set)
        blank = statistics.mean(page.evaluate(FRAMES, 3))
        page.goto(str(http.base_url))
        page.get_by_text(f"{ON_THE_MAP:,}", exact=True).wait_for()
        gaps = page.evaluate(FRAMES, SECONDS)
        if screenshot:
            page.screenshot(path=screenshot)
    mean, slow = statistics.mean(gaps), statistics.quantiles(gaps, n=20)[-1]
    print(
        f"{ON_THE_MAP:,} moving devices, no GPU: {1000 / mean:.0f} frames a second, 95% within {slow:.0f} ms;"
    )
    print(f"{blank / mean:.2f} of a blank page's rate under the same load")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, help="save a picture of the crowded map")
    screenshot = parser.parse_args().screenshot
    for _, _, model, test in sites(argparse.Namespace(data=None, models=None)):
        with Rig() as rig:
            time_api(rig, start(rig, model), test)
        with Rig() as rig:
            time_map(rig, start(rig, model), test, screenshot)
