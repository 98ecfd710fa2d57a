import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.extension.browsing import browsing
from tests.extension.looking import badge, granted, look_at, open_ours, site_of
from tests.in_process import NO_DELIVERY
from tests.running import exported, run_json, write_catalogue
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.network import on_socket

BILIBILI, YOUTUBE = ["https://*.bilibili.com/*"], ["https://www.youtube.com/*"]
MARKUP = "<img src=x>"
HOMES = {
    "www.bilibili.com": '<title>首页</title><h1>首页</h1><main><div class="feed2">Their own</div></main>',
    "www.youtube.com": '<title>Home</title><ytd-browse page-subtype="home"><ytd-rich-grid-renderer>Their own',
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory, built):
    folder = tmp_path_factory.mktemp("surfaces")
    with on_socket(StandInBilibili([])) as covers:
        settings = f'{NO_DELIVERY}sources.bilibili.base_url = "{covers}"'
        rows = [
            one | {"title": f"{one['title']} {MARKUP}", "cover": f"{covers}/cover/{one['id']}.png"}
            for one in videos(40)
        ]
        with browsing(folder, built, settings) as here:
            here.daemon.http.post("/interests", json={"interests": ["美食", "篮球", "天文", "园艺"]})
            run_json(here.home, "sources", "add", write_catalogue(folder / "catalogue.jsonl", rows))
            here.daemon.http.post("/discover", json={}).raise_for_status()
            here.sites.update({host: site_of(markup) for host, markup in HOMES.items()})
            here.sites["www.zhihu.com"] = site_of("<title>黑洞 土星 银河 是怎么来的？ - 知乎</title>")
            here.pair()
            yield here


def stored(browser, kind):
    return [event for event in exported(browser.home, "event") if event["kind"] == kind]


def test_a_site_is_asked_for_when_turned_on_and_given_back_when_turned_off(browser):
    def handed_over():
        return browser.control.evaluate("chrome.storage.local.get('handOver')").get("handOver")

    browser.allow(BILIBILI)
    before = granted(browser) - set(BILIBILI)
    with open_ours(browser, "options") as options:
        row = options.get_by_role("listitem").filter(has=options.get_by_role("switch", name="Bilibili Notes"))
        expect(options.get_by_role("switch", name="Linux.do Only looks for things")).to_be_visible()
        expect(options.get_by_role("switch", name="Bangumi Reads only your public user name")).to_be_visible()
        expect(options.get_by_text("No events are waiting")).to_be_visible()
        row.get_by_role("switch").first.check()
        browser.until(lambda: granted(browser) == {*before, *BILIBILI})
        row.get_by_role("switch", name="Whoever has that cookie can act as you", checked=False).check()
        browser.until(lambda: "cookies" in granted(browser) and handed_over() == {"bilibili": True})
        expect(row.get_by_role("button", name="Recommend from it too")).to_be_visible()
        look_at(options, "options")
        row.get_by_role("button", name="Recommend from it too").click()
        expect(row.get_by_role("button")).to_have_count(0)
        assert "bilibili" in browser.daemon.http.get("/runtime-status").json()["sources_on"]
        browser.daemon.http.post("/sources/switch", json={"name": "bilibili", "enabled": False})
        row.get_by_role("switch").first.uncheck()
        browser.until(lambda: granted(browser) == before)
        expect(row.get_by_role("switch")).to_have_count(1)
        assert handed_over() == {"bilibili": False}


def test_the_panel_saves_the_page_beside_it_and_shows_more_like_it(browser):
    http, url = browser.daemon.http, "https://www.zhihu.com/question/123/answer/456"
    # Allowed and paused, so that only the panel can tell the daemon of this page.
    browser.choose(paused=True)
    browser.turn_on("zhihu", ["https://*.zhihu.com/*"])
    with open_ours(browser, "panel", 360, 760) as panel, browser.context.new_page() as tab:
        save, more = (panel.get_by_role("button", name=name) for name in ("Save", "More like this"))
        cards = panel.frame_locator("iframe").locator(".card h2")
        expect(cards.first).to_be_visible()
        for unsavable in (
            "chrome://version",
            f"{browser.daemon.url}/saved",
            "https://www.zhihu.com/messages",
        ):
            tab.goto(url)
            tab.bring_to_front()
            expect(save).to_be_enabled()
            tab.goto(unsavable)
            expect(save).to_be_disabled()
            expect(more).to_be_disabled()
        tab.goto(url)
        expect(panel.locator(".name")).to_contain_text("是怎么来的")
        assert "是怎么来的" not in str(exported(browser.home, "event"))

        save.click()
        expect(panel.get_by_text("It is in Saved.")).to_be_visible()
        [entry] = http.get("/saved/favorite").json()["items"]
        assert (entry["title"], entry["content_url"]) == ("黑洞 土星 银河 是怎么来的？", url)
        panel.get_by_role("button", name="Unsave").click()
        expect(panel.get_by_text("Taken out of Saved.")).to_be_visible()
        assert http.get("/saved/favorite").json()["total"] == 0

        more.click()
        expect(panel.get_by_text("Here is what comes close")).to_be_visible()
        page = http.get("/recommendations").json()["items"]
        assert {card["topic_label"] for card in page} == {"天文"}
        assert all("是怎么来的" in card["expression"] for card in page)
        expect(cards).to_have_text([card["title"] for card in page])
        assert stored(browser, "like") == []
        look_at(panel, "panel")

        browser.until(lambda: badge(browser) == "II")
        panel.get_by_role("button", name="Resume").click()
        browser.until(lambda: badge(browser) == "")


