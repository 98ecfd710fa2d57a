"""One browser and one daemon for all of these, since starting them takes longer than any test."""

import gzip
import json
from dataclasses import replace
from urllib.parse import quote

import pytest

from tests.extension.site_writes import WRITES
from tests.extension.watching import ALL_ON, key, watched_user
from tests.standins.bangumi import USER, StandInBangumi
from tests.standins.browsed_sites import CARD_TITLE, CREATOR, TITLE, VIDEO_S
from tests.standins.network import on_socket

MAY_CAPTURE = '() => chrome.runtime.sendMessage({kind: "may-capture"})'
LIKE = WRITES["bilibili"][0]
LIKE_ON_X = WRITES["twitter"][0]


@pytest.fixture(scope="module")
def bangumi():
    return StandInBangumi([])


@pytest.fixture(scope="module")
def paired(tmp_path_factory, built, bangumi):
    with (
        on_socket(bangumi) as url,
        watched_user(
            tmp_path_factory.mktemp("capture"), built, f'sources.bangumi.base_url = "{url}"\n'
        ) as user,
    ):
        user.open("twitter", is_watched=False)
        user.before_pairing = user.scripts(), user.in_kernel(MAY_CAPTURE), user.outbox()
        user.page.close()
        user.browser.pair()
        user.browser.until(lambda: len(user.scripts()) > 2 * len(user.sites))
        yield user


@pytest.fixture
def user(paired):
    paired.start_afresh()
    return paired


def kinds(events):
    return [event["kind"] for event in events]


def perform(user, write, **changed):
    how = {"status": write.status, "method": write.method, "press": write.press} | changed
    return user.send(write.url, write.body, write.reply, **how)


def in_words(site, event):
    undone = event["details"].get("retracted_action")
    what = f"undo-{undone}" if event["verdict"] == "retraction" else event["verdict"] or event["kind"]
    whom = {key(site.item): "open", key(site.card): "card"}.get(event["item_key"], event["item_key"])
    return " ".join(filter(None, (what, whom, event["text"])))


def play(page, seconds, selector="video"):
    start = page.eval_on_selector(
        selector, "async (video) => { await video.play(); return video.currentTime; }"
    )
    page.wait_for_function(f"document.querySelector('{selector}').currentTime > {start + seconds}")


def set_hidden(user, hidden):
    """Playwright keeps every tab visible, so this tells the kernel otherwise."""
    user.in_kernel(
        f'() => {{ Object.defineProperty(document, "hidden", {{value: {json.dumps(hidden)}, configurable: true}}); }}'
    )


@pytest.mark.parametrize("name", WRITES)
def test_a_site_tells_of_its_view_click_search_and_what_its_replies_confirm(user, name):
    page = user.open(name)
    site = user.site
    page.click("#card", position={"x": 2, "y": 5})
    for write in WRITES[name]:
        perform(user, write)
    meant = [act for write in WRITES[name] for act in write.means.split(", ") if act]
    assert [in_words(site, event) for event in user.did()] == ["click card", *meant]

    user.go(site.search.format(query=quote("浅烘 豆子")))
    [view], [search] = user.wait_for("view"), user.wait_for("search")
    assert (view["item_key"], search["item_key"], search["text"]) == (key(site.item), None, "浅烘 豆子")
    assert view["details"]["snapshot"]["heading"] == TITLE
    assert f"{name}:{view['details']['content_id']}" == key(site.item)
    titles = dict(user.stored("SELECT key, title FROM items"))
    assert (titles[key(site.item)], titles[key(site.card)]) == (TITLE, CARD_TITLE)
    assert "SECRET" not in json.dumps([user.told(), user.stored("SELECT url FROM items")])

    told = len(user.told())
    user.go(site.private, is_watched=False)
    assert user.in_kernel(MAY_CAPTURE)
    page.click("#card", position={"x": 2, "y": 5})
    perform(user, WRITES[name][0])
    user.go(site.marker)
    assert kinds(user.told()[told:]) == ["snapshot"]


def test_a_note_keeps_the_token_that_it_needs_to_open(user):
    user.open("xiaohongshu")
    [(url,)] = user.stored(f"SELECT url FROM items WHERE key = '{key(user.site.item)}'")
    assert url.endswith("a?xsec_token=AB%3D&xsec_source=pc_feed")


def test_words_on_a_page_and_scripted_clicks_are_no_feedback(user):
    page = user.open("bilibili")
    page.evaluate("document.querySelector('#card').click()")
    page.click("button:text('不喜欢')")
    page.click(f"h3:text('{CARD_TITLE}')")
    page.click(".bili-watch-later")
    assert user.did() == []
    page.click("#card", position={"x": 2, "y": 5})
    assert [in_words(user.site, event) for event in user.did()] == ["click card"]


