"""Native saves, from the link's own method through real Chromium to each site's stand-in."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.extension.tasking import tabs
from tests.extension.watching import watched_user
from tests.standins.saving_sites import saving_sites

COMMAND = [sys.executable, "-m", "tests.extension.saving_daemon"]
TO_ANOTHER_NOTE = "history.replaceState(0,0,`/explore/65000000000000000000000b`)"


@pytest.fixture(scope="module")
def user(tmp_path_factory, built):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tests.running.COMMAND", COMMAND)
        with watched_user(tmp_path_factory.mktemp("saving"), built) as user:
            patch.undo()
            user.browser.pair()
            user.browser.until(user.scripts)
            yield user


@pytest.fixture
def sites(user):
    sites = saving_sites()
    user.browser.sites.update({host: one for one in sites.values() for host in one.site.hosts})
    yield sites
    user.browser.until(lambda: not tabs(user.browser))
    assert not user.told() and not user.outbox()
    assert all(path != "/wrong" for one in sites.values() for _, path, *_ in one.site.writes)


def save(user, one, to="watch_later", meanwhile=lambda: None):
    """The outcome, and how many writes the site has had. The browser is driven only while this thread waits on it."""
    request = {"url": one.site.item, "to": to}
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(user.browser.daemon.http.post, "/save-natively", json=request, timeout=200)
        meanwhile()
        user.browser.until(asked.done, 200)
    return asked.result().json()["outcome"], len(one.site.writes)


@pytest.mark.parametrize("name", saving_sites())
def test_an_item_is_saved_by_one_press_and_never_toggled_off(user, sites, name):
    # With nothing kept, only the site's own reply can be the proof.
    sites[name].keeps_saves = False
    assert save(user, sites[name]) == ("saved", 1)
    sites[name].is_saved = True
    assert save(user, sites[name]) == ("already_saved", 1)


@pytest.mark.parametrize(
    ("name", "altered", "outcome"),
    [
        ("douyin", {"no-collect": "restyled"}, "not_pressed"),
        ("twitter", {"<article": "<a data-testid=login>Log in</a><article"}, "login_required"),
        ("xiaohongshu", {"<div id=": f"<img src=/ onerror={TO_ANOTHER_NOTE}><div id="}, "not_pressed"),
        ("zhihu", {"OpenBiliClaw": "Recipes"}, "unsupported"),
    ],
)
def test_nothing_is_pressed_in_doubt(user, sites, name, altered, outcome):
    sites[name].altered = altered
    assert save(user, sites[name]) == (outcome, 0)


def test_a_control_that_only_looks_saved_is_not_believed(user, sites):
    sites["twitter"].keeps_saves = False
    sites["twitter"].site.answer_with({"errors": [{"code": 88}]})
    assert save(user, sites["twitter"]) == ("unknown", 1)


def test_without_a_known_request_a_fresh_page_is_the_proof(user, sites):
    sites["reddit"].altered = {"/svc/shreddit/graphql": "/svc/renamed"}
    assert save(user, sites["reddit"]) == ("saved", 1)


def test_a_worker_that_is_stopped_after_the_press_does_not_press_again(user, sites):
    reddit, browser = sites["reddit"], user.browser
    reddit.keeps_saves = False
    reddit.site.answer_with("", status=500)

    def stop_worker():
        browser.until(lambda: reddit.site.writes)
        browser.kill_worker()
        browser.beat()

    assert save(user, reddit, meanwhile=stop_worker) == ("unknown", 1)
    assert not user.stored("SELECT * FROM browser_tasks")
