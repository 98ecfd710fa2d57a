import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_model_pages import fits, stock
from tests.browser.test_profile import button
from tests.running import daemon
from tests.standins.friend import calls, in_turn
from tests.standins.llm import Hold, Reply
from tests.wondering import CALMS, TEAMS, friend_for, give_cause_to_wonder

MARKUP = '<img src=x onerror="document.title=1"> **not bold**'
ONE_TURN = re.compile(r"/api/chat/turns/[^/]+$")


@pytest.fixture
def model(tmp_path):
    with friend_for(tmp_path) as friend:
        yield friend


@pytest.fixture
def running(tmp_path):
    with daemon(tmp_path) as started:
        yield started


def box(page):
    return page.locator("#composer textarea")


def say(page, message):
    box(page).fill(message)
    box(page).press("Enter")
    expect(box(page)).to_have_value("")
    return page.locator(".exchange", has=page.locator(".mine", has_text=message)).last


def say_elsewhere(running, message):
    running.http.post("/chat", json={"message": message}).raise_for_status()


def messages(running):
    return [turn["message"] for turn in running.http.get("/chat/turns").json()["items"]]


def dislikes(running):
    # The page can see a commit a moment before the profile is drawn again. This request waits for that.
    running.http.get("/interests").raise_for_status()
    return [domain["domain"].lower() for domain in running.http.get("/profile-summary").json()["dislikes"]]


def keep_worker_busy(model, running):
    hold = model.hold_next_reading()
    say_elsewhere(running, "What a week it has been")
    assert hold.reached.wait(60)
    return hold


def test_a_reply_streams_as_text_and_a_change_that_comes_later_can_be_undone(model, running, open_page):
    page, hold = open_page(f"{running.url}/chat"), Hold()
    expect(button(page, "What do you make of my taste?")).to_be_visible()
    expect(page.get_by_text("Without a model")).to_be_hidden()
    model.talk = in_turn(Reply(f"{MARKUP}\nFirst half,", hold=hold, rest=" second half."))
    reading = model.hold_next_reading("less", "food")
    turn = say(page, "My evenings have become one long recipe")
    expect(turn.locator(".reply")).to_contain_text("First half,")
    assert turn.locator(".reply").inner_text() == f"{MARKUP}\nFirst half,"
    expect(page.locator("#heard")).to_be_empty()

    page.reload()
    expect(turn.locator(".reply")).to_contain_text("First half,")
    page.keyboard.type("half a thou")
    hold.release()
    expect(turn.locator(".reply")).to_contain_text("First half, second half.")
    expect(page.locator("#heard")).to_contain_text("First half, second half.")
    expect(turn.locator(".deed")).to_have_count(0)
    reading.release()
    expect(turn.locator(".deed")).to_contain_text("No more “Food”")
    page.keyboard.type("ght")
    expect(box(page)).to_have_value("half a thought")
    assert dislikes(running) == ["food"] and not turn.locator(".reply *").count()

    button(turn, "Undo").click()
    expect(turn.locator(".deed")).to_contain_text("Not in effect")
    expect(turn.locator(".deed")).to_be_focused()
    assert dislikes(running) == []
    button(turn, "Apply").click()
    expect(button(turn, "Undo")).to_be_visible()
    assert dislikes(running) == ["food"]


def test_a_failed_turn_is_retried_at_the_end_and_an_offer_waits_for_the_user(model, running, open_page):
    page = open_page(f"{running.url}/chat", width=360, height=740)
    model.risky_text = "How are you"
    failed = say(page, "How are you")
    expect(failed.locator(".failure")).to_contain_text("content")
    expect(say(page, "remember I cycle").locator(".deed")).to_contain_text("I cycle")
    model.risky_text = None
    model.talk = in_turn(calls(("edit", {"action": "block_word", "subject": "spoilers"})), "Well, thank you.")
    button(failed, "Retry").click()
    expect(failed.locator(".reply")).to_have_text("Well, thank you.")
    expect(failed.locator(".failure")).to_be_hidden()
    expect(page.locator(".mine")).to_have_text(["remember I cycle", "How are you"])

    expect(failed.locator(".deed")).to_contain_text("Shall I?")
    assert fits(page, 360)
    button(failed, "No thanks").click()
    expect(failed.locator(".deed")).to_contain_text("Not in effect")
    assert running.http.get("/rules").json()["items"] == []
    button(failed, "Apply").click()
    expect(button(failed, "Undo")).to_be_visible()
    assert len(running.http.get("/rules").json()["items"]) == 1


