from playwright.sync_api import expect

from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos
from tests.standins.critic import Critic
from tests.standins.network import on_socket

SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""
COUNT_REQUESTS = """() => {
  const send = fetch;
  window.requests = 0;
  window.fetch = (...given) => { window.requests++; return send(...given); };
}"""


def test_the_console_stays_live_under_the_readers_hands_and_asks_before_a_restart(tmp_path, open_page):
    (tmp_path / "config.toml").write_text('embedding.provider = "off"\n', encoding="utf-8")
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", videos(12)))
    with on_socket(Critic()) as url, daemon(tmp_path) as running:
        running.http.post("/interests", json={"interests": ["天文"]}).raise_for_status()
        running.http.post("/discover").raise_for_status()
        cards = running.http.post("/recommendations/reshuffle", json={"limit": 4}).json()["items"]
        like = {"recommendation_id": cards[0]["id"], "feedback_type": "like", "request_id": "one"}
        running.http.post("/feedback", json=like).raise_for_status()
        main = {"base_url": url, "model": "small"}
        running.http.put("/config", json={"llm": {"chain": ["main"], "instances": {"main": main}}})
        running.http.post("/checks")
        assert running.http.post("/actors/restart", json={"name": "nobody"}).status_code == 404

        page = open_page(f"{running.url}/admin", width=360, height=740)
        expect(page.locator("#verdict")).to_have_text("Everything is running well.")
        expect(page.locator(".steps [data-step=liked]")).to_contain_text("25% of shown")
        expect(page.locator("#slots li")).to_have_count(4)
        expect(page.get_by_role("img", name="the cap is 300,000")).to_be_visible()
        expect(page.get_by_role("link", name="Read each one")).to_be_visible()
        expect(page.locator("[data-name='catalog.producer']")).to_be_visible()
        expect(page.locator("[data-name=zhihu]")).to_be_hidden()

        journal = page.locator("[data-name=journal]")
        journal.locator("summary").click()
        restart = journal.get_by_role("button", name="Restart")
        page.once("dialog", lambda dialog: dialog.dismiss())
        restart.click()
        page.once("dialog", lambda dialog: dialog.accept())
        restart.click()
        expect(journal).to_contain_text("0 after a crash, 1 by you")
        journal.locator("code").evaluate("name => getSelection().selectAllChildren(name)")
        running.http.post("/actors/restart", json={"name": "journal"}).raise_for_status()
        expect(journal).to_contain_text("2 by you")
        expect(restart).to_be_focused()
        assert page.evaluate("String(getSelection())") == "journal"
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.clock.install()
        page.reload()
        expect(page.locator("#verdict")).to_have_text("Everything is running well.")
        expect(page.locator("#call-tally")).to_be_visible()
        page.evaluate(SET_HIDDEN, True)
        page.evaluate(COUNT_REQUESTS)
        page.clock.run_for(60_000)
        assert page.evaluate("requests") == 0
        running.process.terminate()
        running.process.wait(10)
        page.evaluate(SET_HIDDEN, False)
        expect(page.locator("#verdict")).to_contain_text("is not answering")
