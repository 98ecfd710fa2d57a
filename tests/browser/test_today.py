import time
from functools import partial

import trio
from attrs import evolve
from playwright.sync_api import expect

from actors.contracts.world import HOUR_S
from gateway.operations import table
from storage import uploads
from storage.records import Item
from tests.in_process import NO_DELIVERY, product
from tests.running import daemon
from tests.samples import videos
from tests.standins.network import virtual_world
from tests.virtual_time import run_virtually

UPLOAD = "https://www.bilibili.com/video/BV1xx411c7mD"


async def set_up_hours_ago(folder):
    began_s = time.time() - 3 * HOUR_S
    world = evolve(virtual_world(), now=lambda: began_s + trio.current_time())
    settings = f'{NO_DELIVERY}delivery.quiet_from = ""\nembedding.provider = "off"'
    async with product(folder, world=world, settings=settings) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "美食"])
        await app.stock(videos(40))
        upload = Item(app.tree.around.platforms.identify(UPLOAD), "A new upload", author="Seven")
        await app.tree.around.database.write(partial(uploads.note, items=[upload], now_s=began_s))


def test_from_a_live_delight_to_picks_a_collection_and_the_private_feed(tmp_path, open_page):
    run_virtually(set_up_hours_ago, tmp_path)
    with daemon(tmp_path) as running:
        page = open_page(
            "about:blank", width=360, height=740, permissions=["clipboard-read", "clipboard-write"]
        )
        with page.expect_websocket() as opening:
            page.goto(f"{running.url}/saved")
        with opening.value.expect_event("framereceived"):
            page.evaluate("import('/static/announce.js').then(() => {})")
            # Any frame shows that the page is listening.
            running.http.post("/adventure", json={"level": 2})
        running.http.put("/config", json={"delivery": {"delights": True}}).raise_for_status()
        expect(page.locator('nav a[href="/today"] .badge')).to_have_text("1")
        page.get_by_role("link", name="I found something you may love").click()

        delight = page.locator(".delight")
        delight.get_by_label("Chat about this").fill("Why this one?")
        expect(page.locator("#no-picks")).to_contain_text("Daily picks are off")
        page.get_by_role("button", name="Pick now").click()
        expect(page.locator("#picks .card")).to_have_count(6)
        # Drawing the picks has left what was typed alone.
        delight.get_by_role("button", name="Send").click()
        expect(delight.locator(".reply")).to_contain_text("model")
        [found] = running.http.get("/delight/pending-batch").json()["items"]
        answer = {"bvid": found["bvid"], "response": "like"}
        running.http.post("/delight/respond", json=answer).raise_for_status()
        expect(delight.get_by_role("button", name="Like", exact=True)).to_have_attribute(
            "aria-pressed", "true"
        )
        running.http.post("/delight/respond", json=answer | {"response": "dismiss"})
        expect(delight).to_have_count(0)

        page.get_by_role("button", name="Make one now").click()
        expect(page.locator(".collection .card")).to_have_count(4)
        expect(page.locator(".introduction")).to_contain_text("You said you are into")
        with page.expect_response("**/api/recommendation-click"), page.expect_popup() as popup:
            page.get_by_role("link", name="A new upload").click()
        popup.value.close()
        assert running.http.get("/discovery/uploads").json()["unread"] == 0

        page.get_by_role("button", name="Turn on the feed").click()
        page.get_by_role("button", name="Copy").click()
        expect(page.locator("#toast")).to_have_text("Copied.")
        address = page.evaluate("navigator.clipboard.readText()")
        assert running.http.get(address).text.count("<entry>") == 6
        page.get_by_role("button", name="Renew the address").click()
        expect(page.get_by_label("Feed address")).not_to_have_value(address)
        assert running.http.get(address).status_code == 404
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("button", name="Turn off").click()
        expect(page.get_by_role("button", name="Turn on the feed")).to_be_focused()