def test_a_card_action_that_answers_202_is_polled_to_its_verdict(model, running, open_page):
    give_cause_to_wonder(running)
    page = open_page("about:blank")
    # With a silent stream, only polling can bring the verdict.
    page.route_web_socket(re.compile("runtime-stream"), lambda socket: None)
    page.clock.install()
    page.goto(f"{running.url}/chat")
    page.get_by_role("button", name=CALMS).click()
    card = page.locator(".asking")
    expect(card.locator(".going-by li")).to_have_count(3)
    hold = keep_worker_busy(model, running)

    def press():
        with page.expect_response("**/action") as answered:
            button(card, "That’s me").click()
        assert answered.value.status == 202
        expect(card.locator(".progress")).to_have_text("Processing…")
        expect(button(card, "Not me")).to_be_disabled()

    press()
    polls = []
    page.on("request", lambda request: ONE_TURN.search(request.url) and polls.append(request))
    while card.locator(".progress").inner_text() == "Processing…":
        page.clock.run_for(1000)
    expect(card.locator(".progress")).to_contain_text("safe to press again")
    assert 5 <= len(polls) <= 7

    press()
    hold.release()
    expect(card.locator(".verdict")).to_have_text("Confirmed")
    expect(card.locator(".progress")).to_be_empty()
    expect(card.get_by_role("button")).to_have_count(0)
    insights = running.http.get("/profile-summary").json()["active_insights"]
    assert [one["hypothesis"] for one in insights if one["validated"]] == [CALMS]


def test_things_to_talk_about_open_once_the_worker_is_free_and_take_their_answers(model, running, open_page):
    give_cause_to_wonder(running, with_surprise=True)
    page = open_page(f"{running.url}/profile", width=360, height=740)
    badge, anchor = page.locator("#to-talk-about"), page.locator("#anchor")
    expect(page.get_by_role("link", name="Chat 3 to talk about")).to_be_visible()
    hold = keep_worker_busy(model, running)
    with page.expect_response("**/open") as refused:
        page.locator(".question", has_text=CALMS).get_by_role("link", name="Talk about it").click()
    assert refused.value.status == 503
    expect(page.get_by_text("This will open by itself")).to_be_visible()
    hold.release()
    calms, teams = (page.locator(".asking", has_text=title) for title in (CALMS, TEAMS))
    expect(calms).to_be_in_viewport()
    expect(page.get_by_text("This will open by itself")).to_have_count(0)
    expect(anchor).to_contain_text(CALMS)
    assert fits(page, 360)

    agenda = page.locator("#agenda")
    agenda.get_by_role("button", name=TEAMS).click()
    expect(anchor).to_contain_text(TEAMS)
    agenda.get_by_role("button", name=CALMS).click()
    expect(page.locator(".asking h2")).to_have_text([TEAMS, CALMS])
    button(teams, "Talk about it").click()
    expect(anchor).to_contain_text(TEAMS)
    expect(box(page)).to_be_focused()
    say(page, "no")
    expect(teams.locator(".verdict")).to_have_text("Rejected")
    expect(anchor).to_be_hidden()
    button(calms, "Later").click()
    expect(calms.locator(".verdict")).to_have_text("Set aside")
    expect(badge).to_have_text("1")

    agenda.get_by_role("button", name="hardly ever").click()
    question = page.locator(".asking", has_text="Is it a new interest")
    button(question, "Leave it out").click()
    expect(question.locator(".verdict")).to_have_text("Leave it out")
    expect(agenda).to_be_hidden()
    expect(badge).to_be_hidden()
    assert len(dislikes(running)) == 1


