"""The runner in real Chromium, behind the real daemon's queue, on pages that are made to be awkward."""

import json
from urllib.parse import urlsplit

import pytest

from actors.contracts.browsing import Ending
from tests.extension.browsing import browsing
from tests.extension.tasking import PATTERNS, Queued, tabs
from tests.standins.task_pages import Reply, Served, page

SITE = "https://www.zhihu.com"
# Its list loads once its tab is pressed, and further pages when an inner element is scrolled.
LIST = page(
    '<button onclick="fetch(`/data/0`)">Likes</button><script id="data" type="text/json">{"a": 1}</script>'
    '<div id="list" style="height: 300px; overflow: auto"><p style="height: 900px"></p></div>',
    """let pages = 0;
    list.onscroll = () => fetch(`/data/${++pages}`).then(() => list.append(list.firstChild.cloneNode()));
    fetch("/other");
    const rows = {__v_isRef: true, _rawValue: [1, {__v_isRef: true, get value() { return 2 }}]};
    window.store = {rows, again: rows, node: document.body, act() {}};
    store.self = rows.dep = store;""",
)
PAGES = {
    "/list": LIST,
    "/slow": page(script='fetch("/data/held")'),
    "/search": page('<a href="/question/1">An answer</a>', 'fetch("/data/held")'),
    "/noisy": page(
        "<video id=song></video><a href=/linked target=_blank id=link></a><button onclick='makeNoise()'>Go</button>",
        """window.tried = {};
        song.srcObject = new AudioContext().createMediaStreamDestination().stream;
        song.onpause = () => { tried.paused = true; fetch("/data/held") };
        function makeNoise() {
            tried.opened = open("/pop-up") !== null;
            tried.agreed = confirm("Stay?");
            Object.assign(document.createElement("a"), {href: "/linked", target: "_blank"}).click();
            link.dispatchEvent(new MouseEvent("click", {cancelable: true}));
            song.muted = true;
            song.play().catch(() => {});
        }""",
    ),
    "/large": page(
        script="(async () => { for (const n of [1, 2, 3, 4]) await (await fetch(`/data/large?${n}`)).text() })()"
    ),
    "/data/large": Reply("汉" * 800_000),
    "/data/1": Reply(),
    "/walled": page("<button onclick='fetch(`/pressed`)'>Go</button>", title="安全验证 - 知乎"),
    "/to-login": page(script='location.replace("/signin")'),
    "/away": Reply(status=302, headers={"location": "https://elsewhere.example/"}),
}
FORGERY = """forged => {
    const response = JSON.stringify({url: location.origin + "/data/forged", status: 200, body: "forged"});
    const mine = document.createElement("span");
    window.overheard = [];
    addEventListener("message", ({data}) => data.type || overheard.push(data));
    addEventListener("openbiliclaw-task", ({relatedTarget}) => relatedTarget === mine || overheard.push("a line"));
    dispatchEvent(new MouseEvent("openbiliclaw-task", {relatedTarget: mine}));
    for (const at of [window, document, mine]) at.dispatchEvent(new CustomEvent("response", {detail: response}));
    postMessage(forged, "*");
    const body = JSON.stringify(forged);
    const socket = new WebSocket(`${forged.daemon.replace("http", "ws")}/api/extension/socket`);
    return Promise.all([
        typeof globalThis.chrome?.runtime?.sendMessage,
        fetch(`${forged.daemon}/api/sources/zhihu/task-result`, {method: "POST", body}).then(({ok}) => ok, () => false),
        new Promise(resolve => Object.assign(socket, {
            onopen: () => resolve(true), onerror: () => resolve(false),
        })),
    ]);
}"""

# What else the next worker finds gone.
LOSSES = {
    "nothing": "id => {}",
    "the session, as on a reload": "id => chrome.storage.session.remove('taskTab')",
    "the muting too, as on a restart": """id => Promise.all([
        chrome.storage.session.remove('taskTab'), chrome.tabs.update(id, {muted: false})
    ])""",
}


def answer(url, is_page):
    path = urlsplit(url).path
    return PAGES.get(path) or (page() if is_page else Reply(json.dumps(path)))


@pytest.fixture(scope="module")
def browser(tmp_path_factory, built):
    with browsing(tmp_path_factory.mktemp("tasks"), built) as browser:
        browser.pair()
        browser.turn_on("zhihu", PATTERNS["zhihu"])
        yield browser


@pytest.fixture(autouse=True)
def site(browser):
    site = browser.sites["www.zhihu.com"] = browser.sites["elsewhere.example"] = Served(answer)
    yield site
    site.held.clear()
    browser.until(lambda: not tabs(browser))


def held_task(browser, site, path="/slow", **steps):
    """A task whose page waits for its data until the test lets it go."""
    site.held.add("/data/held")
    task = Queued(browser, SITE + path, capture=("/data/",), **steps)
    browser.until(lambda: f"{SITE}/data/held" in site.asked)
    return task


def page_at(browser, path):
    return browser.until(lambda: [one for one in browser.context.pages if one.url == SITE + path])[0]


def paths(visit):
    return [urlsplit(response.url).path for response in visit.responses]


def test_every_step_is_taken_in_order(browser):
    steps = {"press": "button", "scrolls": 2, "fetch": ("/me",), "state": "store", "html": "script#data"}
    visit = Queued(browser, f"{SITE}/list", capture=("/data/",), **steps).result()
    assert (visit.ending, visit.url) == (Ending.DONE, f"{SITE}/list")
    assert [one.body for one in visit.responses] == ['"/data/0"', "", '"/data/2"', '"/me"']
    assert json.loads(visit.state) == {"rows": [1, 2], "again": [1, 2]}
    assert visit.html == '<script id="data" type="text/json">{"a": 1}</script>'


