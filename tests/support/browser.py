"""The system's Chromium, driven by Playwright."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find():
    """The browser that $CHROMIUM names, or one on the path; None if there is none."""
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find(), args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


def pixel_of(page, x, y):
    """Where a place in metres is on the screen."""
    at = page.evaluate("async place => (await import('./static/js/map.js')).pixelOf(place)", [x, y])
    frame = page.locator("#map").bounding_box()
    return frame["x"] + at["x"], frame["y"] + at["y"]
