import json
import time

from attrs import asdict, fields_dict
from playwright.sync_api import expect

from actors.contracts.browsing import BrowserTask
from storage.home import Home
from storage.settings_file import load_settings
from tests.actors.sources.cases import bangumi, linuxdo
from tests.running import daemon
from tests.standins.feeds import StandInSite
from tests.standins.network import on_socket


def row(page, label):
    return page.locator(".source", has=page.get_by_text(label, exact=True))


def test_a_pasted_login_an_address_and_a_program(tmp_path, open_page):
    case, blog = bangumi.case(tmp_path), StandInSite("A blog")
    blog.publish("Baking sourdough in winter")
    [site] = case.hosts.values()
    with on_socket(site) as url, on_socket(blog) as blog_url:
        (tmp_path / "config.toml").write_text(f'[sources.bangumi]\nbase_url = "{url}"\n', encoding="utf-8")
        with daemon(tmp_path) as running:
            page = open_page(f"{running.url}/setup")
            row(page, "Bangumi").locator("summary").click()
            page.get_by_role("button", name="Log in").click()
            page.get_by_label("user name").fill(case.pasted)
            page.keyboard.press("Enter")
            expect(row(page, "Bangumi").locator(".synced")).to_contain_text("3 new")
            expect(row(page, "Bangumi").locator(".health")).to_have_text("working")

            page.get_by_label("The address of a site or feed").fill(blog_url)
            page.get_by_role("button", name="Subscribe").click()
            expect(page.get_by_text("A blog", exact=True)).to_be_visible()

            expect(row(page, "Reddit")).to_be_hidden()
            page.get_by_text("Need the browser extension").click()
            row(page, "Reddit").locator("summary").click()
            with page.expect_response("**/api/sources/program"):
                page.get_by_role("switch", name="Use the rdt program").check()
    assert load_settings(Home(tmp_path)).source("reddit").use_program


def test_connecting_takes_the_browsers_own_session(tmp_path, open_page):
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/setup")
        page.get_by_text("Need the browser extension").click()
        row(page, "Linux.do").locator("summary").click()
        page.get_by_role("button", name="Connect").click()
        expect(page.get_by_role("alert")).to_contain_text("extension, which is not connected")

        token = json.loads(Home(tmp_path).daemon_address.read_text(encoding="utf-8"))["token"]
        running.http.headers["Authorization"] = f"Bearer {token}"
        running.http.get("/sources/any/next-task")
        page.get_by_role("button", name="Connect").click()
        deadline = time.monotonic() + 60
        while not (leased := running.http.get("/sources/any/next-task").json()["task"]):
            assert time.monotonic() < deadline
            page.wait_for_timeout(100)
        task = BrowserTask(**{name: leased[name] for name in fields_dict(BrowserTask)})
        visit = asdict(linuxdo.case(tmp_path).browser(task))
        running.http.post("/sources/linuxdo/task-result", json={"token": leased["token"], "visit": visit})
        expect(page.get_by_text("Logged in as")).to_be_visible()
        expect(page.get_by_role("switch", name="Linux.do")).to_be_checked()
