import re

from playwright.sync_api import expect

from tests.browser.test_barrier import button, stored, with_time_stopped
from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos

DETAILS = {"text": "很长的简介。" * 160, "counters": {"views": 123_456, "likes": 1}}


def stock(home):
    """One video in five is on YouTube, and every other round of topics is long."""
    catalogue = [
        {**one, **DETAILS, "duration": 3000 if n // 4 % 2 else 200, **({} if n % 5 else {"id": f"yt{n:09}"})}
        for n, one in enumerate(videos(60))
    ]
    (home / "config.toml").write_text('embedding.provider = "off"\n', encoding="utf-8")
    run_json(home, "init", "--interest", "天文", "--interest", "美食", "--interest", "园艺")
    run_json(home, "sources", "add", write_catalogue(home / "c.jsonl", catalogue))


def test_tabs_chips_counters_and_the_weight_of_the_page(tmp_path, open_page):
    stock(tmp_path)
    with daemon(tmp_path) as running:
        page, replies = open_page("about:blank", "zh-CN"), {}
        page.on("response", lambda reply: replies.setdefault(reply.url, reply))
        page.goto(f"{running.url}/web")
        expect(page.locator("#tabs small").first).to_have_text(re.compile(r"\d"))
        assert sum(len(reply.body()) for reply in list(replies.values()) if reply.ok) < 100_000
        expect(page.locator(".facts").first).to_contain_text("12万播放 · 1赞")

        tab, bylines = page.get_by_role("button", name="YouTube"), page.locator(".byline:not(.facts):visible")
        tab.click()
        expect(bylines).to_have_text([re.compile("YouTube")] * 12)
        with page.expect_response("**/reshuffle"):
            button(page, "换一批").click()
        expect(page.locator(".card")).to_have_count(12)
        expect(bylines).to_have_text([re.compile("YouTube")] * 12)
        page.get_by_role("button", name="全部").click()
        expect(bylines).to_have_count(24)

        with page.expect_request("**/reshuffle"):
            button(page, "只有十分钟").click()
        expect(page.locator(".topic")).to_have_text([re.compile("3:20")] * 12)
        with page.expect_response("**/reshuffle") as asked:
            button(page, "来点轻松的").click()
        assert asked.value.request.post_data_json.items() >= {"minutes": 10, "light": True}.items()

        waiting = running.http.get("/recommendations/platform-availability").json()
        expect(page.locator("#tabs small").first).to_have_text(str(waiting["total_available"]))
        total, *parts = map(int, page.locator("#tabs small").all_inner_texts())
        assert (len(parts), sum(parts)) == (2, total)


def test_open_pages_stay_in_step_without_disturbing_a_reader(tmp_path, open_page):
    stock(tmp_path)
    with daemon(tmp_path) as running:
        reader, idle = with_time_stopped(open_page, running.url), open_page(f"{running.url}/web")
        expect(reader.locator(".card")).to_have_count(12)
        expect(idle.locator(".card")).to_have_count(12)
        first, second, *_ = running.http.get("/recommendations").json()["items"]
        cards = reader.locator(".card").nth
        button(cards(0), "Like").click()
        for card in (first, second):
            answer = {"recommendation_id": card["id"], "feedback_type": "dislike", "request_id": card["bvid"]}
            running.http.post("/feedback", json=answer).raise_for_status()
        expect(cards(1)).to_have_attribute("data-verdict", "dislike")
        expect(cards(0)).to_have_attribute("data-verdict", "like")
        button(cards(0), "Undo").click()
        expect(cards(0)).to_have_attribute("data-verdict", "dislike")

        running.http.post("/recommendations/append", json={"limit": 3})
        expect(reader.locator(".card")).to_have_count(15)
        titles = [one["title"] for one in running.http.post("/recommendations/reshuffle").json()["items"]]
        expect(idle.locator(".card h2")).to_have_text(titles)
        expect(button(reader, "Show the new batch")).to_be_visible()
        expect(reader.locator(".card")).to_have_count(15)
        button(reader, "Show the new batch").click()
        expect(reader.locator(".card h2")).to_have_text(titles)

        # The news of its own batch is no cause to read the cards again.
        asked = []
        reader.on("request", lambda request: asked.append(request.url))
        with reader.expect_response("**/platform-availability"):
            button(reader, "Show more").click()
        expect(idle.locator(".card")).to_have_count(22)
        assert not [url for url in asked if "/recommendations?" in url]
        assert running.http.get("/runtime-status").json()["recommendation_count"] == 12 + 3 + 10 + 12


def test_from_the_keyboard_through_search_to_history(tmp_path, open_page):
    stock(tmp_path)
    with daemon(tmp_path) as running:
        page = with_time_stopped(open_page, running.url)
        cards = page.locator("#cards .card").nth
        title = cards(1).locator("h2").inner_text()
        for key in "jljjkxjdu":
            page.keyboard.press(key)
        for at, verdict in enumerate(("like", "dismiss", "")):
            expect(cards(at)).to_have_attribute("data-verdict", verdict)
        cards(2).dispatch_event("keydown", {"key": "l", "isComposing": True})
        # The link is pressed, but not followed.
        cards(2).evaluate("card => card.addEventListener('click', (event) => event.preventDefault())")
        with page.expect_response("**/recommendation-click"):
            page.keyboard.press("Enter")
        page.keyboard.press("?")
        expect(page.get_by_role("dialog")).to_contain_text("Watch later")
        page.keyboard.press("Escape")

        page.keyboard.type("/rlx\n")
        expect(page.get_by_role("heading", name="nothing on “rlx”")).to_be_visible()
        assert sorted(stored(tmp_path)) == ["click", "dismiss", "like"]
        page.get_by_role("searchbox").fill("星")
        page.keyboard.press("Enter")
        expect(page.locator("#fresh h2")).to_have_text([re.compile("星")] * 8)
        asking = page.get_by_role("link", name="Ask me").get_attribute("href")
        page.go_back()
        expect(cards(1).locator("h2")).to_be_visible()

        page.get_by_role("link", name="History").click()
        expect(page.locator(".lists a")).to_have_text(["Opened 1", "Shown 20", "Removed 1"])
        page.get_by_role("link", name="Removed").click()
        expect(page.locator(".kept a")).to_have_text([title])
        button(page, "Restore").click()
        expect(page.get_by_text("✓ Restored")).to_be_visible()
        assert stored(tmp_path)[-1] == "retraction"

        page.goto(running.url + asking)
        expect(page.locator("#composer textarea")).to_have_value("Search for 星")


def test_an_open_feed_drops_what_is_blocked_or_forgotten(tmp_path, open_page):
    stock(tmp_path)
    with daemon(tmp_path) as running:
        page = open_page("about:blank")
        with page.expect_websocket():
            page.goto(f"{running.url}/web")
        expect(page.locator(".card")).to_have_count(12)
        first, *_, last = page.locator(".card h2").all_inner_texts()
        running.http.post("/rules", json={"kind": "word", "value": first}).raise_for_status()
        expect(page.locator(".card")).to_have_count(11)
        running.http.post("/forget", json={"matching": last}).raise_for_status()
        expect(page.get_by_text(last, exact=True)).to_have_count(0)
        expect(page.locator(".card").first).to_be_visible()
