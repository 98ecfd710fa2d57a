"""Native saves, from the sync route through the ledger and real Chromium to each site's stand-in."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.extension.tasking import tabs
from tests.extension.watching import watched_user
from tests.standins.saving_sites import saving_sites

COMMAND = [sys.executable, "-m", "tests.extension.unpaced_daemon"]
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
    for write in user.browser.daemon.http.get("/writes", params={"state": "unknown"}).json()["items"]:
        post(user, "/writes/undelivered", id=write["id"])
    assert not user.told() and not user.outbox()
    assert all(path != "/wrong" for one in sites.values() for _, path, *_ in one.site.writes)


def post(user, path, **request):
    """The browser is driven only while this thread waits on it."""
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(user.browser.daemon.http.post, path, json=request, timeout=200)
        user.browser.until(asked.done, 200)
    assert asked.result().is_success, asked.result().text
    return asked.result().json()


def allow(user, name):
    outlets = user.browser.daemon.http.get("/writes/permissions").json()["items"]
    [outlet] = (one for one in outlets if one["outlet"] == name)
    if not outlet["account"]:
        post(user, "/accounts/cookie", name=name, cookie="")
        post(user, "/sources/switch", name=name, enabled=False)
    for action in outlet["actions"]:
        post(user, "/writes/permissions", outlet=name, action=action["action"], allowed=True)


def save(user, one, to="watch_later", meanwhile=lambda: None):
    """As a new entry. Its error code or else its status, and how many writes the site has had."""
    allow(user, one.site.name)
    post(user, f"/saved/{to}/remove", item_key=one.site.item)
    key = post(user, f"/saved/{to}", content_url=one.site.item)["item_key"]
    path = f"/saved-sync/tasks/{post(user, f'/saved/{to}/sync', item_keys=[key])['task_id']}"
    meanwhile()

    def ended():
        [item] = user.browser.daemon.http.get(path).json()["items"]
        return item["status"] not in ("pending", "syncing") and (item["error_code"] or item["status"])

    return user.browser.until(ended, 200), len(one.site.writes)


def last_write(user):
    return user.browser.daemon.http.get("/writes").json()["items"][0]


@pytest.mark.parametrize("name", saving_sites())
def test_an_item_is_saved_by_one_press_and_never_toggled_off(user, sites, name):
    # With nothing kept, only the site's own reply can be the proof.
    sites[name].keeps_saves = False
    assert save(user, sites[name]) == ("synced", 1)
    write = last_write(user)
    assert (write["outlet"], write["state"], write["receipt"]) == (name, "sent", "confirmed by the site")
    sites[name].is_saved = True
    assert save(user, sites[name]) == ("already_synced", 1)


@pytest.mark.parametrize(
    ("name", "altered", "outcome"),
    [
        ("douyin", {"no-collect": "restyled"}, "failed"),
        ("twitter", {"<article": "<a data-testid=login>Log in</a><article"}, "login_required"),
        ("xiaohongshu", {"<div id=": f"<img src=/ onerror={TO_ANOTHER_NOTE}><div id="}, "failed"),
        ("zhihu", {"OpenBiliClaw": "Recipes"}, "unsupported"),
    ],
)
def test_nothing_is_pressed_in_doubt(user, sites, name, altered, outcome):
    sites[name].altered = altered
    assert save(user, sites[name]) == (outcome, 0)


def test_nothing_is_pressed_in_another_account(user, sites):
    allow(user, "reddit")
    sites["reddit"].user = "other"
    assert save(user, sites["reddit"]) == ("login_required", 0)


@pytest.mark.parametrize("name", ["twitter", "zhihu", "youtube"])
def test_a_control_that_only_looks_saved_is_not_believed_and_a_check_only_reads(user, sites, name):
    site = sites[name]
    site.keeps_saves = False
    site.site.answer_with({"errors": [{"code": 88}]}, status=200 if name == "twitter" else 500)
    assert save(user, site) == ("outcome_unknown", 1)
    site.dialogs_opened = 0
    for site.is_saved, state in ((False, "unknown"), (True, "sent")):
        assert post(user, "/writes/check", id=last_write(user)["id"])["state"] == state
    assert (len(site.site.writes), site.dialogs_opened) == (1, 0)


def test_without_a_known_request_a_fresh_page_is_the_proof(user, sites):
    sites["reddit"].altered = {"/svc/shreddit/graphql": "/svc/renamed"}
    assert save(user, sites["reddit"]) == ("synced", 1)


def test_a_worker_that_is_stopped_after_the_press_does_not_press_again(user, sites):
    reddit, browser = sites["reddit"], user.browser
    reddit.keeps_saves = False
    reddit.site.answer_with("", status=500)

    def stop_worker():
        browser.until(lambda: reddit.site.writes)
        browser.kill_worker()
        browser.beat()

    assert save(user, reddit, meanwhile=stop_worker) == ("outcome_unknown", 1)
    assert not user.stored("SELECT * FROM browser_tasks")
    reddit.is_saved = True
    assert post(user, "/writes/check", id=last_write(user)["id"])["state"] == "sent"
    assert len(reddit.site.writes) == 1
