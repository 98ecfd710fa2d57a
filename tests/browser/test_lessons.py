"""The Lessons page and the `lessons` commands, with a real daemon."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon, run, run_json
from tests.standins.network import on_socket
from tests.standins.openviking import KEYS, StandInOpenViking


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with daemon(home := tmp_path_factory.mktemp("home")) as started:
        yield home, started


def test_teaching_sharing_retiring_and_removing(running, open_page):
    home, started = running
    page = open_page(f"{started.url}/lessons")
    expect(page.locator("#state")).to_contain_text("not set up")
    assert faults_of(page, page.url, "lessons-empty") == {}
    page.get_by_label("Teach it something").fill(f"Be brief {MARKUP}")
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#live p")).to_have_text([f"Be brief {MARKUP}"])

    with on_socket(server := StandInOpenViking()) as url:

        def save(**typed):
            for name, value in typed.items():
                page.locator(f"[name='openviking.{name}']").fill(value)
            page.get_by_role("button", name="Save and test").click()

        save(base_url=url, api_key="wrong")
        expect(page.locator("#state")).to_contain_text("refused the key")
        save(namespace="our crew")
        expect(page.locator("#state")).to_contain_text("plain letters")
        save(api_key=KEYS[0], namespace="crew")
        expect(page.locator("#state")).to_contain_text("Sent: 1.")
        assert KEYS[0] not in (home / "config.toml").read_text(encoding="utf-8")
        expect(page.locator("[name='openviking.api_key']")).not_to_have_value(KEYS[0])

        taught = run_json(home, "lessons", "teach", "搜索时用短词", "--about", "B站", "--impersonal")
        expect(page.locator("#live li")).to_have_count(2)
        expect(page.locator("#state")).to_contain_text("Sent: 2.")
        assert (
            run(home, "lessons", "list", "短词").stdout.strip() == f"{taught['id']}. (bilibili) 搜索时用短词"
        )
        page.locator("#live li").first.get_by_role("button", name="No longer true").click()
        expect(page.locator("#retired summary")).to_have_text("No longer true (1)")
        for locale, width, scheme in LOOKS:
            other = open_page("about:blank", locale, width, color_scheme=scheme)
            assert faults_of(other, page.url, f"lessons-{locale}-{width}-{scheme}") == {}
            other.close()
        page.locator("#live").get_by_role("button", name="Remove").click()
        expect(page.locator("#state")).to_contain_text("Sent: 0.")
        expect(page.locator("#live li")).to_have_count(0)

        server.fault = 503
        failed = run(home, "lessons", "sharing")
        assert failed.returncode == 1 and "HTTP 503" in failed.stderr
