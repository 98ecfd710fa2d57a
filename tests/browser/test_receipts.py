"""Permissions and receipts, with a real daemon, on the page and from the command line."""

import json

from playwright.sync_api import expect

from tests.actors.library.writing import VIDEO, VIDEOS
from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon, run, run_json
from tests.standins.bilibili_writes import WritableBilibili
from tests.standins.network import on_socket


def test_allowing_sending_checking_and_declaring(tmp_path, open_page):
    site = WritableBilibili(VIDEOS)
    with on_socket(site) as address:
        (tmp_path / "config.toml").write_text(f'sources.bilibili.base_url = "{address}"\n', encoding="utf-8")
        with daemon(tmp_path) as running:
            running.http.post("/accounts/cookie", json={"name": "bilibili", "cookie": site.cookie})
            running.http.post("/sources/switch", json={"name": "bilibili", "enabled": False})
            refused = run(tmp_path, "writes", "comment", VIDEO, "hello")
            assert (refused.returncode, site.posts) == (1, []) and "not allowed" in refused.stderr

            page = open_page(f"{running.url}/receipts")
            with page.expect_response("**/writes/permissions"):
                page.get_by_label("Post comments").check()
            run_json(tmp_path, "writes", "allow", "bili", "message")
            assert run_json(tmp_path, "writes", "message", "77", "周末一起看？")["receipt"]
            site.mishaps = ["502", -500]
            lost = run(tmp_path, "writes", "comment", VIDEO, MARKUP)
            assert lost.returncode == 1 and "writes check asked:" in lost.stderr
            running.http.post(
                "/writes/comment", json={"request_id": "b", "video": VIDEO, "text": "never arrived"}
            )
            unknown = page.locator("#unknown .write")
            expect(unknown).to_have_count(2)

            for locale, width, scheme in LOOKS[::3]:
                other = open_page("about:blank", locale, width, color_scheme=scheme)
                assert faults_of(other, f"{running.url}/receipts", f"receipts-{locale}-{width}") == {}

            unknown.filter(has_text="onerror").get_by_role("button", name="Look for it").click()
            expect(page.locator("#record .write").filter(has_text="onerror")).to_contain_text("Receipt: rpid")
            page.once("dialog", lambda asking: asking.accept())
            unknown.get_by_role("button", name="It did not arrive").click()
            expect(page.locator("#unknown")).to_be_hidden()
            listed = run(tmp_path, "writes", "list").stdout
    assert "3 in all, 0 with no known outcome" in listed and "You declared" in listed
    assert len(site.posts) == 3 and "周末" in json.loads(site.messages[0]["content"])["content"]
