"""The system's Chromium, for the docs' pictures and the tests of the HTML pages."""

import shutil

from playwright.sync_api import Browser, Playwright

from slpn_spacy import SlpnError

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


def launch(playwright: Playwright) -> Browser:
    found = find_chromium()
    if found is None:
        raise SlpnError("Chromium is not on PATH. Install it with your system's package manager.")
    return playwright.chromium.launch(executable_path=found, args=_QUIET)
