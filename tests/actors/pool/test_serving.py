from collections import Counter
from itertools import pairwise

import pytest
import trio

from actors.contracts.world import DAY_S
from gateway.operations import table
from storage.wording import Cause, Refusal
from tests.in_process import product
from tests.running import write_bookmarks
from tests.samples import about, videos

VIDEOS = videos(60)
FAMILIAR = "pool.adventure = 0"


def topics(cards):
    return Counter(card["topic_label"] for card in cards)


async def test_cards_fit_the_history_leave_it_out_and_cite_events_that_exist(tmp_path, autojump_clock):
    history = about("美食", VIDEOS)[:15]
    async with product(tmp_path, settings=FAMILIAR) as app:
        await app.did("favorite", history)
        await app.stock(VIDEOS)
        cards = await app.cards(20)
        titles = dict(await app.rows("SELECT position, title FROM events JOIN items ON key = item_key"))
    assert topics(cards) == {"美食": 20}
    assert not {card["bvid"] for card in cards} & {video["id"] for video in history}
    assert all(titles[card["evidence"]["event_id"]] in card["expression"] for card in cards)
    assert len({card["expression"].split()[0] for card in cards}) >= 3


async def test_every_typed_interest_is_on_the_first_page_in_the_readers_language(tmp_path, autojump_clock):
    async with product(tmp_path, settings=FAMILIAR) as app:
        await app(table.ADD_INTERESTS, interests=["天文，篮球", "园艺"])
        await app.stock(VIDEOS)
        cards = await app.cards(9)
        in_chinese = (await app(table.CURRENT_PAGE, "zh"))["items"]
    assert set(topics(cards)) == {"天文", "篮球", "园艺"}
    assert min(topics(cards).values()) >= 2
    assert all(
        f"“{card['topic_label']}”" in card["expression"] and "你" in card["expression"] for card in in_chinese
    )


@pytest.mark.parametrize("verdicts", [["like"], ["dislike"], ["dislike", "retraction"]])
async def test_feedback_changes_the_very_next_batch_before_any_fit(tmp_path, autojump_clock, verdicts):
    async def next_batch(folder, answers):
        folder.mkdir()
        async with product(folder) as app:
            await app(table.ADD_INTERESTS, interests=["天文", "篮球", "园艺"])
            await app.stock(VIDEOS)
            card = next(card for card in await app.cards(3) if card["topic_label"] == "篮球")
            await app.did("view", about("美食", VIDEOS)[:1])
            await trio.sleep(0.5)  # The learner has fitted, and is now resting.
            fitted = app.tree.learner.taste.value
            for verdict in answers:
                await app.answer(card, verdict)
            batch = await app.cards(12)
            assert app.tree.learner.taste.value is fitted
            return topics(batch)["篮球"]

    usual, changed = await next_batch(tmp_path / "a", []), await next_batch(tmp_path / "b", verdicts)
    direction = {"like": 1, "dislike": -1, "retraction": 0}[verdicts[-1]]
    assert (changed > usual) - (changed < usual) == direction


async def test_nothing_is_served_twice_even_across_a_restart(tmp_path, autojump_clock):
    served = []
    for _ in range(2):
        async with product(tmp_path) as app:
            await app.stock(VIDEOS[:50])
            served += [card["item_key"] for _ in range(3) for card in await app.cards()]
    assert len(served) == len(set(served)) == 50


async def test_what_was_just_seen_or_is_excluded_is_not_served(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS[:8])
        await app.did("view", VIDEOS[:3])
        cards = await app.cards(excluded_bvids=[VIDEOS[3]["id"], f"bilibili:{VIDEOS[4]['id']}"])
        assert {card["bvid"] for card in cards} == {video["id"] for video in VIDEOS[5:8]}
        assert await app(table.AVAILABILITY) == {"total_available": 2, "by_platform": {"bilibili": 2}}
        assert await app.cards(source_platform="yt") == []


async def test_a_reshuffle_is_one_neutral_event(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS)
        await app.cards()
        second = await app.cards()
        assert await app.rows("SELECT kind, item_key FROM events") == [("reshuffle", None)] * 2
        assert (await app.tree.profiler.current()).signals == ()
        assert (await app(table.CURRENT_PAGE))["items"] == second


