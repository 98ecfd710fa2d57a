import shlex
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from storage.home import Home
from storage.settings import DeliverySettings, NetworkSettings
from storage.settings_file import load_settings
from tests.running import daemon
from tests.standins.service_managers import Account


def row(page, label):
    return page.locator(".setting", has_text=label)


def saved(page, label):
    expect(row(page, label).get_by_role("status")).to_have_text("Saved")


def test_a_backup_is_downloaded_or_the_reason_is_shown(tmp_path, open_page):
    home = Home(tmp_path / "home")
    with daemon(home.root) as running:
        page = open_page(f"{running.url}/settings", width=360, height=740)
        button, said = page.get_by_role("button", name="Download a backup"), page.locator("#backup .verdict")
        home.scratch.write_bytes(b"in the way")
        button.click()
        expect(said).to_contain_text("Cannot write")
        home.scratch.unlink()
        with page.expect_download() as download:
            button.click()
        expect(said).to_contain_text(download.value.suggested_filename)
        with zipfile.ZipFile(download.value.path()) as packed:
            assert packed.testzip() is None and home.database.name in packed.namelist()


def test_each_change_is_saved_at_once_or_taken_back(tmp_path, open_page):
    home = Home(tmp_path / "it's $mine")
    with daemon(home.root) as running:
        page, sent = open_page(f"{running.url}/settings", width=360, height=740), []
        page.on("request", lambda request: request.method == "PUT" and sent.append(request.post_data_json))
        page.get_by_label("Tone").select_option("playful")
        page.get_by_label("How adventurous").fill("4")
        page.get_by_label("Ready at").fill("07:15")
        page.get_by_role("switch", name="Daily picks").uncheck()
        expect(page.get_by_label("Ready at")).to_be_hidden()
        page.get_by_role("switch", name="Daily picks").check()
        expect(page.get_by_label("Ready at")).to_be_visible()
        page.get_by_role("switch", name="Quiet hours").uncheck()
        page.get_by_role("switch", name="Pause learning").check()
        saved(page, "Pause learning")
        now = load_settings(home)
        assert (now.llm.tone, now.pool.adventure, now.learning) == ("playful", 4, False)
        assert now.delivery == DeliverySettings("07:15", "", "")

        page.get_by_label("To reach sites").select_option("custom")
        page.get_by_label("Proxy address").fill("ftp://127.0.0.1:9")
        page.keyboard.press("Enter")
        expect(row(page, "Proxy address").get_by_role("status")).to_contain_text("starts with http://")
        expect(page.get_by_label("Proxy address")).to_have_value("ftp://127.0.0.1:9")
        page.get_by_label("Proxy address").fill("127.0.0.1:9")
        page.keyboard.press("Enter")
        saved(page, "Proxy address")
        assert load_settings(home).network == NetworkSettings("custom", "http://127.0.0.1:9")

        # Neither is called, since there is nothing yet for a model to do.
        far = {"base_url": "https://me:hunter2@llm.example/v1", "model": "<b>far</b>"}
        instances = {"far": far, "near": {"provider": "ollama", "model": "near"}}
        llm = {"chain": ["near", "far"], "instances": instances, "scrub": False, "pause": "always"}
        running.http.put("/config", json={"llm": llm}).raise_for_status()
        expect(page.get_by_role("switch", name="Remove private details")).not_to_be_checked()
        expect(page.locator("[data-kind=models] dt")).to_have_text("<b>far</b> (llm.example)")
        expect(page.locator("[data-kind=platforms]")).to_be_hidden()
        assert shlex.split(page.locator("#export").text_content())[2] == str(home.root)

        sound = home.settings.read_text(encoding="utf-8")
        home.settings.write_text(sound + "\n[broken", encoding="utf-8")
        page.get_by_role("switch", name="Delights").click()
        expect(row(page, "Delights").get_by_role("status")).to_contain_text("Not saved")
        expect(page.get_by_role("switch", name="Delights")).to_be_checked()
        home.settings.write_text(sound, encoding="utf-8")

        page.locator("[name=language]").select_option("zh")
        expect(page.get_by_role("switch", name="暂停学习")).to_be_checked()
        assert sent and not any("server" in patch for patch in sent)


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in account is a Linux one")
def test_start_at_login_shows_what_is_installed(tmp_path, open_page, monkeypatch):
    account = Account(tmp_path / "user", monkeypatch)
    with daemon(account.folder / "data") as running:
        page = open_page(f"{running.url}/settings")
        switch = page.get_by_role("switch", name="Start at login")
        switch.check()
        expect(row(page, "Start at login")).to_contain_text("when you next log in")
        assert account.unit.exists()
        account.fail("disable")
        switch.click()
        expect(row(page, "Start at login").get_by_role("status")).to_contain_text("failed with status 1")
        expect(switch).to_be_checked()

        page.route("**/api/auth/status", lambda route: route.fulfill(json={"can_manage": False}))
        page.reload()
        expect(page.get_by_text("only on the computer that runs it")).to_be_visible()
        expect(switch).to_be_disabled()


def test_the_navigation_is_a_tab_bar_that_covers_nothing_on_a_phone(tmp_path, open_page):
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/setup", width=360, height=640)
        bar = page.get_by_role("navigation", name="Main")

        def is_clear(selector):
            box, tabs = page.locator(selector).bounding_box(), bar.bounding_box()
            return box["y"] + box["height"] <= tabs["y"] and tabs["y"] + tabs["height"] == 640

        expect(page.get_by_role("navigation", name="Settings")).to_have_count(0)
        page.get_by_role("button", name="Show my recommendations").click()
        expect(page.locator("#toast")).to_be_visible()
        assert is_clear("#finish") and is_clear("#toast")
        bar.get_by_role("link", name="Chat").click()
        assert is_clear("#composer")

        page.goto(f"{running.url}/rules")
        expect(bar.locator("[aria-current]")).to_have_text("Settings")
        expect(page.get_by_role("link", name="Rules")).to_be_in_viewport(ratio=1)
        for key in ("Tab", "Enter", "Tab"):
            page.keyboard.press(key)
        expect(page.get_by_label("Hide")).to_be_focused()

        page.goto(f"{running.url}/saved#watch_later")
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
        page.get_by_role("link", name="Skip to the content").press("Enter")
        expect(page).to_have_url(f"{running.url}/saved#watch_later")
