"""Each source's own tasks, from the real daemon through real Chromium and back into the real parsers."""

import time
from contextlib import ExitStack
from urllib.parse import unquote

import pytest

from actors.contracts.source import NoBrowser
from actors.contracts.world import DAY_S
from actors.sources.platforms import built_in_sources
from actors.sources.standing import Standing
from storage import notes
from tests.extension.browsing import browsing
from tests.extension.tasking import PATTERNS, database, tabs
from tests.standins import bilibili, youtube
from tests.standins.network import on_socket
from tests.standins.task_pages import Served, page, task_sites

# The daemon's direct requests find no videos, so a card can only have come through the browser.
BILIBILI, YOUTUBE = bilibili.StandInBilibili([]), youtube.StandInYouTube([])
TITLES = {
    "bilibili": "手冲咖啡入门",
    "youtube": "Pour over coffee",
    "xiaohongshu": "阳台种菜",
    "douyin": "土星环",
    "twitter": "Espresso note",
    "zhihu": "宋词",
    "reddit": "Espresso note",
    "weibo": "今晚的月亮",
    "linuxdo": "水温",
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory, built):
    """Bilibili and YouTube refuse the daemon's own searches. Whatever it asks directly goes to a stand-in."""
    BILIBILI.canned[bilibili.SEARCH] = bilibili.envelope({"v_voucher": "v"}, -352)
    YOUTUBE.canned["search"] = (302, b"", ("location", "https://www.google.com/sorry/index"))
    with ExitStack() as stack:
        nowhere = Served(lambda *_: page())
        direct = dict.fromkeys(PATTERNS, stack.enter_context(on_socket(nowhere)))
        direct |= {"bilibili": stack.enter_context(on_socket(BILIBILI))}
        direct |= {"youtube": stack.enter_context(on_socket(YOUTUBE))}
        settings = "".join(f'sources.{name}.base_url = "{url}"\n' for name, url in direct.items())
        browser = stack.enter_context(browsing(tmp_path_factory.mktemp("sites"), built, settings))
        bilibili_page = bilibili.StandInBilibili(
            [bilibili.video(1, "手冲咖啡入门 coffee", "美食制作", "豆子")]
        )
        browser.sites.update(task_sites(bilibili_page, [youtube.video(1, "Pour over coffee", "Beans")]))
        browser.pair()
        for name, patterns in PATTERNS.items():
            browser.turn_on(name, patterns)
        yield browser


def restart_with(browser, standing_of):
    with browser.daemon_stopped(), database(browser) as db:
        for source in (one for one in built_in_sources() if one.name in PATTERNS):
            notes.save(db, f"link:{source.name}", standing_of(source))
    browser.until(lambda: browser.daemon.http.get("/network").json()["extensions_online"])


def nearly_spent(source):
    """Room for one search, so that the round ends there. At a source's real pace, a whole one takes minutes."""
    requests, searches = {"bilibili": (8, 3), "youtube": (2, 2)}.get(source.name, (1, 1))
    return with_left(source, requests, searches)


