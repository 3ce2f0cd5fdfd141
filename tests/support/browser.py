"""The headless Chromium that is installed on this machine."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.project import OUTER_ENVIRONMENT

_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, (shutil.which(name, path=OUTER_ENVIRONMENT["PATH"]) for name in _NAMES)), None)


@contextmanager
def chromium():
    assert CHROMIUM, "Chromium is not on PATH; install it, for example with `apt install chromium`"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()
