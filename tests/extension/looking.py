"""The extension's own pages, as a user sees them. `SCREENSHOTS=DIR` keeps pictures."""

import os
from pathlib import Path

from tests.browser.audit import serious_findings


def open_ours(browser, name, width=900, height=800):
    """A side panel is not among a context's pages, so it is opened as a tab."""
    page = browser.context.new_page()
    page.set_viewport_size({"width": width, "height": height})
    page.goto(f"chrome-extension://{browser.id}/{name}.html")
    return page


def look_at(page, picture, frame=None):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(
                path=Path(folder) / f"{picture}-{scheme}.png", full_page=True, animations="disabled"
            )
        findings = serious_findings(frame or page)
        assert not findings, findings
    assert not (frame or page).evaluate("document.documentElement.scrollWidth > innerWidth")


def badge(browser):
    return browser.control.evaluate("chrome.action.getBadgeText({})")


def granted(browser):
    """Beyond what installing gave."""
    held = browser.control.evaluate("chrome.permissions.getAll()")
    manifest = browser.control.evaluate("chrome.runtime.getManifest()")
    return {*held["origins"], *held["permissions"]} - {
        *manifest["host_permissions"],
        *manifest["permissions"],
    }


def site_of(markup, frames="'self'"):
    async def site(scope, receive, send):
        headers = [
            (b"content-type", b"text/html; charset=utf-8"),
            (b"content-security-policy", f"frame-src {frames}".encode()),
        ]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": f"<!doctype html>{markup}".encode()})

    return site
