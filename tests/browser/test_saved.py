from playwright.sync_api import expect

from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos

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
