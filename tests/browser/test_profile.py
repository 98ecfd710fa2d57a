import json
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from storage.home import Home
from tests.browser.test_model_pages import stock
from tests.running import daemon, exported
from tests.standins.critic import MODEL_SETTINGS
from tests.standins.llm import StandInModel
from tests.standins.network import on_socket

MARKUP = '<img src=x onerror="document.title=1"> {name}'


def tell(running, topic, days_ago, title="{topic} 第{days}期"):
    events = [
        {
            "type": "favorite",
            "event_id": f"{topic}{days}",
            "timestamp": (time.time() - days * 86_400 - 60) * 1000,
            "url": f"https://example.org/{topic}/{days}",
            "title": title.format(topic=topic, days=days),
        }
        for days in days_ago
    ]
    assert running.http.post("/events", json={"events": events}).json()["rejected"] == []


def begin(running):
    """Astronomy for a week, basketball a month ago, and nothing in between."""
    running.http.post("/interests", json={"interests": ["园艺"]}).raise_for_status()
    tell(running, "篮球", range(22, 31))
    tell(running, "天文", [0, 1, 2, 3, 4, 5, 6, 6.5])


def reflect(running):
    assert running.http.post("/profile/reflect", json={"again": True}).json() == {"problems": []}


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


@contextmanager
def model_that_thinks(home, thoughts):
    def answer(call):
        if "tools" in call.body:
            return "Then start with one evening."
        items = [{"id": n, "cites": [1, 2, 3], "sure": 7, **one} for n, one in enumerate(thoughts, 1)]
        return json.dumps({"items": items})

    with on_socket(StandInModel(answer)) as url:
        (home / "config.toml").write_text(MODEL_SETTINGS.format(url=url), encoding="utf-8")
        yield