def test_the_badge_counts_new_picks_until_they_are_seen(browser):
    http = browser.daemon.http
    browser.choose(paused=False)
    # Nothing comes unasked in a new home's first hours.
    with closing(sqlite3.connect(browser.home / "openbiliclaw.db", timeout=30)) as db, db:
        db.execute("UPDATE pool SET admitted_s = admitted_s - 86400")
    http.put("/config", json={"delivery": {"picks_at": "00:00", "quiet_from": ""}}).raise_for_status()
    picks = browser.until(lambda: http.get("/picks").json()["items"])
    browser.until(lambda: badge(browser) == str(len(picks)))
    with open_ours(browser, "panel", 360, 760) as panel:
        expect(panel.frame_locator("iframe").locator("#picks .card")).to_have_count(len(picks))
        browser.until(lambda: badge(browser) == "")


@pytest.mark.parametrize(("name", "patterns"), [("bilibili", BILIBILI), ("youtube", YOUTUBE)])
def test_the_shelf_shows_picks_that_the_site_cannot_read(browser, name, patterns):
    http = browser.daemon.http
    browser.choose(paused=False, shelf=True)
    browser.turn_on(name, patterns)
    scripts = "chrome.scripting.getRegisteredContentScripts({ids: ['shelf']})"
    browser.until(lambda: patterns[0] in str(browser.control.evaluate(scripts)))
    picks = http.get("/recommendations").json()["items"]

    def served():
        return http.get("/runtime-status").json()["recommendation_count"]

    def shelf():
        return next((frame for frame in home.frames if frame.url.endswith("/shelf.html")), None)

    def titles():
        return browser.until(shelf).locator("strong")

    with browser.context.new_page() as home:
        before, asked = served(), []
        home.on("request", lambda request: asked.append(request.url))
        home.add_init_script("heard = []; addEventListener('message', ({data}) => heard.push(data))")
        for _ in range(2):
            home.goto(f"https://www.{name}.com/")
            expect(titles()).to_have_text([pick["title"] for pick in picks])
        assert served() == before
        expect(shelf().locator(".cover img")).to_have_count(len(picks))
        assert not [url for url in asked if "/cover/" in url]
        look_at(home, f"shelf-{name}", shelf())

        within_reach = home.evaluate(
            """JSON.stringify([document.documentElement.outerHTML, heard, performance.getEntries(),
                [...document.querySelectorAll('*')].map(one => one.shadowRoot?.innerHTML)])"""
        )
        assert "Their own" in within_reach
        assert not [p for p in picks if p["title"][:8] in within_reach or p["content_id"] in within_reach]
        # A site can frame the same page itself, and is no better off.
        assert home.evaluate(
            """src => new Promise(done => {
                const frame = Object.assign(document.createElement('iframe'), {src});
                frame.onload = () => (done(frame.contentDocument === null), frame.remove());
                document.body.append(frame);
            })""",
            f"chrome-extension://{browser.id}/shelf.html",
        )

        go = "path => (history.pushState(null, '', path), document.body.append(document.createElement('p')))"
        home.evaluate(go, "/elsewhere")
        browser.until(lambda: not shelf())
        home.evaluate(go, "/")
        with browser.context.expect_page() as opening:
            titles().first.click()
        opening.value.close()
        history = {"category": "clicked"}
        browser.until(lambda: picks[0]["item_key"] in http.get("/content-history", params=history).text)

        shelf().get_by_role("button", name="Show others").click()
        expect(titles().first).not_to_have_text(picks[0]["title"])
        browser.choose(shelf=False)
        browser.until(lambda: not shelf())


def test_the_toolbar_button_opens_the_real_panel_and_shows_it_only_that_page(browser):
    browser.sites["blog.test"] = browser.sites["another.test"] = site_of("<title>A post on a blog</title>")
    chromium = browser.context.browser.new_browser_cdp_session()
    panels = "chrome.extension.getViews().filter(view => view.location.pathname === '/panel.html')"

    def targets(kind):
        return chromium.send("Target.getTargets", {"filter": [{"type": kind}]})["targetInfos"]

    def panel_says(words):
        return words in str(browser.control.evaluate(f"{panels}.map(view => view.document.body?.innerText)"))

    with browser.context.new_page() as blog:
        blog.goto("https://blog.test/post")
        blog.bring_to_front()
        [tab] = (one for one in targets("tab") if one["url"] == blog.url)
        chromium.send("Extensions.triggerAction", {"id": browser.id, "targetId": tab["targetId"]})
        browser.until(lambda: panel_says("A post on a blog"))
        browser.until(lambda: f"{browser.daemon.url}/web" in [one["url"] for one in targets("iframe")])
        blog.goto("https://another.test/post")
        browser.until(lambda: panel_says("press our toolbar button"))