def test_browsing_a_home_feed_makes_no_item_and_marks_nothing_seen(user):
    counts = "SELECT (SELECT count(*) FROM items), (SELECT count(*) FROM seen)"
    before = user.stored(counts)
    page = user.open("zhihu", "https://www.zhihu.com/")
    # The page's own timer ends after the one by which the kernel would have recorded this.
    page.evaluate(
        "new Promise((done) => { feed.onscroll = () => setTimeout(done, 600); feed.scrollTop = 100; })"
    )
    page.hover("#feed")
    page.mouse.wheel(0, 250)
    user.wait_for("scroll")
    page.mouse.move(5, 600)
    page.mouse.wheel(0, 1500)
    scrolls = [event["details"] for event in user.wait_for("scroll", 2)]
    assert [(one["area"], round(one["screens"] * 2)) for one in scrolls] == [("inner", 7), ("page", 4)]
    assert scrolls[0]["context"] == {"path": ["home"]}
    assert user.stored(counts) == before


def test_resting_on_a_card_is_a_hover_that_does_not_mark_it_seen(user):
    page = user.open("reddit", "https://www.reddit.com/")
    page.eval_on_selector("#card", "(link) => { link.href = '/comments/rested/'; }")
    box = page.locator("#card").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.move(box["x"] + 20, box["y"] + 5, steps=3)
    assert [event["item_key"] for event in user.wait_for("hover")] == ["reddit:t3_rested"]
    assert not user.stored("SELECT 1 FROM seen WHERE item_key = 'reddit:t3_rested'")


def test_a_single_page_site_gives_each_item_one_view_under_its_own_title(user):
    page = user.open("youtube")

    def move(address):
        page.evaluate("(address) => history.pushState(null, '', address)", address)

    move("/watch?v=aaaaaaaaaa1&t=30")
    move("/results?search_query=planted")
    page.click("#press")
    move("/results?search_query=asked")
    move("/results?search_query=asked&sp=sorted")
    move("/watch?v=staleTitle1")
    move("/watch?v=freshTitle2")
    page.evaluate("document.title = '第二支 - YouTube'")
    move("/watch?v=freshTitle2&t=1")
    page.close()
    views = user.wait_for("view", 3)
    assert [view["details"]["content_id"] for view in views] == ["aaaaaaaaaa1", "staleTitle1", "freshTitle2"]
    assert views[-1]["details"]["context"]["path"] == ["item", "search", "search", "item", "item"]
    assert [event["text"] for event in user.told("search")] == ["asked"]
    titled = user.stored("SELECT title, author FROM items WHERE content_id LIKE '%Title_' ORDER BY key")
    assert titled == [("第二支", CREATOR), ("", "")]


def test_an_item_that_the_site_moves_on_to_by_itself_is_unattended(user):
    page = user.open("youtube")
    page.evaluate("history.pushState(null, '', '/watch?v=dddddddddd1')")
    user.browser.until(
        lambda: "youtube:dddddddddd1" in [event["item_key"] for event in user.told("snapshot")]
    )
    page.goto("about:blank")
    chosen, drifted = user.browser.until(lambda: len(views := user.told("view")) == 2 and views)
    assert [one["details"].get("unattended") for one in (chosen, drifted)] == [None, True]
    assert drifted["details"]["unfinished"]


def test_a_swipe_feed_is_followed_where_its_address_stays_the_same(user):
    page = user.open("douyin", "https://www.douyin.com/?recommend=1")
    for count, number in enumerate(("71", "72"), 2):
        page.eval_on_selector(
            "[data-e2e=feed-active-video]", "(one, id) => { one.dataset.e2eVid = id; }", number
        )
        user.wait_for("snapshot", count)
    assert [view["item_key"] for view in user.wait_for("view")] == ["douyin:71"]


def test_only_what_the_items_player_played_is_watch_time(user):
    page = user.open("youtube")
    page.eval_on_selector("#movie_player", "(player) => player.classList.add('ad-showing')")
    page.evaluate("document.querySelectorAll('video').forEach((video) => { video.playbackRate = 8; })")
    play(page, 8)
    page.evaluate("video.pause()")
    page.eval_on_selector("#movie_player", "(player) => player.classList.remove('ad-showing')")
    play(page, 8, "#preview")
    page.evaluate("new Promise((done) => { video.onseeked = done; video.currentTime = 50; })")
    play(page, 8)
    played_s = page.evaluate("video.pause(), video.currentTime - 50")
    page.close()
    [view] = user.wait_for("view")
    assert 4 < view["details"]["watch_seconds"] <= played_s + 0.1
    assert view["details"]["video_duration_seconds"] == VIDEO_S


