import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.browser.test_profile import begin
from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos

NAMES = {
    "en-US": ("Like", "Not for me", "Dismiss", "Undo", "Reshuffle"),
    "zh-CN": ("喜欢", "不喜欢", "略过", "撤销", "换一批"),
}
HIDE = """() => {
    Object.defineProperty(document, "hidden", {value: true, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
    delete document.hidden;
}"""


def stock(home):
    (home / "config.toml").write_text('embedding.provider = "off"\n', encoding="utf-8")
    run_json(home, "sources", "add", write_catalogue(home / "c.jsonl", videos(60)))


def stored(home):
    with closing(sqlite3.connect(home / "openbiliclaw.db")) as db:
        query = "SELECT coalesce(verdict, kind) FROM events WHERE origin = 'feed' ORDER BY position"
        return [what for (what,) in db.execute(query)]


def with_time_stopped(open_page, url, locale="en-US", width=1280):
    page = open_page("about:blank", locale, width)
    page.clock.install(time=0)
    page.clock.pause_at(1)
    page.goto(f"{url}/web")
    return page


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def settle(page):
    """Whatever the page has sent so far has been answered."""
    page.evaluate("import('/static/api.js').then(({call}) => call('/recommendations?include_answered=true'))")


def test_nothing_is_written_for_ten_seconds_at_either_width_in_either_language(tmp_path, open_page):
    stock(tmp_path)
    with daemon(tmp_path) as running:
        for locale, width in (("en-US", 1280), ("zh-CN", 360), ("zh-CN", 1280), ("en-US", 360)):
            like, dislike, dismiss, undo, reshuffle = NAMES[locale]
            page, before = with_time_stopped(open_page, running.url, locale, width), stored(tmp_path)
            cards = page.locator(".card").nth
            for at, name in enumerate((like, dislike, dismiss, like)):
                button(cards(at), name).click()
                expect(button(cards(at), name)).to_have_attribute("aria-pressed", "true")
            page.clock.run_for(9_900)
            for at in range(3):
                button(cards(at), undo).click()
            expect(page.locator(".card [aria-pressed=true]")).to_have_count(1)
            settle(page)
            assert stored(tmp_path) == before

            with page.expect_response("**/api/feedback"):
                page.clock.run_for(100)
            expect(button(page, undo)).to_have_count(0)
            assert stored(tmp_path) == [*before, "like"]

            button(cards(0), like).click()
            button(cards(0), dislike).click()
            with page.expect_response("**/reshuffle"):
                button(page, reshuffle).click()
            assert stored(tmp_path) == [*before, "like", "dislike", "reshuffle"]
            page.close()


def test_hiding_leaving_lost_replies_failures_and_comments(tmp_path, open_page):
    stock(tmp_path)
    with daemon(tmp_path) as running:
        page = with_time_stopped(open_page, running.url)
        cards = page.locator(".card").nth

        def lose_the_reply(route):
            route.fetch()
            route.abort()

        page.route("**/api/feedback", lose_the_reply, times=1)
        button(cards(0), "Like").click()
        with page.expect_response("**/api/feedback") as resent:
            page.evaluate(HIDE)
        assert (resent.value.json()["duplicate"], stored(tmp_path)) == (True, ["like"])

        page.route("**/api/feedback", lambda route: route.abort())
        button(cards(0), "Not for me").click()
        page.clock.run_for(10_000)
        expect(cards(0)).to_contain_text("That was not saved")
        expect(button(cards(0), "Like")).to_have_attribute("aria-pressed", "true")

        button(cards(1), "Comment").click()
        cards(1).get_by_role("textbox").fill("讲得太快")
        button(cards(1), "Send").click()
        expect(page.get_by_role("alert")).to_contain_text("not answering")
        page.unroute("**/api/feedback")
        cards(1).get_by_role("textbox").press("Enter")
        expect(cards(1).get_by_role("textbox")).to_be_hidden()
        assert stored(tmp_path) == ["like", "comment"]

        button(cards(2), "Dismiss").click()
        page.goto("about:blank")
        elsewhere = open_page(f"{running.url}/web")
        expect(elsewhere.locator("[data-verdict=dismiss]")).to_have_count(1)
        assert stored(tmp_path) == ["like", "comment", "dismiss"]


def test_the_answer_to_a_question_waits_too(tmp_path, open_page):
    with daemon(tmp_path) as running:
        page = with_time_stopped(open_page, running.url)
        expect(page.get_by_text("nowhere to look yet")).to_be_visible()
        begin(running)
        question = page.locator("#probe")

        def answers():
            updates = running.http.get("/profile-summary").json()["recent_cognition_updates"]
            return [one["summary"] for one in updates if "a guess" in one["summary"]]

        button(question, "Yes").click()
        page.clock.run_for(9_900)
        button(question, "Undo").click()
        button(question, "No").click()
        page.clock.run_for(9_900)
        settle(page)
        assert answers() == []
        page.clock.run_for(100)
        expect(question).to_be_hidden()
        [answer] = answers()
        assert "rejected" in answer
