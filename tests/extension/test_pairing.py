import json
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
from playwright.sync_api import expect

from tests.extension import browsing as harness
from tests.extension.browsing import browsing
from tests.extension.looking import badge, granted, look_at, open_ours, site_of
from tests.running import run_json
from tests.standins.network import on_socket
from tests.visiting import EXTENSION, KEY, PASSWORD

POST = (
    "([path, headers]) => fetch(path, {method: 'POST', body: '{\"level\": 3}', headers}).then(r => r.status)"
)


def page_at(browser, part):
    return browser.until(lambda: next((page for page in browser.context.pages if part in page.url), None))


def framed(panel):
    expect(panel.frame_locator("iframe").locator(".masthead nav")).to_be_visible()
    return panel.frames[1]


def test_from_installing_to_a_panel_that_needs_a_session(tmp_path, built):
    with browsing(tmp_path, built, "server.trust_loopback = false") as browser:
        http, welcome = browser.daemon.http, page_at(browser, "/extension#")
        panel = open_ours(browser, "panel", 360, 640)
        code = panel.locator(".code").inner_text()
        browser.until(lambda: badge(browser) == "?")
        look_at(panel, "panel-unpaired")

        http.post("/extension/knock", json={"key": KEY}, headers={"Origin": EXTENSION}).raise_for_status()
        expect(welcome.get_by_text("More than one extension is asking")).to_be_visible()
        expect(welcome.locator(".knock strong")).to_have_text([code])
        look_at(welcome, "page-asking")
        with browser.context.new_page() as unnamed:
            unnamed.goto(f"{browser.daemon.url}/extension")
            expect(unnamed.locator(".knock")).to_have_count(2)
        welcome.get_by_role("button", name="Connect", exact=True).click()
        expect(welcome.get_by_role("heading", name="Connected", exact=True)).to_be_visible()
        expect(welcome.get_by_role("switch", checked=False)).to_have_count(12)
        assert granted(browser) == set()
        assert framed(panel).url == f"{browser.daemon.url}/web"

        browser.stop_daemon()
        expect(panel.get_by_role("heading", name="OpenBiliClaw is not answering")).to_be_visible()
        browser.until(lambda: badge(browser) == "–")
        look_at(panel, "panel-offline")
        browser.start_daemon()
        framed(panel)

        # Nothing but the paired extension may frame the pages, not even a page on this computer.
        framing = site_of(f'<iframe src="{browser.daemon.url}/m"></iframe>', frames="*")
        with on_socket(framing) as elsewhere, browser.context.new_page() as outsider:
            with outsider.expect_console_message(lambda said: "frame-ancestors" in said.text):
                outsider.goto(elsewhere)
            assert outsider.frame_locator("iframe").locator(".masthead").count() == 0

        with browser.context.new_page() as page:
            page.goto(f"{browser.daemon.url}/extension")
            expect(page.get_by_text("Online now.", exact=True)).to_be_visible()
            look_at(page, "page-connected")
            page.get_by_role("button", name="Disconnect").click()
            expect(panel.locator(".code")).not_to_have_text(code)
            row = page.locator(".knock", has_text=panel.locator(".code").inner_text())
            row.get_by_role("button").click()
            framed(panel)

        before = panel.locator("iframe").get_attribute("src")
        browser.daemon.http.post(
            "/auth/admin", json={"enabled": True, "password": PASSWORD}
        ).raise_for_status()
        expect(panel.locator("iframe")).not_to_have_attribute("src", before)
        frame = framed(panel)
        frame.get_by_role("link", name="Library").click()
        frame.wait_for_url("**/library")
        assert frame.evaluate("document.cookie") == ""
        assert frame.evaluate(POST, ["/api/adventure", {}]) == 403
        assert frame.evaluate(POST, ["/api/adventure", {"X-OBC-Auth": "1"}]) == 200
        with browser.context.new_page() as tab:
            # The panel's session is the panel's alone.
            for path in ("/saved", "/panel?token=made-up"):
                tab.goto(browser.daemon.url + path)
                assert "/login" in tab.url


def test_a_daemon_on_another_computer_takes_a_device_key_until_it_is_revoked(tmp_path, built, monkeypatch):
    @contextmanager
    def every_name_leads_to_the_daemon():
        announced = json.loads((tmp_path / "home" / "daemon.json").read_text(encoding="utf-8"))
        yield SimpleNamespace(port=httpx.URL(announced["url"]).port)

    monkeypatch.setattr(harness, "websites", every_name_leads_to_the_daemon)
    with browsing(tmp_path, built, 'language = "zh"', locale="zh-CN") as browser:
        http = browser.daemon.http
        http.post("/auth/admin", json={"enabled": True, "password": PASSWORD}).raise_for_status()
        browser.pair()
        key = run_json(browser.home, "access", "add-key", "laptop")["key"]
        browser.allow(["http://nas.test/*"])
        options, panel = page_at(browser, "/options.html"), open_ours(browser, "panel", 360, 640)

        def use(address, device_key, told):
            options.get_by_role("textbox", name="地址").fill(address)
            options.get_by_label("设备密钥").fill(device_key)
            options.get_by_role("button", name="使用这个地址").click()
            expect(options.get_by_role("alert")).to_contain_text(told)

        use("http://*", key, "地址要写成")
        use("nas.test:8420", "", "需要设备密钥")
        use("nas.test:8420", KEY, "这个密钥无效")
        expect(options.locator(".link")).to_contain_text(f"已连接{browser.daemon.url}")
        assert granted(browser) == set()

        browser.allow(["http://nas.test/*"])
        use("http://nas.test:8420/web", f" {key} ", "已保存")
        expect(options.locator(".link")).to_contain_text("已连接http://nas.test:8420")
        assert granted(browser) == {"http://nas.test/*"}
        expect(panel.locator("iframe[src^='http://nas.test:8420/']")).to_be_visible()
        frame = framed(panel)
        assert frame.evaluate(POST, ["/api/adventure", {}]) == 403
        assert frame.evaluate(POST, ["/api/adventure", {"X-OBC-Auth": "1"}]) == 200
        look_at(options, "options-remote-zh")

        settings = browser.home / "config.toml"
        before = settings.read_text(encoding="utf-8")
        settings.write_text(before.replace("device_keys = true", "device_keys = false"), encoding="utf-8")
        http.get("/config")
        expect(panel.get_by_text("设备密钥没有启用")).to_be_visible()
        settings.write_text(before, encoding="utf-8")
        http.get("/config")
        framed(panel)

        [device] = (one for one in http.get("/network").json()["keys"] if not one["paired"])
        http.post("/extension/keys/revoke", json={"id": device["id"]}).raise_for_status()
        for page in (options, panel):
            expect(page.get_by_role("heading", name="设备密钥已被撤销")).to_be_visible()
        expect(panel.locator("iframe")).to_have_count(0)
        look_at(panel, "panel-revoked-zh")

        use(browser.daemon.url, "", "已保存")
        expect(panel.locator(".code")).to_be_visible()
        assert granted(browser) == set()