def with_left(source, requests=50, searches=0):
    return Standing(
        day=int(time.time() // DAY_S),
        requests=source.pacing.daily_requests - requests,
        slow_requests=source.pacing.daily_slow_requests - searches,
    )


def health(browser, name):
    listed = browser.daemon.http.get("/sources").json()["items"]
    return next(source["health"] for source in listed if source["name"] == name)


def switch(browser, name, on):
    browser.daemon.http.post("/sources/switch", json={"name": name, "enabled": on}).raise_for_status()


def test_a_search_on_every_site_becomes_cards_and_no_events(browser):
    restart_with(browser, nearly_spent)
    browser.daemon.http.post("/interests", json={"interests": ["coffee"]})
    for name in TITLES:
        switch(browser, name, on=True)
    cards = {}

    def every_site_has_a_card():
        for card in browser.daemon.http.post("/recommendations/reshuffle", json={}).json()["items"]:
            cards[card["source_platform"]] = card["title"]
        browser.control.wait_for_timeout(1000)
        assert len(tabs(browser)) <= 1
        return cards.keys() == TITLES.keys()

    browser.until(every_site_has_a_card, patience_s=180)
    assert [name for name, words in TITLES.items() if words not in cards[name]] == []
    for host, site in browser.sites.items():
        assert any(word in unquote(url) for url in site.asked for word in ("咖啡", "coffee")), host
    for name in TITLES:
        switch(browser, name, on=False)
    browser.until(lambda: not tabs(browser))
    with browser.context.new_page() as own:
        own.goto("https://www.zhihu.com/search?q=mine")
        browser.until(lambda: len(browser.events()) >= 2)
    recorded = sorted((event["kind"], event["text"]) for event in browser.events())
    assert recorded == [("search", "mine"), ("snapshot", "")]


def test_an_account_is_connected_and_its_lists_imported(browser):
    restart_with(browser, with_left)

    def answered():
        """The extension names its sites a moment after its socket opens."""
        reply = browser.daemon.http.post("/accounts/cookie", json={"name": "zhihu"}).json()
        return reply.get("detail") != NoBrowser().text.en and reply

    connected = browser.until(answered)
    assert connected.get("account_name") == "我", connected

    def imported():
        with database(browser) as db:
            return db.execute("SELECT kind FROM events WHERE origin = 'zhihu'").fetchall()

    assert ("view",) in browser.until(imported)
    switch(browser, "zhihu", on=False)


def test_a_challenge_cools_the_source_down(browser):
    browser.sites["x.com"] = site = Served(
        lambda *_: page(script='history.replaceState(0, "", "/account/access")')
    )
    switch(browser, "twitter", on=True)
    browser.until(lambda: health(browser, "twitter")["state"] == "limited")
    assert "asking for a captcha" in health(browser, "twitter")["sentence"]
    assert not browser.daemon.http.post("/accounts/cookie", json={"name": "twitter"}).is_success
    assert len(site.asked) == 1


def test_a_login_is_handed_over_only_with_consent_and_a_log_out_stands(browser):
    def log_in_to_the_site():
        pairs = (pair.split("=") for pair in BILIBILI.cookie.split("; "))
        site = {"domain": ".bilibili.com", "path": "/", "httpOnly": True, "secure": True}
        browser.context.add_cookies([{"name": name, "value": value, **site} for name, value in pairs])
        return BILIBILI.cookie.split("SESSDATA=")[1][:8]

    def outcome():
        return browser.control.evaluate("chrome.storage.session.get('handOver')")["handOver"].get(
            "bilibili", {}
        )

    def kept():
        return "".join(file.read_text(encoding="utf-8") for file in browser.home.glob("secrets*"))

    def look_again():
        """The outcome is published after each look."""
        browser.control.evaluate("chrome.storage.session.remove('handOver')")
        browser.beat()
        browser.until(lambda: browser.control.evaluate("chrome.storage.session.get('handOver')"))

    first = log_in_to_the_site()
    browser.choose(handOver={"bilibili": True})
    assert "allow its cookies" in browser.until(outcome)["problem"]
    browser.choose(handOver={})
    browser.until(lambda: not outcome())
    assert browser.control.evaluate("chrome.permissions.request({permissions: ['cookies']})")
    look_again()
    assert first not in kept()

    browser.choose(handOver={"bilibili": True})
    browser.until(lambda: outcome() == {"account": bilibili.ACCOUNT_NAME})
    assert first in kept() and "CURRENT_FNVAL" not in kept()
    stored = "Promise.all([chrome.storage.local.get(), chrome.storage.session.get()])"
    assert first not in str(browser.control.evaluate(stored))

    BILIBILI.expire_login()
    second = log_in_to_the_site()
    browser.until(lambda: second in kept())

    browser.daemon.http.post("/accounts/logout", json={"name": "bilibili"}).raise_for_status()
    BILIBILI.expire_login()
    third = log_in_to_the_site()
    browser.until(lambda: "switch this off and on" in outcome().get("problem", ""))
    look_again()
    assert third not in kept()
    browser.choose(handOver={})
    browser.until(lambda: not outcome())
    browser.choose(handOver={"bilibili": True})
    browser.until(lambda: third in kept())
