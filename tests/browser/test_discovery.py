import sqlite3
import time
from contextlib import closing

from playwright.sync_api import expect

from storage import uploads
from storage.records import Identity, Item
from tests.running import daemon, run_json
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.network import on_socket

HOSTILE = "<img src=x onerror=alert(1)>"


def test_from_the_feeds_quiet_line_to_hit_rates_and_inspiration(tmp_path, open_page):
    site = StandInBilibili(videos(60))
    with on_socket(site) as site.public_url:
        settings = f'embedding.provider = "off"\nsources.bilibili.base_url = "{site.public_url}"\n'
        (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
        run_json(tmp_path, "init", "--interest", "天文", "--source", "bilibili")
        with closing(sqlite3.connect(tmp_path / "openbiliclaw.db")) as db, db:
            uploads.note(db, [Item(Identity("bilibili", "new", "javascript:alert(1)"), HOSTILE)], time.time())
        with daemon(tmp_path) as running:
            page = open_page(f"{running.url}/web", width=360, height=740)
            with page.expect_response("**/api/feedback", timeout=90_000):
                page.get_by_role("button", name="Like", exact=True).first.click(timeout=90_000)
            expect(page.locator("#uploads")).to_contain_text("keep up with: 1")
            page.get_by_role("link", name="Take a look").click()

            expect(page.locator(".upload a:not([href])")).to_have_text(HOSTILE)
            page.get_by_role("button", name="Mark all read").click()
            expect(page.locator(".upload .explores")).to_be_hidden()
            assert running.http.get("/discovery/uploads").json()["unread"] == 0

            page.goto(f"{running.url}/discovery")
            expect(page.locator("#sources .hits")).to_contain_text("1 of ")
            expect(page.locator("#strategies")).to_contain_text("Interest search")
            expect(page.locator("#queries strong").first).to_have_text("天文")
            page.get_by_role("switch").check()
            expect(page.locator("#verdict")).to_contain_text("Saved")
            page.get_by_text("Also search the web").click()
            page.get_by_label("Exa key").fill("a-made-up-key")
            page.get_by_label("SearXNG address").fill("searx")
            page.get_by_role("button", name="Save").click()
            expect(page.locator("#verdict")).to_contain_text("an address that starts with")
            page.get_by_label("SearXNG address").clear()
            page.get_by_role("button", name="Save").click()
            expect(page.get_by_label("Exa key")).to_have_value("****")
            assert page.evaluate("document.documentElement.scrollWidth") == 360

            page.get_by_role("button", name="中文").click()
            expect(page.locator("#strategies")).to_contain_text("按兴趣搜索")
            expect(page.get_by_role("switch")).to_be_checked()
