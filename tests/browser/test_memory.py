"""The Memory page and the `memory` commands, with a real daemon."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.audit import serious_findings
from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon, run, run_json
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.network import on_socket

BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>
<DT><A HREF="https://example.com/1" ADD_DATE="1790000000">土星的光环</A>
<DT><A HREF="https://example.com/2" ADD_DATE="1790000100">红烧肉的做法</A>
</DL>"""


@pytest.fixture
def running(tmp_path):
    (home := tmp_path / "home").mkdir()
    (bookmarks := tmp_path / "bookmarks.html").write_text(BOOKMARKS, encoding="utf-8")
    with on_socket(StandInEmbeddings()) as url:
        remote = f'[embedding]\nprovider = "openai"\nbase_url = "{url}/v1"\nmodel = "small"\n'
        (home / "config.toml").write_text(remote, encoding="utf-8")
        with daemon(home) as started:
            run_json(home, "import", str(bookmarks))
            yield home, started


def search(page, text):
    page.get_by_label("What to find").fill(text)
    page.get_by_role("button", name="Search", exact=True).click()


def test_searching_by_words_then_by_meaning_once_agreed(running, open_page):
    home, started = running
    page = open_page(f"{started.url}/memory")
    search(page, "saturn")
    expect(page.locator("#outcome")).to_contain_text("Nothing was found")
    expect(page.locator("#notes")).to_contain_text("not agreed")

    page.get_by_role("button", name="Agree to send").click()
    expect(page.get_by_role("button", name="Stop sending")).to_be_visible()
    expect(page.locator("#by-meaning")).to_contain_text(re.compile(r": ([1-9]\d*) of \1 passages"))
    search(page, "saturn")
    hit = page.locator("#hits .hit", has_text="土星的光环").first
    expect(hit.locator(".about")).to_contain_text("Found by meaning")
    hit.locator(".open").click()
    expect(hit.locator(".opened")).to_contain_text("土星的光环")
    hit.locator(".associate").click()
    page.locator("#graph button").first.click()
    expect(page.locator("#chosen .abstract")).to_contain_text("土星的光环")
    expect(page.locator("#log li").first).to_contain_text("A search found")
    assert not serious_findings(page)

    found = run_json(home, "memory", "search", "光环", "--mode", "lexical", "--kind", "event")
    assert [(hit["kind"], hit["found_by"]) for hit in found["items"]] == [("event", ["words"])]
    assert "土星的光环" in run(home, "memory", "open", found["items"][0]["id"], "--full").stdout


def test_remembering_and_forgetting(running, open_page):
    home, started = running
    page = open_page(f"{started.url}/memory")
    page.get_by_label("What to remember").fill(f"No coffee {MARKUP}")
    page.get_by_role("button", name="Remember", exact=True).click()
    expect(page.locator("#memories span")).to_have_text([f"No coffee {MARKUP}"])
    run_json(home, "memory", "remember", "Prefers tea", "--agent", "helper")
    expect(page.locator("#memories .kept", has_text="Prefers tea")).to_contain_text("Left by helper")
    for locale, width, scheme in LOOKS:
        other = open_page("about:blank", locale, width, color_scheme=scheme)
        assert faults_of(other, page.url, f"memory-{locale}-{width}-{scheme}") == {}
        other.close()

    search(page, "coffee")
    expect(page.locator("#hits .abstract").first).to_contain_text(MARKUP)
    forget = page.locator("#memories .kept", has_text="No coffee").get_by_role("button")
    forget.click()
    forget.click()
    expect(page.locator("#memories span")).to_have_text(["Prefers tea"])
    expect(page.locator("#hits .hit")).to_have_count(0)
    assert run_json(home, "memory", "search", "coffee")["items"] == []