def test_the_users_pauses_and_seeks_are_recorded_and_the_players_are_not(user):
    page = user.open("bilibili")
    jump = "(to) => new Promise((done) => { video.onseeked = done; video.currentTime = to; })"
    # As a player does: pressed to start, it jumps to where it left off, and stops.
    page.click("video")
    page.evaluate(jump, 30)
    page.evaluate("video.pause()")
    page.click("#press")
    page.evaluate(jump, 40)
    page.evaluate("document.querySelector('.bar').click()")
    page.evaluate(jump, 20)

    page.click(".bar")
    [dragged] = user.wait_for("seek")
    assert (dragged["details"]["from_seconds"], dragged["details"]["to_seconds"]) == (20, 90)
    page.keyboard.press("ArrowRight")
    assert user.wait_for("seek", 2)[1]["details"]["to_seconds"] == 95
    play(page, 0.1)
    page.click("video")
    assert user.wait_for("pause")[0]["details"]["at_seconds"] >= 95
    assert kinds(user.did()) == ["seek", "seek", "pause"]


def test_a_tab_that_was_never_looked_at_is_no_view_and_one_put_aside_was_not_left(user):
    page = user.open("reddit", "https://www.reddit.com/")
    page.click("#press")
    set_hidden(user, True)
    for post in ("unseen", "glanced"):
        page.evaluate("(post) => history.pushState(null, '', '/comments/' + post)", post)
    set_hidden(user, False)
    user.wait_for("snapshot", 2)
    set_hidden(user, True)
    # To be put aside is to be out of sight for longer than a closing tab is.
    user.in_kernel("() => new Promise((done) => setTimeout(done, 2000))")
    page.click("#press")
    page.evaluate("history.pushState(null, '', '/comments/left')")
    set_hidden(user, False)
    user.wait_for("snapshot", 3)
    page.evaluate("history.pushState(null, '', '/')")
    views = user.wait_for("view", 2)
    unfinished = [(view["item_key"], view["details"]["unfinished"]) for view in views]
    assert unfinished == [("reddit:t3_glanced", True), ("reddit:t3_left", False)]
    assert "reddit:t3_unseen" not in [event["item_key"] for event in user.told()]


def test_a_view_outlives_a_tab_that_had_no_last_word(user):
    page = user.open("reddit")
    user.browser.until(lambda: any(event.get("held") for event in user.outbox()))
    user.in_kernel("() => { chrome.runtime.sendMessage = chrome.storage.local.set = async () => true; }")
    assert user.told("view") == []
    page.close()
    [view] = user.wait_for("view")
    assert view["details"]["unfinished"]


def test_a_view_that_nothing_was_added_to_for_long_is_sent_though_its_tab_is_open(user):
    page = user.open("reddit")
    set_hidden(user, True)
    # The kernel's next look may add to the view once more, which would put its time off again.
    user.did()
    [view] = [event for event in user.outbox() if event.get("held")]
    user.change_outbox("(box, view) => box.put(view)", view | {"held": view["held"] | {"until": 1}})
    page.click("#marker")
    assert user.wait_for("view")[0]["details"]["unfinished"]


def test_a_comment_is_taken_once_posted_cut_short_and_cleaned(user):
    page = user.open("twitter")
    page.fill("#draft", "草稿")
    page.type("#password", "hunter2")
    text = "好\x00喝\u202e\n\x1b" + "😀" * 300
    body = {"variables": {"tweet_text": text, "reply": {"in_reply_to_tweet_id": "1900000000000000001"}}}
    posting = next(write for write in WRITES["twitter"] if write.means.startswith("comment"))
    user.send(posting.url, body, {"errors": [{"code": 187}]})
    assert user.did() == []
    user.send(posting.url, body, posting.reply)
    [comment] = user.did()
    assert comment["text"] == comment["details"]["comment_text"] == "好喝 " + "😀" * 197
    user.go(user.site.home)
    user.wait_for("view")
    assert not any(word in json.dumps(user.told(), ensure_ascii=False) for word in ("草稿", "hunter2"))


