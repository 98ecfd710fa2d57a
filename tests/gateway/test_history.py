import pytest
import trio

from actors.contracts.world import DAY_S
from gateway.operations import table
from storage.wording import Cause, Refusal
from tests.in_process import product
from tests.samples import videos
from tests.standins.bilibili import video


async def listed(app, category, **request):
    return await app(table.HISTORY, category=category, **request)


async def removals(app):
    return {
        item["item_key"]: [(one["context"], one["restored"]) for one in item["contexts"]]
        for item in (await listed(app, "removed"))["items"]
    }


async def save(app, kind, card, **more):
    await app(table.SAVE, kind=kind, source_platform="bilibili", content_id=card["content_id"], **more)


async def test_pages_neither_repeat_nor_skip_and_end_after_thirty_days(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(videos(10))
        cards = await app.cards(7)
        first = await listed(app, "shown", limit=4)
        await app.cards(3)
        second = await listed(app, "shown", limit=3, cursor=first["next_cursor"])
        ids = [item["recommendation_id"] for item in first["items"] + second["items"]]
        assert ids == [card["id"] for card in reversed(cards)]
        assert (first["total"], first["has_more"], first["retention_days"]) == (7, True, 30)
        assert (second["total"], second["has_more"], second["next_cursor"]) == (10, False, None)
        for cursor in (first["next_cursor"], "nonsense", "clicked_nan_1", f"clicked_1.0_{2**63}"):
            with pytest.raises(Refusal, match="cursor"):
                await listed(app, "clicked", cursor=cursor)

        await app.did("click", videos(1, first=900))
        for number, card in enumerate((cards[0], cards[1], cards[0])):
            await trio.sleep(1)
            await app(table.CLICK, recommendation_id=card["id"], request_id=f"click {number}")
        opened = (await listed(app, "clicked"))["items"]
        assert [item["title"] for item in opened] == [cards[0]["title"], cards[1]["title"]]

        await app.answer(cards[2], "dismiss")
        await save(app, "favorite", cards[3])
        autojump_clock.jump(30 * DAY_S + 1)
        await app(table.UNSAVE, kind="favorite", item_key=cards[3]["item_key"])
        assert [(await listed(app, name))["total"] for name in ("clicked", "shown")] == [0, 0]
        assert await removals(app) == {cards[3]["item_key"]: [("favorite", False)]}


async def test_what_was_removed_can_be_put_back(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(videos(10))
        refused, both, kept, *_ = await app.cards()
        await app.answer(refused, "dismiss")
        await app.answer(refused, "dislike")
        await save(app, "favorite", kept)
        await save(app, "watch_later", both, note="周末看")
        await app.answer(both, "dismiss")
        await trio.sleep(5)
        await app(table.UNSAVE, kind="watch_later", item_key=both["item_key"])
        assert await removals(app) == {
            both["item_key"]: [("watch_later", False), ("dismiss", False)],
            refused["item_key"]: [("dislike", False)],
        }

        await app(table.RESTORE, item_key=both["item_key"], context="watch_later")
        assert (await removals(app))[both["item_key"]] == [("watch_later", True), ("dismiss", False)]
        [entry] = (await app(table.SAVED, kind="watch_later"))["items"]
        assert (entry["title"], entry["note"]) == (both["title"], "周末看")

        for undone in (["dislike"], []):
            assert (await app(table.RESTORE, item_key=refused["item_key"]))["contexts"] == undone
        assert await app.rows("SELECT id FROM recommendations WHERE verdict NOTNULL") == [(both["id"],)]
        await app.answer(refused, "dismiss")
        assert (await removals(app))[refused["item_key"]] == [("dismiss", False)]
        with pytest.raises(Refusal, match="not removed") as refusal:
            await app(table.RESTORE, item_key=kept["item_key"])
        assert refusal.value.cause is Cause.MISSING


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("猫", [0, 1]),
        ("熊猫", [1]),
        ("ai", [2]),
        ("python教程", [3]),
        ("PYTH", [3]),
        ("ПРИВЕТ", [4]),
        ("老王 猫*", [0]),
        ("c++", [5]),
        ("狗", []),
    ],
)
async def test_search_finds_short_and_mixed_words(tmp_path, autojump_clock, text, found):
    titles = ["橘猫的一天", "熊猫吃竹子", "用ＡＩ画画", "Python 入门教程", "Привет, rain", "学C++"]
    catalogue = [video(n + 1, title, "日常", "小李" if n else "老王") for n, title in enumerate(titles)]
    async with product(tmp_path) as app:
        await app.stock(catalogue)
        for now, other in (("fresh", "shown"), ("shown", "fresh")):
            matches = await app(table.SEARCH_CARDS, text=text)
            assert (sorted(titles.index(card["title"]) for card in matches[now]), matches[other]) == (
                found,
                [],
            )


async def test_search_hands_out_real_cards_keeps_the_page_and_obeys_rules(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(20))
        page = await app.cards()
        before = (await app(table.AVAILABILITY))["total_available"]
        matches = await app(table.SEARCH_CARDS, text="天文")
        assert (len(matches["fresh"]), matches["has_more"]) == (8, True)
        assert (await app(table.AVAILABILITY))["total_available"] == before - 8
        assert (await app.answer(matches["fresh"][0], "like"))["ok"]
        assert [card["id"] for card in (await app(table.CURRENT_PAGE))["items"]] == [c["id"] for c in page]

        await app(table.ADD_RULE, kind="topic", value="天文")
        assert await app(table.SEARCH_CARDS, text="天文") == {"fresh": [], "shown": [], "has_more": False}
        with pytest.raises(Refusal, match="Give a word"):
            await app(table.SEARCH_CARDS, text=" *[? ")


async def test_the_feed_renews_after_a_night_and_takes_a_restored_card_back(tmp_path, autojump_clock):
    async def page():
        return [card["id"] for card in (await app(table.CURRENT_PAGE))["items"]]

    async with product(tmp_path) as app:
        await app.stock(videos(10))
        cards = await app.cards(5)
        await app.answer(cards[0], "dismiss")
        await trio.sleep(7 * 3600)
        assert await page() == [card["id"] for card in cards[1:]]
        await trio.sleep(2 * 3600)
        assert min(fresh := await page()) > cards[-1]["id"]
        await app(table.RESTORE, item_key=cards[0]["item_key"])
        assert await page() == [cards[0]["id"], *fresh]
