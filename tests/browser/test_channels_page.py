"""Setting up chat apps on the page, with a real daemon and stand-ins on sockets."""

import re

from playwright.sync_api import expect

from tests.browser.test_every_page import LOOKS, MARKUP, faults_of
from tests.running import daemon
from tests.standins.network import on_socket
from tests.standins.onebot import OWNER, TOKEN, StandInOneBot
from tests.standins.wechat import StandInWeChat
from tests.visiting import PASSWORD

SIX_DIGITS = re.compile(r"^\d{6}$")


def assert_sound(open_page, url, picture):
    for locale, width, scheme in LOOKS[::3]:
        page = open_page("about:blank", locale, width, color_scheme=scheme)
        assert faults_of(page, url, f"{picture}-{locale}-{width}") == {}
        page.close()


def code_in(section):
    expect(section.locator(".code")).to_have_text(SIX_DIGITS)
    expect(section.locator(".code")).to_be_visible()
    return section.locator(".code").inner_text()


def test_wechat_from_the_qr_code_to_a_push_and_an_expired_login(tmp_path, open_page):
    phone = StandInWeChat()
    with on_socket(phone) as address:
        (tmp_path / "config.toml").write_text(f'channels.wechat.base_url = "{address}"\n', encoding="utf-8")
        with daemon(tmp_path) as running:
            page = open_page(f"{running.url}/channels")
            wechat, step = page.locator("#wechat"), page.locator("#qr-state")
            page.get_by_label("Token").fill("half typed")
            wechat.get_by_role("button", name="Connect with a QR code").click()
            expect(page.locator("#qr")).to_be_visible()
            phone.expire_code()
            expect(step).to_contain_text("fresh one")
            phone.ask_for_code("42")
            for digits, answer in (("41", "not the right digits"), ("42", "confirm on your phone")):
                page.get_by_label("The digits on your phone").fill(digits)
                with page.expect_response("**/qr/poll"):
                    wechat.get_by_role("button", name="Confirm").click()
                expect(step).to_contain_text(answer)
            phone.confirm()

            first = code_in(wechat)
            wechat.get_by_role("button", name="Get a new code").click()
            expect(wechat.locator(".code")).not_to_have_text(first)
            phone.say(code_in(wechat))
            expect(wechat.locator(".owner")).to_contain_text("owner@im.wechat")
            expect(wechat.locator(".pairing")).to_be_hidden()
            with page.expect_response("**/writes/permissions"):
                wechat.get_by_label("Push delights").check()
            pushes = running.http.get("/channels").json()["items"][0]["pushes"]
            assert [push["action"] for push in pushes if push["allowed"]] == ["delights"]
            assert_sound(open_page, f"{running.url}/channels", "channels-paired")
            expect(wechat.locator(".undelivered")).to_be_hidden()
            assert phone.sent[0].text.startswith("We are paired")

            phone.expire_login()
            expect(wechat.locator(".standing")).to_contain_text("has expired")
            expect(wechat.get_by_role("button", name="Scan again")).to_contain_class("primary")
            expect(page.get_by_label("Token")).to_have_value("half typed")


def test_qq_from_a_refusal_to_its_receipts_and_what_was_passed_on(tmp_path, open_page):
    bridge = StandInOneBot()
    with bridge.serving() as address, daemon(tmp_path) as running:
        page = open_page(f"{running.url}/channels")
        qq = page.locator("#qq")
        save = qq.get_by_role("button", name="Save and connect")
        qq.get_by_label("Mode").select_option("reverse")
        qq.get_by_label("Address").fill(address)
        save.click()
        expect(qq.locator(".verdict")).to_contain_text("needs an access token")
        qq.get_by_label("Mode").select_option("forward")
        for token, standing in (("wrong", "token differs"), (TOKEN, "Connected.")):
            expect(save).not_to_have_attribute("aria-busy", "true")
            qq.get_by_label("Token").fill(token)
            save.click()
            expect(qq.locator(".standing")).to_contain_text(standing)
        bridge.say(code_in(qq))
        expect(qq.locator(".owner")).to_contain_text(f"user{OWNER}")
        expect(qq.locator(".undelivered")).to_be_hidden()

        other = open_page(f"{running.url}/chat")
        bridge.answers["send_private_msg"] = bridge.answers["send_msg"] = {"status": "async", "retcode": 1}
        bridge.say([bridge.bundle(("Ann", MARKUP), ("<b>Bo</b>", "周末一起看？"))])
        exchange = other.locator(".exchange")
        expect(exchange.locator("blockquote")).to_have_text([MARKUP, "周末一起看？"])
        expect(exchange.locator("figcaption")).to_have_text(["Forwarded · Ann", "Forwarded · <b>Bo</b>"])
        expect(exchange.locator(".about:visible")).to_have_text("From QQ")
        expect(exchange.locator(".mine")).to_be_hidden()

        other.goto(f"{running.url}/receipts")
        expect(other.locator("#unknown .write").first.locator(".look")).to_be_visible()
        expect(other.get_by_role("button", name="Look for it")).to_have_count(0)
        unpaired = other.get_by_role("group", name="WeChat")
        expect(unpaired.get_by_role("link")).to_have_attribute("href", "/channels")

        page.once("dialog", lambda asking: asking.accept())
        qq.get_by_role("button", name="Disconnect").click()
        expect(qq.locator(".standing")).to_have_text("Not connected yet.")
        expect(qq.get_by_label("Address")).to_have_value("")

        running.http.post("/auth/admin", json={"enabled": True, "password": PASSWORD}).raise_for_status()
        other.goto(f"{running.url.replace('127.0.0.1', 'computer.test')}/channels")
        other.get_by_label("Password").fill(PASSWORD)
        other.get_by_role("button", name="Log in").click()
        expect(other.locator("#section")).to_contain_text("only on the computer")