def test_messages_are_left_alone_in_a_drawer_and_on_a_page_reached_without_loading(user):
    page = user.open("twitter")
    page.click("#press")
    perform(user, LIKE_ON_X, press="#whispered")
    page.evaluate("history.pushState(null, '', '/messages/1-2')")
    page.click("#card")
    perform(user, LIKE_ON_X)
    page.evaluate("history.pushState(null, '', '/home')")
    assert user.did() == []
    assert user.told()[-1]["details"]["context"] == {"path": ["item", "home"]}


def test_the_tap_leaves_requests_and_replies_as_they_were(user):
    page = user.open("youtube")
    user.site.answer_with(reply := '{"responseContext": {}, "n": 19000000000000000001}')
    user.site.writes.clear()
    packed = gzip.compress(json.dumps({"target": {"videoId": "aaaaaaaaaa1"}}).encode())
    page.evaluate(
        """(bytes) => { window.ready = async () => {
            const options = { method: "POST", body: new Uint8Array(bytes), headers: { "X-Own": "kept" } };
            return (await fetch(new Request("/youtubei/v1/like/like", options))).text();
        }; }""",
        list(packed),
    )
    page.click("#press")
    assert page.evaluate("window.answer") == reply
    [(method, _, headers, body)] = user.site.writes
    assert (method, headers[b"x-own"], body) == ("POST", b"kept", packed)
    assert kinds(user.did()) == ["like"]

    # What the tap needs is broken, and the page notices nothing.
    errors = []
    page.on("pageerror", errors.append)
    page.evaluate("() => { JSON.stringify = () => { throw new Error('replaced'); }; }")
    request = "{ url: '/youtubei/v1/like/like', method: 'POST', body: 'a=1' }"
    assert page.evaluate(f"Promise.all([byFetch({request}), byXhr({request})])") == [reply, reply]
    assert page.evaluate("fetch('https://[').catch((error) => error.name)") == "TypeError"
    assert [write[3] for write in user.site.writes[1:]] == [b"a=1", b"a=1"]
    assert errors == []


def test_form_data_is_read_and_a_fetch_that_the_site_wraps_counts_once(user):
    page = user.open("bilibili")
    user.site.answer_with(LIKE.reply)
    page.evaluate(
        """(url) => {
            const inner = fetch;
            window.fetch = async (...given) => inner(...(await given));
            const body = new FormData();
            body.set("aid", "170001");
            body.set("like", "1");
            window.ready = async () => (await fetch(url, { method: "POST", body })).text();
        }""",
        LIKE.url,
    )
    page.click("#press")
    page.evaluate("window.answer")
    assert kinds(user.did()) == ["like"]


def test_what_a_page_can_make_up_is_bounded(user):
    page = user.open("bilibili")
    forge = """([url, count]) => { for (let n = 0; n < count; n++) {
        const id = crypto.randomUUID();
        const told = { id, method: "POST", url, body: `aid=${n + 100}&like=1`, status: 200, reply: '{"code":0}' };
        for (const [name, detail] of [["left", { id }], ["answered", 5], ["answered", { id }], ["answered", told]]) {
            dispatchEvent(new CustomEvent(`openbiliclaw-write-${name}`, { detail: JSON.stringify(detail) }));
        }
    } }"""
    perform(user, LIKE, press=None)
    page.evaluate("window.ready = undefined")
    page.evaluate(forge, [LIKE.url, 1])
    assert user.did() == []
    page.evaluate(forge, [LIKE.url.replace("api.bilibili.com", "x.com"), 1])
    assert user.did() == []
    # The marker's press may be too old by the time that the daemon has told of it.
    page.click("#press")
    page.evaluate(forge, [LIKE.url, 50])
    assert kinds(user.did()) == ["like"] * 4
    for _ in range(6):
        page.click("#press")
        page.evaluate(forge, [LIKE.url, 50])
    assert kinds(user.did()) == ["like"] * 20


def test_the_worker_takes_only_known_kinds_and_stamps_the_senders_own_site(user):
    user.open("reddit")
    user.in_kernel(
        """async () => {
            const like = { type: "like", timestamp: Date.now(), metadata: { content_id: "aaaaaaaaaa9" } };
            const odd = [{ type: "dialogue" }, { url: "https://x.com/i/status/5" }, { title: "长".repeat(9000) }];
            for (const changed of [...odd, { source_platform: "youtube" }]) {
                const event = { ...like, event_id: crypto.randomUUID(), ...changed };
                await chrome.runtime.sendMessage({ kind: "captured", event, isOpen: false });
            }
        }"""
    )
    assert [event["item_key"] for event in user.did()] == ["reddit:t3_aaaaaaaaaa9"]


