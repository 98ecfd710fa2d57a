from playwright.sync_api import expect

from tests.actors.library.syncing import post, video
from tests.actors.library.writing import VIDEOS
from tests.browser.test_every_page import LOOKS, faults_of
from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos
from tests.standins.bilibili_writes import WritableBilibili
from tests.standins.network import on_socket

HOSTILE = "<img src=x onerror=alert(1)>"


def test_cards_and_the_saved_page_stay_in_step(tmp_path, open_page):
    run_json(tmp_path, "init", "--interest", "园艺")
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", videos(20)))
    with daemon(tmp_path) as running:
        feed = open_page(f"{running.url}/web")
        card = feed.locator(".card").first
        title = card.locator("h2").inner_text()
        star, clock = (card.get_by_role("button", name=name) for name in ("Favourite", "Watch later"))
        lists = open_page(f"{running.url}/saved", "zh-CN", width=360, height=740)
        expect(lists.get_by_text("还没有收藏")).to_be_visible()

        star.click()
        expect(lists.locator(".kept .name")).to_have_text([title])
        feed.reload()
        expect(card.locator("h2")).to_have_text(title)
        expect(star).to_have_attribute("aria-pressed", "true")
        expect(clock).to_have_attribute("aria-pressed", "false")
        expect(card.get_by_role("button", name="Like", exact=True)).to_have_attribute("aria-pressed", "false")

        lists.get_by_role("button", name="移除").click()
        expect(star).to_have_attribute("aria-pressed", "false")
        lists.get_by_role("button", name="撤销").click()
        expect(star).to_have_attribute("aria-pressed", "true")

        clock.click(click_count=3)
        lists.get_by_role("link", name="稍后再看 1").click()
        running.http.post(
            "/saved/watch_later", json={"content_url": "https://example.com/", "title": HOSTILE}
        )
        expect(lists.locator(".kept .name").first).to_have_text(HOSTILE)
        expect(lists.locator(".kept .name")).to_have_count(2)
        expect(clock).to_have_attribute("aria-pressed", "true")
        assert lists.evaluate("document.documentElement.scrollWidth") == 360


def test_entries_are_synced_from_the_page_and_say_how_they_stand(tmp_path, open_page):
    site = WritableBilibili(VIDEOS)
    with on_socket(site) as url:
        settings = f'learning = false\nembedding.provider = "off"\nsources.bilibili.base_url = "{url}"\n'
        (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
        with daemon(tmp_path) as running:
            http = running.http
            http.post("/accounts/cookie", json={"name": "bilibili", "cookie": site.cookie}).raise_for_status()
            for address, title in zip(
                ("https://example.com/", post(1), video(1), video(0)),
                (
                    HOSTILE,
                    "A thread on grinders",
                    "为什么我不喜欢早起",
                    "手冲咖啡入门：从选豆、研磨到注水的完整流程",
                ),
                strict=True,
            ):
                http.post("/saved/favorite", json={"content_url": address, "title": title})
            page = open_page(f"{running.url}/library")
            first, second, on_x, local = (page.locator(".kept").nth(index) for index in range(4))
            expect(local).to_contain_text("stays on this computer")
            expect(local.get_by_role("button", name="Sync")).to_be_hidden()

            sync, remove = (
                first.get_by_role("button", name=name).bounding_box() for name in ("Sync", "Remove")
            )
            assert remove["x"] - sync["x"] - sync["width"] >= 8

            first.get_by_role("button", name="Sync").click()
            expect(first.get_by_role("link", name="Allow it")).to_have_attribute("href", "/receipts")
            http.post(
                "/writes/permissions", json={"outlet": "bilibili", "action": "favorite", "allowed": True}
            )
            first.get_by_role("button", name="Try again").click()
            expect(first).to_contain_text("Saved to the private Bilibili folder")
            expect(second).to_contain_text("Not synced")

            site.mishaps = ["502"]
            page.get_by_role("button", name="Sync all").click()
            page.get_by_role("dialog").get_by_role("button", name="Sync").click()
            expect(second.get_by_role("link", name="Check it")).to_be_visible()
            expect(on_x).to_contain_text("extension, which is not connected")
            for locale, width, scheme in LOOKS:
                with open_page("about:blank", locale, width, color_scheme=scheme) as audited:
                    assert not faults_of(audited, f"{running.url}/saved", f"syncs-{locale}-{width}-{scheme}")
            http.post("/writes/check", json={"id": http.get("/writes").json()["items"][0]["id"]})
            expect(second).to_contain_text("Saved to the private Bilibili folder")

            switch = page.get_by_role("switch")
            for answer, is_on in (("Cancel", False), ("Turn on", True)):
                switch.click()
                expect(page.get_by_role("dialog")).to_contain_text("changes your accounts")
                page.get_by_role("dialog").get_by_role("button", name=answer).click()
                expect(switch).to_be_checked(checked=is_on)
                assert http.get("/saved-sync/auto").json()["enabled"] == is_on
            switch.click()
            expect(switch).not_to_be_checked()