def test_a_counted_profile_shows_its_evidence_and_takes_edits_while_news_arrives(tmp_path, open_page):
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/profile", width=360, height=740)
        expect(page.get_by_role("link", name="Start set-up")).to_be_visible()
        begin(running)
        expect(page.locator(".prose")).to_contain_text("You are most drawn to science")
        expect(page.get_by_role("link", name="A model would write more")).to_be_visible()
        expect(page.locator("#notes .what")).to_contain_text(["science this past week"])
        expect(page.locator("#chart tr", has_text="Science").locator(".gap")).to_have_count(2)

        expect(page.get_by_role("heading", name="Traits")).to_have_count(0)
        page.get_by_label("Add something").select_option(label="Traits")
        page.keyboard.type(MARKUP[:10])
        button(page, "Science").click()
        cited = page.locator("#interest").get_by_role("link").first
        expect(cited).to_have_text("天文 第0期")
        assert cited.get_attribute("href").startswith("https://example.org/")
        page.get_by_role("textbox", name="Traits").press("End")
        tell(running, "美食", [1, 2, 3])
        expect(button(page, "Food")).to_be_visible()
        expect(cited).to_be_visible()
        page.keyboard.type(" <b>\n")
        traits = page.locator(".facet", has_text="Traits")
        expect(traits.locator(".statement")).to_have_text("<img src=x <b>")
        expect(traits.get_by_text("Edited by you")).to_be_visible()

        page.get_by_label("Add something").select_option(label="MBTI (only a guess)")
        page.keyboard.type("nope\n")
        expect(page.get_by_role("alert")).to_contain_text("four letters")
        button(page, "Cancel").click()
        button(page, "Rewrite").click()
        page.get_by_role("textbox", name="Portrait").fill(MARKUP)
        button(page, "Save").click()
        expect(page.locator(".prose")).to_have_text(MARKUP)
        button(page, "Rewrite").click()
        button(page, "Drop my edits").click()
        expect(page.locator(".prose")).to_contain_text("You are most drawn to")

        button(page, "Sport").press("Enter")
        page.get_by_role("slider", name="How much it counts").press("End")
        expect(page.locator(".whole").first).to_have_text("Sport")
        button(page, "Never show me this").click()
        expect(page.locator("#dislikes .word")).to_have_text(["Sport"])
        expect(page.locator(".tile", has_text="Sport")).to_have_count(0)
        button(page.locator("#log li", has_text="Dislikes: added"), "Undo").click()
        expect(page.locator(".tile", has_text="Sport")).to_be_visible()
        expect(page.locator("#log li")).to_have_count(4)
        button(page, "Earlier changes").click()
        expect(page.locator("#log li", has_text="Traits: added")).to_be_visible()

        page.get_by_label("Like or dislike").select_option("dislikes")
        page.get_by_role("textbox", name="What", exact=True).fill("足球")
        button(page, "Add").click()
        button(page.locator("#dislikes"), "足球").click()
        button(page, "I don't mind it").click()
        expect(page.locator("#disliked")).to_be_hidden()
        button(page, "园艺").click()
        button(page, "Not an interest").click()
        expect(button(page, "园艺")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_what_a_model_thinks_waits_for_the_users_word_a_few_at_a_time(tmp_path, open_page):
    thoughts = [
        {"kind": "portrait", "text": f"You look up a lot. {MARKUP}"},
        {"kind": "trait", "text": "curious"},
        {"kind": "insight", "text": "The sky calms you."},
        {"kind": "near", "name": "star charts", "text": "You keep saving astronomy."},
        {"kind": "avoid", "name": "horoscopes", "text": "You prefer the real sky."},
    ]
    with model_that_thinks(tmp_path, thoughts), daemon(tmp_path) as running:
        begin(running)
        reflect(running)
        thoughts[:] = [{"kind": "value", "text": "patience"}]
        reflect(running)
        page = open_page(f"{running.url}/profile")
        expect(page.locator(".prose")).to_have_text(f"You look up a lot. {MARKUP}")
        expect(page.locator(".question h3")).to_have_text(
            ["Values · patience", "The sky calms you.", "Would you like star charts?"]
        )
        button(page.locator(".question", has_text="patience"), "That’s me").click()
        expect(page.locator("#character .statement")).to_have_text(["curious", "patience"])
        hunch = page.locator(".question", has_text="calms")
        button(hunch, "Why").click()
        expect(hunch.locator(".happenings li")).to_have_count(3)
        button(hunch, "That’s me").click()
        expect(page.locator("#confirmed")).to_contain_text("The sky calms you.")

        guess = page.locator(".question", has_text="star charts")
        button(guess, "Talk about it").click()
        page.keyboard.type("Is it hard?\n")
        expect(guess.locator(".talk li")).to_have_text(["Is it hard?", "Then start with one evening."])
        button(guess, "Yes, show me").click()
        expect(button(page.locator("#map"), "star charts")).to_be_visible()
        button(page.locator(".question", has_text="horoscopes"), "Later").click()
        expect(page.locator("#log")).to_contain_text("You put off a guess: horoscopes")

        button(page, "curious").click()
        button(page, "That’s not me").click()
        expect(page.locator("#character .statement")).to_have_text(["patience"])
        page.get_by_text("How readily").click()
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.get_by_label("When your model would change").select_option("off")
        assert running.http.get("/config").json()["soul"]["gate"] == "off"

        page.goto(f"{running.url}/usage")
        page.locator(".call summary").last.click()
        expect(page.locator(".sent h3")).to_contain_text(["Some of your history", "Your interests"])


def test_forgetting_previews_asks_and_erases_and_a_pause_shows_on_the_feed(tmp_path, open_page):
    with daemon(tmp_path) as running:
        begin(running)
        Home(tmp_path).replaced("2027-01-01-000000").mkdir(parents=True)
        page = open_page(f"{running.url}/profile", "zh-CN")
        dialog = page.get_by_role("dialog")
        button(page, "科学").click()
        button(page.locator("#interest li", has_text="天文 第0期"), "忘掉").click()
        expect(dialog.get_by_text("无法恢复")).to_be_visible()
        expect(dialog.get_by_text("自动备份")).to_contain_text("1")
        button(dialog, "永久忘掉").click()
        button(dialog, "好").click()
        expect(page.locator("#interest").get_by_role("link").first).to_have_text("天文 第1期")

        page.get_by_text("忘掉一段文字").click()
        button(page, "看看会忘掉什么").click()
        expect(page.get_by_role("alert")).to_contain_text("请说明要忘掉什么")
        page.get_by_label("含有这些字").fill("没有这回事")
        button(page, "看看会忘掉什么").click()
        expect(dialog.get_by_text("没有找到")).to_be_visible()
        button(dialog, "好").click()
        running.http.post("/rules", json={"kind": "word", "value": "篮球鞋"}).raise_for_status()
        page.get_by_label("含有这些字").fill("篮球")
        for answer in ("留着", "永久忘掉"):
            button(page, "看看会忘掉什么").click()
            expect(dialog.locator("[data-count=events] strong")).to_have_text("9")
            expect(dialog.get_by_text("会保留：")).to_contain_text("篮球鞋")
            button(dialog, answer).click()
        button(dialog, "好").click()
        expect(page.locator("#ready")).not_to_contain_text("篮球")

        page.get_by_label("来自").select_option("client")
        page.get_by_label("到哪天止").fill("2001-01-01")
        button(page, "看看会忘掉什么").click()
        expect(dialog.get_by_text("没有找到")).to_be_visible()
        button(dialog, "好").click()

        feed = open_page(f"{running.url}/web")
        page.get_by_role("switch", name="暂停学习").check()
        expect(feed.get_by_text("Learning is paused")).to_be_visible()
        feed.get_by_role("link", name="Resume").click()
        expect(feed.get_by_role("switch")).to_be_in_viewport()
        feed.get_by_role("switch").uncheck()
        expect(page.get_by_role("switch", name="暂停学习")).not_to_be_checked()
    assert sum(event["kind"] == "favorite" for event in exported(tmp_path, "event")) == 7


def test_the_feed_shows_where_set_up_is_stuck_and_asks_one_question(tmp_path, open_page):
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/web")
        expect(page.get_by_text("nowhere to look yet")).to_be_visible()
        begin(running)
        expect(page.locator("#stages").get_by_role("img", name="Done")).to_have_count(3)
        expect(page.locator("#stages [data-status=failed]")).to_contain_text("No source is on yet.")
        expect(page.get_by_role("link", name="Check your sources")).to_be_visible()

        question = page.locator("#probe")
        expect(question).to_contain_text("Would you like")
        button(question, "No").click()
        expect(question).to_be_hidden()
        [latest] = running.http.get("/profile-summary?limit=1").json()["recent_cognition_updates"]
        assert "rejected a guess" in latest["summary"]


def test_local_cards_show_under_one_line_until_the_portrait_is_written(tmp_path, open_page):
    with model_that_thinks(tmp_path, []), daemon(tmp_path) as running:
        # First, since set-up ends as soon as there are cards and no portrait is owed.
        begin(running)
        stock(running, tmp_path)
        page = open_page(f"{running.url}/web")
        expect(page.locator(".card").first).to_be_visible()
        expect(page.locator("#stage-line")).to_contain_text("(3 of 4): Writing your portrait")
        expect(page.locator("#stage-line").get_by_role("link")).to_have_text("Check your model")
        running.http.put("/config", json={"llm": {"chain": []}}).raise_for_status()
        expect(page.locator("#stage-line")).to_be_hidden()


def test_the_demo_has_a_rising_and_a_fading_interest(tmp_path, open_page):
    with daemon(tmp_path, "demo") as running:
        page = open_page(f"{running.url}/profile")
        expect(page.locator("[data-trend=rising]")).to_contain_text("More science")
        expect(page.locator("[data-trend=falling]")).to_contain_text("Less sport")
        expect(page.locator("#chart .bars").first.locator("span")).to_have_count(6)
