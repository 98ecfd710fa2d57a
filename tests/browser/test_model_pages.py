import json
import tomllib

from playwright.sync_api import expect

from tests.running import daemon, write_catalogue
from tests.samples import videos
from tests.standins.critic import Critic
from tests.standins.hub import StandInHub, tiny_model
from tests.standins.network import on_socket

KEY = "sk-the-right-key"


def settings(home):
    return tomllib.loads((home / "config.toml").read_text(encoding="utf-8"))


def stock(running, home):
    token = json.loads((home / "daemon.json").read_bytes())["token"]
    running.http.post("/interests", json={"interests": ["天文"]}).raise_for_status()
    catalogue = {"address": str(write_catalogue(home / "c.jsonl", videos(12)))}
    authorised = {"Authorization": f"Bearer {token}"}
    running.http.post("/subscriptions/file", json=catalogue, headers=authorised).raise_for_status()


def fits(page, width):
    return page.evaluate("document.documentElement.scrollWidth") == width


def test_models_are_added_ordered_and_read_about_on_a_phone(tmp_path, open_page):
    model = Critic(key=KEY)
    model.models.append("<b>bold</b>")
    with on_socket(model) as url, daemon(tmp_path) as running:
        page = open_page(f"{running.url}/model", width=360, height=740)
        expect(page.get_by_text("This is optional")).to_be_visible()
        page.get_by_role("radio", name="DeepSeek").check()
        page.get_by_label("API key").fill("sk-for-deepseek")
        page.get_by_role("radio", name="Other").check()
        expect(page.get_by_label("API key")).to_have_value("")
        page.get_by_label("Address", exact=True).fill(url)
        page.get_by_label("API key").fill("sk-wrong")
        page.get_by_role("button", name="List models").click()
        expect(page.locator("#listing")).to_contain_text("rejected the API key")
        page.get_by_label("API key").fill(KEY)
        page.get_by_role("button", name="List models").click()
        page.get_by_role("button", name="<b>bold</b>").click()
        page.get_by_role("button", name="Test it first").click()
        expect(page.locator("#verdict")).to_contain_text("Connected")
        assert fits(page, 360) and not (tmp_path / "config.toml").exists()
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator(".instance .verdict")).to_contain_text("Connected")

        page.get_by_role("button", name="Add another").click()
        page.get_by_role("radio", name="Other").check()
        page.get_by_label("Address", exact=True).fill(url)
        page.get_by_label("API key").fill(KEY)
        page.get_by_label("Model name").fill("small")
        page.get_by_role("button", name="Save", exact=True).click()
        page.get_by_role("button", name="Move up").click()
        expect(page.locator(".instance strong")).to_have_text(["small", "<b>bold</b>"])

        page.get_by_text("More settings").click()
        page.get_by_label("Daily cap").fill("9000")
        page.get_by_label("Writing reasons").select_option(label="other")
        page.locator("[name='embedding.provider']").select_option("openai")
        page.get_by_role("button", name="Save these settings").click()
        expect(page.locator("#options-verdict")).to_contain_text("also needs model")
        page.locator("[name='embedding.provider']").select_option("off")
        page.get_by_role("button", name="Save these settings").click()
        expect(page.locator("#options-verdict")).to_contain_text("in use now")
        llm = settings(tmp_path)["llm"]
        assert (llm["chain"], llm["chains"]) == (["other-2", "other"], {"expression": ["other"]})
        assert fits(page, 360) and KEY not in page.content()
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Remove").last.click()
        expect(page.locator(".instance strong")).to_have_text(["small"])

        page.get_by_role("link", name="Usage", exact=True).click()
        expect(page.locator("#today-words")).to_contain_text("of 9,000 tokens")
        page.locator(".call summary").first.click()
        expect(page.locator(".sent").first).to_contain_text("Fixing a bicycle chain")
        assert fits(page, 360)


def test_the_feed_says_when_a_key_is_rejected_and_stops_when_it_is_replaced(tmp_path, open_page):
    with on_socket(Critic(key=KEY)) as url, daemon(tmp_path) as running:
        stock(running, tmp_path)
        feed = open_page(f"{running.url}/web", "zh-CN")
        expect(feed.locator(".card").first).to_be_visible()
        main = {"base_url": url, "model": "small", "api_key": "sk-wrong"}
        running.http.put("/config", json={"llm": {"chain": ["main"], "instances": {"main": main}}})
        running.http.post("/checks")
        expect(feed.locator("#model-problems")).to_contain_text("不接受这个 API 密钥")

        page = open_page(running.url + feed.locator("#model-problems a").get_attribute("href"), "zh-CN")
        page.get_by_role("button", name="修改").click()
        page.get_by_placeholder("已保存，留空则不变").fill(KEY)
        page.get_by_role("button", name="保存", exact=True).click()
        expect(page.locator(".instance .verdict")).to_contain_text("连接正常")
        expect(feed.locator("#model-problems")).to_be_hidden()


def test_the_feed_shows_the_embedding_models_download_beside_its_cards(tmp_path, open_page, monkeypatch):
    hub = StandInHub(tiny_model(padding_bytes=24 * 2**20))
    hub.stalls = True
    with on_socket(hub) as address:
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        with daemon(tmp_path) as running:
            stock(running, tmp_path)
            page = open_page(f"{running.url}/web")
            expect(page.locator(".card").first).to_be_visible()
            expect(page.get_by_role("progressbar", name="Downloading")).to_be_visible()
            hub.stalls = False
            expect(page.locator("#download")).to_be_hidden()


def test_unreadable_settings_are_mended_from_the_page(tmp_path, open_page):
    file = tmp_path / "config.toml"
    file.write_text('[embedding]\napi_key = "hunter2\n[pool]\ntarget = "many"\n', encoding="utf-8")
    with daemon(tmp_path) as running:
        page = open_page(f"{running.url}/web")
        expect(page.locator("#issues")).to_contain_text("line 2")
        assert "hunter2" not in page.content() + page.get_by_label("Change this line").input_value()
        page.get_by_role("button", name="Ignore the line").click()
        expect(page.locator("#issues")).to_contain_text("line 4: pool.target must be a whole number")
        expect(page.get_by_label("Change this line")).to_have_value('target = "many"')
        page.get_by_label("Change this line").fill("target = 50")
        page.get_by_role("button", name="Save the line").click()
        page.wait_for_url("**/setup")
        assert running.http.get("/runtime-status").json()["pool_target_count"] == 50

        file.write_text("pool.targt = 5", encoding="utf-8")
        page.reload()
        expect(page.locator("#flaws")).to_contain_text("did you mean target?")