def test_without_a_model_the_examples_work_and_the_rest_points_to_the_model_page(
    tmp_path, running, open_page
):
    stock(running, tmp_path)
    running.http.post("/discover", json={}).raise_for_status()
    page = open_page(f"{running.url}/chat", "zh-CN", width=360, height=740)
    expect(page.get_by_role("link", name="添加模型", exact=True)).to_have_attribute("href", "/model")
    button(page, "记住…").click()
    expect(box(page)).to_have_value("记住 ")
    for example in page.locator("#examples button:visible:not([data-opening])").all_inner_texts():
        answer = running.http.post("/chat", json={"message": example}).json()
        assert not answer["turn"]["payload"]["needs_model"], example
    expect(page.locator(".deed")).to_contain_text("不再推“美食”")
    cards = page.locator(".picks .card")
    expect(cards).to_have_count(3)
    with page.expect_response("**/feedback") as liked:
        button(cards.first, "喜欢").click()
    assert liked.value.ok

    saving = say(page, "收藏 2")
    expect(saving.locator(".deed")).to_contain_text(cards.nth(1).locator("h2").inner_text())
    expect(button(cards.nth(1), "收藏")).to_have_attribute("aria-pressed", "true")
    puzzled = say(page, "今天过得怎么样")
    expect(puzzled.get_by_role("link", name="去添加一个模型")).to_be_in_viewport()
    assert fits(page, 360)


def test_the_composer_never_sends_by_mistake_or_twice_and_loses_nothing(running, open_page):
    page = open_page(f"{running.url}/chat")
    button(page, "Less food").click()
    expect(page.locator(".deed")).to_contain_text("No more “Food”")
    page.keyboard.type("remember ")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    keyboard.send("Input.insertText", {"text": "你"})
    # As Safari reports the Enter that ends a composition.
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("two")
    expect(box(page)).to_have_value("remember 你\ntwo")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/api/chat/turns", lose_the_answer, times=1)
    page.keyboard.press("Enter")
    expect(page.locator("#unsent")).to_contain_text("not answering")
    page.reload()
    expect(box(page)).to_have_value("remember 你\ntwo")
    box(page).press("Enter")
    expect(box(page)).to_have_value("")
    assert messages(running) == ["Less food", "remember 你\ntwo"]

    box(page).fill("🙂" * 4001)
    box(page).press("Enter")
    expect(page.locator("#unsent")).to_contain_text("This is 1 over")
    box(page).press("Backspace")
    expect(page.locator("#length")).to_have_text("4000 / 4000")
    box(page).press("Enter")
    expect(page.locator(".mine").last).to_have_text("🙂" * 4000)
    expect(page.locator("#unsent")).to_be_hidden()


def test_the_reader_keeps_their_place_as_turns_arrive_are_loaded_and_are_forgotten(running, open_page):
    for number in range(34):
        say_elsewhere(running, f"remember fact-{number:02}")
    page = open_page(f"{running.url}/chat")
    turns = page.locator(".mine")
    expect(turns).to_have_count(30)
    expect(turns.last).to_be_in_viewport()
    button(page, "Earlier messages").scroll_into_view_if_needed()
    reading = turns.filter(has_text="fact-05")
    place = pytest.approx(reading.bounding_box()["y"], abs=2)

    say_elsewhere(running, "remember the newest")
    expect(turns).to_have_count(31)
    assert reading.bounding_box()["y"] == place
    button(page, "Earlier messages").click()
    expect(turns).to_have_count(35)
    expect(button(page, "Earlier messages")).to_be_hidden()
    assert reading.bounding_box()["y"] == place
    say_elsewhere(running, "forget 1")
    expect(turns.first).to_have_text("remember fact-01")
    assert reading.bounding_box()["y"] == place

    button(page, "Jump to latest").click()
    say_elsewhere(running, "remember one more")
    expect(turns.filter(has_text="one more")).to_be_in_viewport()
    expect(button(page, "Jump to latest")).to_be_hidden()