async def test_a_repeated_request_counts_once_and_its_id_cannot_be_reused(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS)
        card, *others = await app.cards(3)
        like = {"recommendation_id": card["id"], "feedback_type": "like", "request_id": "once"}
        first, again = await app(table.FEEDBACK, **like), await app(table.FEEDBACK, **like)
        assert again == {**first, "duplicate": True}
        for other, cause in (
            ({"feedback_type": "dislike"}, Cause.CONFLICT),
            ({"recommendation_id": 99}, Cause.MISSING),
        ):
            with pytest.raises(Refusal) as refusal:
                await app(table.FEEDBACK, **{**like, **other})
            assert refusal.value.cause is cause
        assert (await app(table.CURRENT_PAGE))["items"] == others
        assert (await app(table.STATUS))["unread_count"] == 2


async def test_a_removed_interest_is_no_longer_given_as_a_reason(tmp_path, autojump_clock):
    async with product(tmp_path, settings=FAMILIAR) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "篮球"])
        await app.stock(VIDEOS)
        await app(table.REMOVE_INTERESTS, interests=["篮球"])
        cards = await app.cards(100)
    assert topics(cards[:40]) == {"天文": 40}
    assert not any("篮球" in card["expression"] for card in cards)


async def test_a_new_interest_gets_into_a_full_pool(tmp_path, autojump_clock):
    async with product(tmp_path, settings="pool.target = 30") as app:
        await app.did("favorite", about("美食", VIDEOS)[:10])
        assert (await app.stock(VIDEOS))["available"] == 30
        assert (await app(table.DISCOVER))["found"] == 0
        await app(table.ADD_INTERESTS, interests=["天文"])
        assert (await app(table.DISCOVER))["available"] == 30
        assert set(topics(await app.cards())) == {"美食", "天文"}


async def test_turning_a_source_off_or_removing_its_catalogue_stops_its_cards(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS)
        await app(table.SWITCH_SOURCE, name="catalog", enabled=False)
        assert await app.cards() == []
        await app(table.SWITCH_SOURCE, name="catalog", enabled=True)
        await app(table.DISCOVER)
        assert len(await app.cards()) == 10
        await app(table.UNSUBSCRIBE, id=1)
        assert await app.cards() == []


async def test_stale_entries_expire_in_transactions_of_at_most_fifty_changes(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.stock(VIDEOS)
        await trio.sleep(15 * DAY_S)
        changes, writer = [], await app.tree.around.database.write(lambda db: db)
        writer.set_trace_callback(lambda sql: sql == "COMMIT" and changes.append(writer.total_changes))
        await app.tree.around.database.write(lambda db: db.execute("UPDATE notes SET note = note"))
        await app.tree.maintainer.sweep()
        assert 0 < max(after - before for before, after in pairwise(changes)) <= 50
        assert await app.rows("SELECT count(*) FROM pool UNION ALL SELECT count(*) FROM items") == [
            (0,),
            (0,),
        ]
        assert (await app(table.DISCOVER))["admitted"] == 0


async def test_the_page_and_the_command_line_follow_a_history_that_comes_after_the_first_cards(
    tmp_path, autojump_clock
):
    async with product(tmp_path, settings=f"pool.target = 40\n{FAMILIAR}") as app:
        await app.stock(VIDEOS)
        generic = (await app(table.CURRENT_PAGE))["items"]
        assert (await app(table.DISCOVER, unless_ready=10))["found"] == 0
        await app(table.IMPORT, path=str(write_bookmarks(tmp_path / "b.html", about("园艺", VIDEOS)[-10:])))
        await app(table.DISCOVER, unless_ready=10)
        fitting = (await app(table.CURRENT_PAGE))["items"]
        assert (len(topics(generic)), topics(fitting)) == (4, {"园艺": 10})
        assert (await app(table.CURRENT_PAGE))["items"] == fitting


async def test_creators_new_to_the_user_get_a_fair_part_of_a_batch(tmp_path, autojump_clock):
    history = [video for video in about("美食", VIDEOS) if video["author"][-1] in "012"][:9]
    async with product(tmp_path) as app:
        await app.did("favorite", history)
        await app.stock(VIDEOS)
        cards = await app.cards()
    assert 3 <= sum(card["up_name"] not in {video["author"] for video in history} for card in cards) <= 7


async def test_one_dislike_thins_a_long_held_taste_without_wiping_it_out(tmp_path, autojump_clock):
    history = about("美食", VIDEOS)[:20] + about("园艺", VIDEOS)[:20]
    async with product(tmp_path) as app:
        await app(table.IMPORT, path=str(write_bookmarks(tmp_path / "b.html", history)))
        await app.stock(VIDEOS)
        first = await app.cards()
        await app.answer(next(card for card in first if card["topic_label"] == "园艺"), "dislike")
        await app(table.DISCOVER)
        assert 0 < topics(await app.cards())["园艺"] < topics(first)["园艺"]