def test_a_page_script_reaches_neither_the_daemon_nor_the_worker(user):
    page = user.open("zhihu")
    # The browser would first ask the user. With their yes, it is the daemon that must refuse.
    user.browser.context.grant_permissions(["local-network-access"])
    reached = page.evaluate(
        """async (daemon) => {
            const opens = (path) => new Promise((settle) => {
                const socket = new WebSocket(daemon.replace("http", "ws") + path);
                socket.onopen = () => settle(true);
                socket.onerror = () => settle(false);
            });
            const body = JSON.stringify({ events: [{ type: "like", event_id: "forged", timestamp: 1 }] });
            await fetch(`${daemon}/api/events`, { method: "POST", mode: "no-cors", body }).catch(() => {});
            return [
                await fetch(`${daemon}/api/profile-summary`).then((reply) => reply.ok, () => false),
                await opens("/api/extension/socket"),
                await opens("/api/runtime-stream"),
                typeof window.chrome?.runtime?.sendMessage === "function",
            ];
        }""",
        user.browser.daemon.url,
    )
    assert reached == [False] * 4
    assert user.did() == []


def test_nothing_is_captured_before_pairing(user):
    assert user.before_pairing == (set(), False, [])


@pytest.mark.parametrize("how", ["paused", "site", "learning"])
def test_switching_off_and_on_takes_effect_in_open_tabs(user, how):
    def turn(on):
        if how == "learning":
            assert user.browser.daemon.http.post("/learning", json={"on": on}).json() == {"on": on}
        else:
            sites = ALL_ON | {"bilibili": on}
            user.browser.choose(**({"paused": not on} if how == "paused" else {"sites": sites}))
        user.browser.until(lambda: ("capture:bilibili" in user.scripts()) == on)

    earlier = user.open("bilibili", user.sites["bilibili"].home)
    # The snapshot is stored before it is acknowledged.
    user.browser.until(lambda: not user.outbox())
    try:
        turn(False)
        perform(user, LIKE)
        user.open("bilibili", user.site.search.format(query="private"), is_watched=False)
        assert user.outbox() == []
    finally:
        turn(True)
    user.wait_for("snapshot", 3)
    perform(user, LIKE)
    assert kinds(user.did()) == ["like"]
    user.page = earlier
    perform(user, LIKE)
    assert kinds(user.did()) == ["like", "like"]


def test_what_happens_in_a_tasks_tab_is_not_the_users(user):
    page = user.open("bilibili", user.sites["bilibili"].home)
    user.browser.control.evaluate(
        """async (url) => {
            const [tab] = await chrome.tabs.query({ url });
            await chrome.storage.session.set({ taskTab: { token: "t", tabId: tab.id } });
        }""",
        page.url,
    )
    perform(user, LIKE)
    user.go(user.site.search.format(query="task"), is_watched=False)
    assert user.in_kernel(MAY_CAPTURE) is False
    user.open("twitter")
    assert user.did() == []
    user.browser.control.evaluate("chrome.storage.session.remove('taskTab')")


def test_linuxdo_is_not_watched_and_bangumi_only_offers_a_name_once(user, bangumi):
    def account():
        return user.browser.daemon.http.get("/accounts", params={"name": "bangumi"}).json()

    def visit(body):
        user.browser.sites["bgm.tv"] = replace(user.sites["reddit"], body=body)
        user.open("reddit", "https://bgm.tv/subject/253", is_watched=False)
        assert user.in_kernel(MAY_CAPTURE)

    assert not {"tap:bangumi", "capture:linuxdo", "tap:linuxdo"} & user.scripts()

    stranger, own = '<a href="/user/stranger">a</a>', '<div id="dock"><a href="/user/sai_fan">me</a></div>'
    visit(stranger)
    visit(stranger + own)
    assert user.browser.until(lambda: account()["name"]) == USER["nickname"]
    user.browser.daemon.http.post("/accounts/logout", json={"name": "bangumi"})
    visit(own)
    user.open("twitter")
    assert not account()["logged_in"]

    # In another browser, nothing has been offered yet.
    user.browser.daemon.http.post("/accounts/cookie", json={"name": "bangumi", "cookie": "sai_fan"})
    for area in ("local", "session"):
        user.browser.control.evaluate(f"chrome.storage.{area}.remove('offered:bangumi')")
    visit(own.replace("sai_fan", "stranger"))
    user.browser.until(lambda: user.browser.control.evaluate("chrome.storage.local.get('offered:bangumi')"))
    assert not any("stranger" in path for path, _ in bangumi.requests)
    assert {event["item_key"] for event in user.told()} == {key(user.sites["twitter"].item)}
