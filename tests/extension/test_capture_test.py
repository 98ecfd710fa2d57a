"""The self-test of capture, from the daemon's page, route and command, through real Chromium."""

import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.audit import serious_findings
from tests.extension.tasking import tabs
from tests.extension.watching import ALL_ON, watched_user
from tests.standins.browsed_sites import browsed_sites
from tests.standins.task_pages import Served, page


@pytest.fixture(scope="module")
def user(tmp_path_factory, built):
    with watched_user(tmp_path_factory.mktemp("self-test"), built) as user:
        user.browser.pair()
        user.browser.until(user.scripts)
        yield user


def run(user, platform, **request):
    return user.browser.daemon.http.post(
        "/extension/e2e/run", json={"platform": platform, **request}, timeout=120
    )


def test_every_action_arrives_and_says_nothing_about_the_user(user):
    site, taught = user.sites["bilibili"], "SELECT * FROM seen UNION ALL SELECT key, 0 FROM items"
    report = run(user, "bilibili", url=site.item).json()
    assert report["ok"] and [one["outcome"] for one in report["actions"]] == ["arrived"] * 4
    kinds = dict(user.stored("SELECT position, kind FROM events"))
    assert [kinds[one["position"]] for one in report["actions"]] == ["snapshot", "scroll", "click", "view"]
    assert {(event["item_key"], event["text"]) for event in user.told()} == {(None, "")}
    assert not user.stored(taught) and not site.writes and not tabs(user.browser)


def test_the_page_tests_a_home_page_and_says_what_it_skipped(user):
    with user.browser.context.new_page() as ours:
        ours.goto(f"{user.browser.daemon.url}/extension")
        offered = ours.locator("#test option").evaluate_all("all => all.map(one => one.value)")
        assert sorted(offered) == sorted(browsed_sites())
        ours.select_option("#test select", "zhihu")
        ours.click("#test button")
        expect(ours.locator("#verdict")).to_have_text("Capture works on Zhihu.")
        expect(ours.locator("#tested li").last).to_contain_text("Viewing an item: skipped")
        assert not serious_findings(ours)


def test_the_command_fails_when_an_event_that_was_due_does_not_arrive(user):
    # Its only link is in the message drawer, where the kernel hears nothing.
    drawer = page('<div data-testid="DMDrawer"><a href="/pal/status/9">A post</a></div>')
    user.browser.sites["x.com"] = Served(lambda *_: drawer)
    command = ["-m", "openbiliclaw", "--home", user.browser.home, "extension", "--test", "x", "--json"]
    done = subprocess.run([sys.executable, *command], capture_output=True, check=False)
    outcomes = [one["outcome"] for one in json.loads(done.stdout)["actions"]]
    assert (done.returncode, outcomes) == (1, ["arrived", "skipped", "missing", "skipped"])


def test_it_says_why_it_cannot_run(user):
    def reason(platform="zhihu", **request):
        return json.dumps(run(user, platform, **request).json())

    browser = user.browser
    assert "like" in reason(actions=["scroll", "like"])
    assert run(user, "zhihu", url="https://www.reddit.com/").status_code == 422
    assert run(user, "linuxdo").status_code == 422
    assert "logged_out" in reason(url="https://www.zhihu.com/signin") and not tabs(browser)
    browser.choose(sites=ALL_ON | {"zhihu": False})
    browser.until(lambda: "site_off" in reason())
    browser.choose(paused=True)
    browser.until(lambda: '"paused"' in reason())
    settings = browser.home / "config.toml"
    settings.write_text("learning = false\n" + settings.read_text(encoding="utf-8"), encoding="utf-8")
    browser.until(lambda: "learning_paused" in reason())


def test_with_no_daemon_the_command_says_what_must_be_running(tmp_path):
    command = [sys.executable, "-m", "openbiliclaw", "--home", tmp_path, "extension", "--test", "x", "--json"]
    done = subprocess.run(
        command, capture_output=True, check=False, env=os.environ | {"LC_ALL": "en_US.UTF-8"}
    )
    assert done.returncode == 1 and b"No extension is connected" in done.stdout + done.stderr
