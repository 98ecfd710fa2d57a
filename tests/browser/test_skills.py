"""The Skills page, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.actors.skills.skilled import blocks, write_skill
from tests.browser.audit import serious_findings
from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon
from tests.standins.books import StandInBooks
from tests.standins.network import on_socket


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    home = tmp_path_factory.mktemp("skills")
    write_skill(home, "books", blocks("python")[0])
    write_skill(home, "broken", "import missing_library")
    write_skill(home, "moody", f"skill.evaluator(lambda item: print({MARKUP!r}) or {{}}['rating'])")
    (write_skill(home, "misnamed") / "SKILL.md").write_text("Nothing here.", encoding="utf-8")
    with on_socket(StandInBooks()) as address:
        (home / "config.toml").write_text(f'sources.books.base_url = "{address}"', encoding="utf-8")
        with daemon(home) as running:
            running.http.post("/skills/switch", json={"name": "moody", "enabled": True}).raise_for_status()
            running.http.post("/interests", json={"interests": ["astronomy"]}).raise_for_status()
            yield running


def test_enabling_asks_first_and_a_failure_is_told_where_it_happened(running, open_page):
    page = open_page(f"{running.url}/skills")
    books, dialog = page.get_by_role("switch", name="books"), page.get_by_role("dialog")
    books.click()
    expect(dialog).to_contain_text("with your rights")
    assert serious_findings(page) == []
    page.keyboard.press("Escape")
    expect(books).not_to_be_checked()
    assert not any(
        one["enabled"] for one in running.http.get("/skills").json()["items"] if one["name"] == "books"
    )

    for name in ("broken", "books"):
        page.get_by_role("switch", name=name).click()
        dialog.get_by_role("button", name="I trust it").click()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator(".skill", has_text="broken")).to_contain_text("No module named 'missing_library'")
    expect(page.get_by_role("switch", name="broken")).not_to_be_checked()
    expect(books).to_be_checked()
    expect(page.locator(".skill", has_text="moody")).to_contain_text("KeyError: 'rating'")

    for locale, width, scheme in LOOKS:
        looked = open_page("about:blank", locale, width, color_scheme=scheme)
        assert faults_of(looked, f"{running.url}/skills", f"skills-{locale}-{width}-{scheme}") == {}
    page.goto(f"{running.url}/web")
    expect(page.locator(".remarks", has_text="A weekend's read").first).to_be_visible()


def test_no_other_page_can_switch_a_skill(running):
    switching = {"name": "search", "enabled": False}
    answer = running.http.post("/skills/switch", json=switching, headers={"Origin": "http://localhost:3000"})
    assert answer.status_code in (401, 403)
