import os

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import chromium, find_chromium

expect.set_options(timeout=60_000)


@pytest.fixture
def open_page():
    """Opens pages in real Chromium, and fails the test if a script on any of them threw or broke the content policy."""
    if not find_chromium():
        if os.environ.get("CI"):
            pytest.fail("CI must have Chromium")
        pytest.skip("no Chromium on PATH; set OPENBILICLAW_CHROMIUM to its executable")
    thrown = []
    with chromium() as browser:

        def opened(url, locale="en-US", width=1280, height=800, **options):
            viewport = {"width": width, "height": height}
            page = browser.new_context(locale=locale, viewport=viewport, **options).new_page()
            page.on("console", lambda said: "Content Security" in said.text and thrown.append(said.text))
            page.on("pageerror", lambda error: thrown.append(error))
            page.goto(url)
            return page

        yield opened
    assert thrown == []