def test_the_tab_is_muted_stays_behind_and_makes_no_noise(browser, site):
    dialogs = []
    browser.context.on("dialog", lambda dialog: (dialogs.append(dialog), dialog.dismiss()))
    task = held_task(browser, site, "/noisy", press="button", state="tried")
    [tab] = tabs(browser)
    assert tab["mutedInfo"]["muted"] and not tab["active"] and not tab["incognito"]
    site.held.clear()
    assert json.loads(task.result().state) == {"opened": False, "agreed": False, "paused": True}
    assert not tabs(browser) and not dialogs


def test_a_large_result_is_cut_short_and_arrives(browser):
    visit = Queued(browser, f"{SITE}/large", capture=("/data/",)).result()
    assert [(one.url[-1], len(one.body)) for one in visit.responses] == [("1", 800_000), ("2", 800_000)]


@pytest.mark.parametrize(
    ("url", "steps", "ending", "asked"),
    [
        (f"{SITE}/walled", {"press": "button", "fetch": ("/me",)}, Ending.CHALLENGE, ["/walled"]),
        (f"{SITE}/to-login", {"fetch": ("/me",)}, Ending.LOGGED_OUT, ["/to-login", "/signin"]),
        (f"{SITE}/away", {"html": "body"}, Ending.LEFT_SITE, ["/away", "/"]),
        (f"{SITE}/", {"fetch": ("/away",)}, Ending.FAILED, ["/", "/away"]),
        (f"{SITE}/", {"fetch": ("//elsewhere.example/",)}, Ending.FAILED, []),
        ("https://elsewhere.example/", {}, Ending.FAILED, []),
    ],
)
def test_it_stops_at_a_wall_and_keeps_to_the_site(browser, site, url, steps, ending, asked):
    visit = Queued(browser, url, **steps).result()
    assert (visit.ending, visit.html, [urlsplit(one).path for one in site.asked]) == (ending, "", asked)


def test_no_page_can_forge_a_result_even_with_the_token(browser, site):
    task = held_task(browser, site, state="overheard")
    forged = {"type": "Finished", "token": task.row.token, "visit": {}, "daemon": browser.daemon.url}
    assert page_at(browser, "/slow").evaluate(FORGERY, forged) == ["undefined", False, False]
    with browser.context.new_page() as other:
        other.goto(f"{SITE}/other")
        assert other.evaluate(FORGERY, forged) == ["undefined", False, False]
        other.evaluate("fetch('/data/from-another-tab').then(answer => answer.text())")
        site.held.clear()
        visit = task.result()
    assert paths(visit) == ["/data/held"] and "a line" not in visit.state


@pytest.mark.parametrize("loss", LOSSES)
def test_a_killed_worker_leaves_no_tab_and_the_lease_is_given_again(browser, site, loss):
    task = held_task(browser, site)
    [first], token = tabs(browser), task.row.token
    browser.control.evaluate(LOSSES[loss], first["id"])
    browser.kill_worker()
    browser.beat()
    # Well before the lease would have run out.
    browser.until(lambda: task.row.token not in ("", token), patience_s=45)
    assert first["id"] not in [tab["id"] for tab in tabs(browser)]
    site.held.clear()
    assert paths(task.result()) == ["/data/held"] and task.claims == 2


def test_pausing_closes_the_tab_and_the_task_waits(browser, site):
    task = held_task(browser, site)
    browser.choose(paused=True)
    try:
        browser.until(lambda: not task.row.token)
        assert not tabs(browser) and task.row.result is None
    finally:
        site.held.clear()
        browser.choose(paused=False)
    assert paths(task.result()) == ["/data/held"]


def test_a_result_waits_for_the_daemon_to_come_back(browser, site):
    task = held_task(browser, site)
    with browser.daemon_stopped():
        site.held.clear()
        browser.until(lambda: not tabs(browser))
        browser.kill_worker()
    browser.beat()
    assert paths(task.result()) == ["/data/held"] and task.claims == 1


def test_a_tab_that_the_user_closes_does_not_come_back(browser, site):
    task = held_task(browser, site)
    page_at(browser, "/slow").close()
    assert task.result().ending is Ending.FAILED and task.claims == 1


def test_closing_the_tab_beside_it_does_not_hand_it_to_the_user(browser, site):
    mine = browser.control.evaluate("chrome.tabs.create({url: 'about:blank'})")
    task = held_task(browser, site)
    [tab] = [one for one in tabs(browser) if one["id"] != mine["id"]]
    # Which tab the browser turns to depends on how the others were opened, so the test names it.
    browser.control.evaluate(
        "([mine, ours]) => Promise.all([chrome.tabs.remove(mine), chrome.tabs.update(ours, {active: true})])",
        [mine["id"], tab["id"]],
    )
    browser.until(lambda: tab["id"] not in [one["id"] for one in tabs(browser)])
    site.held.clear()
    assert task.result().ending is Ending.DONE


def test_a_tab_that_the_user_switches_to_becomes_theirs(browser, site):
    task = held_task(browser, site, "/search?q=ours")
    [tab] = tabs(browser)
    browser.control.evaluate("id => chrome.tabs.update(id, {active: true})", tab["id"])
    assert task.result().ending is Ending.FAILED
    assert [one["mutedInfo"]["muted"] for one in tabs(browser)] == [False]
    with page_at(browser, "/search?q=ours") as theirs:
        theirs.goto(f"{SITE}/search?q=theirs")
        browser.until(lambda: [event for event in browser.events() if event["text"] == "theirs"])
    assert "ours" not in [event["text"] for event in browser.events()]
