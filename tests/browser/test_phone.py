from playwright.sync_api import expect

from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos
from tests.visiting import PASSWORD


def test_a_phone_is_let_in_uses_the_feed_and_is_shut_out_again(tmp_path, open_page):
    with daemon(tmp_path) as running:
        run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", videos(10)))
        run_json(tmp_path, "init", "--interest", "咖啡")
        computer = open_page(f"{running.url}/phone")
        expect(computer.locator("#open")).to_be_disabled()
        computer.get_by_label("New password").fill(PASSWORD)
        computer.get_by_role("button", name="Save").click()
        with computer.expect_websocket():
            computer.locator("#open").click()
        # Which of the two depends on this machine's network.
        expect(computer.locator("#entrance:visible, #no-address:visible")).to_have_count(1)

        # A name that is not this computer's own, over plain HTTP, as a phone has it.
        phone = open_page(f"{running.url.replace('127.0.0.1', 'computer.test')}/m", "zh-CN", 390, 800)
        assert "/login" in phone.url and not phone.evaluate("isSecureContext")
        phone.get_by_label("密码").fill("a guess")
        phone.get_by_role("button", name="登录").click()
        expect(phone.locator("#refused")).to_have_text("密码不对。")
        phone.get_by_label("密码").fill(PASSWORD)
        phone.get_by_role("button", name="登录").click()
        with phone.expect_response("**/api/saved/favorite") as saved:
            phone.locator(".card [data-list=favorite]").first.click()
        assert saved.value.ok

        computer.locator("#sessions").get_by_role("button", name="Remove").click()
        expect(phone.locator("#log-in")).to_be_visible()


def test_it_installs_as_an_app_that_says_when_the_computer_is_away(tmp_path, open_page):
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/m", width=390)
        page.evaluate("navigator.serviceWorker.ready.then(() => null)")
        faults = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")[
            "installabilityErrors"
        ]
        assert {fault["errorId"] for fault in faults} <= {"in-incognito"}
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("Your computer is not answering")
