import json
import sqlite3
import time
from contextlib import asynccontextmanager, closing
from datetime import datetime, timedelta

import pytest
import trio
from attrs import evolve

from actors.contracts import news
from actors.contracts.world import DAY_S, HOUR_S
from actors.pool.delivery.timing import is_quiet
from gateway.operations import table
from storage import export
from storage.settings import DeliverySettings
from storage.wording import Cause, Refusal
from tests.in_process import event, product
from tests.samples import about, videos
from tests.standins.critic import IN_PROCESS
from tests.standins.friend import Friend
from tests.standins.network import virtual_world

VIDEOS = videos(100)
SMALL = "pool.target = 80\n"
NO_PICKS = SMALL + 'delivery.picks_at = ""\n'
NO_DELIGHTS = SMALL + "delivery.delights = false\n"


class Wall:
    """The computer's own clock, which can be set while timers run on undisturbed."""

    def __init__(self, start="2027-01-15 05:00", hosts=None):
        self.world = evolve(virtual_world(hosts), now=lambda: self._offset_s + trio.current_time())
        self.set(start)

    def set(self, when):
        self._offset_s = datetime.fromisoformat(when).timestamp() - trio.current_time()

    async def until(self, when):
        await trio.sleep(datetime.fromisoformat(when).timestamp() - self.world.now())


@asynccontextmanager
async def running(folder, wall, settings="", history=()):
    """With settings, it is set up first. The tree's news collects in `app.heard`."""
    if settings:
        async with product(folder, world=wall.world, settings=settings) as app:
            await (
                app.did("view", history) if history else app(table.ADD_INTERESTS, interests=["天文", "美食"])
            )
            await app.stock(VIDEOS)

    async def hear(heard):
        async for item in heard:
            app.heard.append((time.strftime("%d %H:%M", time.localtime(wall.world.now())), item))

    async with product(folder, world=wall.world, scheduled=True) as app, trio.open_nursery() as nursery:
        app.heard = []
        with app.tree.around.news.listen(1000) as heard:
            nursery.start_soon(hear, heard)
            yield app
            nursery.cancel_scope.cancel()
            await trio.lowlevel.checkpoint()


def times(app, kind):
    return [at for at, item in app.heard if isinstance(item, kind)]


async def delights(app):
    return (await app(table.DELIGHTS))["items"]


async def everything(app):
    collections = (await app(table.COLLECTIONS))["items"]
    collected = [card for one in collections for card in one["items"]]
    return [*await delights(app), *(await app(table.PICKS))["items"], *collected]


@pytest.fixture
def new_york(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be changed here")
    monkeypatch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("start", "end", "quiet"),
    [("23:00", "08:00", [0, 7, 23]), ("08:00", "13:00", [8, 12]), ("", "08:00", []), ("08:00", "08:00", [])],
)
def test_quiet_hours_may_span_midnight(start, end, quiet):
    chosen, day = DeliverySettings(quiet_from=start, quiet_until=end), datetime.fromisoformat("2027-01-15")
    hours = (0, 7, 8, 12, 13, 22, 23)
    assert [h for h in hours if is_quiet(chosen, (day + timedelta(hours=h)).timestamp())] == quiet


async def test_picks_come_once_a_day_through_restarts_sleep_and_a_clock_set_back(tmp_path, autojump_clock):
    wall = Wall()
    async with running(tmp_path, wall, NO_DELIGHTS) as app:
        await wall.until("2027-01-15 07:59")
        assert (await app(table.PICKS))["items"] == []
        await wall.until("2027-01-15 08:01")
        first = await app(table.PICKS)
        assert (len(first["items"]), times(app, news.PicksReady)) == (6, ["15 08:00"])
        assert {card["topic_label"] for card in first["items"]} == {"天文", "美食"}
        assert await app(table.PICK_NOW) == first
    wall.set("2027-01-15 07:00")
    async with running(tmp_path, wall) as app:
        await wall.until("2027-01-15 09:00")
        # The lid is closed until the next afternoon.
        wall.set("2027-01-16 15:00")
        await trio.sleep(600)
        [woke] = times(app, news.PicksReady)
        assert "16 15:00" <= woke <= "16 15:05"
        assert (await app(table.PICKS))["days"] == ["2027-01-16", "2027-01-15"]
        assert (await app(table.PICKS, day="2027-01-15"))["items"] == first["items"]
        with pytest.raises(Refusal, match="such as 2027-01-15"):
            await app(table.PICKS, day="yesterday")
        delivered = {card["item_key"] for card in (*first["items"], *await everything(app))}
        assert not delivered & {card["item_key"] for card in await app.cards(100)}


@pytest.mark.parametrize(
    ("start", "picks_at", "expected"),
    [
        ("2027-03-13 00:00", "02:30", ["13 02:30", "14 03:00"]),
        ("2027-11-06 00:00", "01:30", ["06 01:30", "07 01:30"]),
    ],
)
async def test_an_hour_that_is_skipped_or_repeated_gets_one_set(
    tmp_path, autojump_clock, new_york, start, picks_at, expected
):
    settings = f'{NO_DELIGHTS}delivery.picks_at = "{picks_at}"\ndelivery.quiet_from = ""'
    async with running(tmp_path, Wall(start), settings) as app:
        await trio.sleep(1.5 * DAY_S)
        assert [at[:-1] for at in times(app, news.PicksReady)] == [at[:-1] for at in expected]


async def test_picks_made_in_quiet_hours_are_announced_when_those_end(tmp_path, autojump_clock):
    wall = Wall()
    async with running(tmp_path, wall, NO_DELIGHTS + 'delivery.picks_at = "06:00"') as app:
        await wall.until("2027-01-15 07:00")
        assert (len((await app(table.PICKS))["items"]), times(app, news.PicksReady)) == (6, [])
    async with running(tmp_path, wall) as app:
        await wall.until("2027-01-15 12:00")
        assert times(app, news.PicksReady) == ["15 08:00"]


async def test_picks_made_late_at_night_are_there_in_the_morning(tmp_path, autojump_clock):
    wall = Wall()
    async with running(tmp_path, wall, NO_DELIGHTS + 'delivery.picks_at = "23:30"') as app:
        await wall.until("2027-01-16 09:00")
        picks = await app(table.PICKS)
        assert (picks["day"], len(picks["items"]), times(app, news.PicksReady)) == (
            "2027-01-15",
            6,
            ["16 08:00"],
        )
        assert [(await app(one))["count"] for one in (table.NEW_FINDS, table.FINDS_SEEN)] == [6, 0]


async def test_nothing_is_taken_or_spent_for_someone_who_is_away_and_a_start_is_no_visit(
    tmp_path, autojump_clock
):
    model = Friend(score=lambda title: 9)
    wall = Wall(hosts={"model.example": model})
    async with running(tmp_path, wall, SMALL + IN_PROCESS) as app:
        await trio.sleep(2 * HOUR_S)
        calls = len(model.calls)
        await wall.until("2027-01-23 12:00")
        assert times(app, news.PicksReady) == ["15 08:00", "16 08:00", "17 08:00"]
        assert {at[:2] for at in times(app, news.DelightFound)} == {"15"}
        assert len(model.calls) == calls
    async with running(tmp_path, wall) as app:
        await trio.sleep(HOUR_S)
        assert times(app, news.PicksReady) == []
        await app.cards(1)
        await trio.sleep(5)
        assert times(app, news.PicksReady) == ["23 13:00"]


async def test_delights_are_rationed_spaced_and_stop_when_ignored_or_turned_off(tmp_path, autojump_clock):
    async with running(tmp_path, Wall(), NO_PICKS) as app:
        await app.stay(2.5 * DAY_S)
        found = times(app, news.DelightFound)
        assert [at[:5] for at in found] == ["15 08", "15 12", "16 08"]
        listed = await delights(app)
        assert all(one["delight_score"] >= 0.9 and one["evidence"]["event_id"] for one in listed)
        assert len((await app(table.DELIGHTS, limit=0))["items"]) == 1
        await app.answer(listed[0], "dismiss")
        await app.stay(HOUR_S)
        assert len(times(app, news.DelightFound)) == 4
        await app.tree.settings.change(("delivery", "delights"), False)
        for one in await delights(app):
            await app.answer(one, "like")
        await app.stay(DAY_S)
        assert len(times(app, news.DelightFound)) == 4


@pytest.mark.parametrize(("score", "count"), [(7, 0), (8, 2)])
async def test_what_a_model_merely_passed_is_no_delight(tmp_path, autojump_clock, score, count):
    wall = Wall(hosts={"model.example": Friend(score=lambda title: score)})
    async with running(tmp_path, wall, NO_PICKS + IN_PROCESS) as app:
        await app.stay(10 * HOUR_S)
        assert len(await delights(app)) == count


async def test_one_view_is_too_little_for_a_delight_but_enough_for_picks(tmp_path, autojump_clock):
    async with running(tmp_path, Wall(), SMALL, history=about("天文", VIDEOS)[:1]) as app:
        await app.stay(10 * HOUR_S)
        assert (await delights(app), len((await app(table.PICKS))["items"])) == ([], 6)


async def test_each_answer_to_a_delight_counts_once_and_is_the_cards_own(tmp_path, autojump_clock):
    async with running(tmp_path, Wall(), NO_PICKS) as app:
        await app.stay(8 * HOUR_S)
        newer, older = await delights(app)

        async def respond(one, response, request_id, **more):
            said = await app(
                table.ANSWER_DELIGHT, bvid=one["bvid"], response=response, request_id=request_id, **more
            )
            await trio.sleep(1)
            return said

        assert (await app(table.NOTIFICATION))["item"]["recommendation_id"] == newer["id"]
        await app(table.DELIGHT_SENT, bvid=newer["item_key"])
        assert (await app(table.NOTIFICATION))["item"]["bvid"] == older["bvid"]
        assert (await respond(older, "view", "v"))["action"] == "viewed"
        assert (await app(table.NOTIFICATION))["item"] is None

        liked, again = await respond(newer, "like", "a"), await respond(newer, "like", "a")
        assert (liked["action"], again) == ("liked", liked | {"duplicate": True})
        assert [(one["state"], one["feedback_type"]) for one in await delights(app)] == [
            ("liked", "like"),
            ("pending", ""),
        ]
        talked = await respond(older, "chat", "c/1", message="Why this one?")
        assert talked["reply"] and await respond(older, "chat", "c/1", message="Why this one?") == talked
        [(turn,)] = await app.rows("SELECT turn FROM turns")
        assert (json.loads(turn)["scope"], json.loads(turn)["subject_title"]) == ("delight", older["title"])
        for one, response, used in (
            (newer, "dislike", "a"),
            (older, "like", "a"),
            (older, "chat", "a"),
            (older, "like", "c/1"),
        ):
            with pytest.raises(Refusal) as refused:
                await respond(one, response, used, message="Hello")
            assert refused.value.cause is Cause.CONFLICT
        with pytest.raises(Refusal, match="no such delight"):
            await respond({"bvid": "other"}, "like", "x")

        await app.answer(older, "dislike")
        await trio.sleep(1)
        await respond(newer, "dismiss", "d")
        assert await delights(app) == []
        assert await app.rows("SELECT verdict FROM recommendations ORDER BY id") == [
            ("dislike",),
            ("dismiss",),
        ]
        await app.answer(older, "retraction")
        await trio.sleep(1)
        assert [one["id"] for one in await delights(app)] == [older["id"]]
        heard = [item for _, item in app.heard]
        assert [n.action for n in heard if isinstance(n, news.DelightAnswered)] == [
            "liked",
            "chat",
            "chat",
            "disliked",
        ]
        assert [n.pending for n in heard if isinstance(n, news.DelightsChanged)] == [1, 2, 1, 0, 0, 1]


async def test_later_rules_and_dislikes_hide_what_was_delivered(tmp_path, autojump_clock):
    async with running(tmp_path, Wall(), SMALL) as app:
        await app.stay(9 * HOUR_S)
        before = await everything(app)
        assert len(before) == 2 + 6 + 4
        elsewhere = {"id": before[3]["bvid"], "title": before[3]["title"]}
        await app.report([event("dislike", elsewhere)])
        assert [card for card in before if card not in await everything(app)] == [before[3]]
        await app(table.ADD_RULE, kind="topic", value="天文")
        assert {card["topic_label"] for card in await everything(app)} == {"美食"}
        await app(table.EDIT_PROFILE, target="dislikes", op="add", value="美食")
        assert await everything(app) == []
        assert (await app(table.NOTIFICATION))["item"] is None


async def test_a_collection_follows_one_thread_and_says_only_what_happened(tmp_path, autojump_clock):
    history = about("篮球", VIDEOS)[:3]
    async with product(tmp_path) as app:
        assert await app(table.COLLECT_NOW) == {"items": []}
        assert (await app(table.PICK_NOW))["items"] == []
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.did("favorite", history)
        await app.describe(history)
        await app.stock(VIDEOS)
        for _ in range(3):
            made = {one["title"]: one for one in (await app(table.COLLECT_NOW))["items"]}
        assert len(made) == 3
        typed = made.pop("Further into “天文”")
        assert [card["topic_label"] for card in typed["items"]] == ["天文"] * 4
        assert "You said you are into “天文”" in typed["introduction"]
        for one in made.values():
            assert {card["topic_label"] for card in one["items"]} == {"篮球"}
            assert any(f"“{past['title']}”, which you saved" in one["introduction"] for past in history)
        await app(table.REMOVE_INTERESTS, interests=["天文"])
        assert {one["title"] for one in (await app(table.COLLECTIONS))["items"]} == made.keys()


@pytest.mark.parametrize(
    ("words", "is_kept"),
    [
        ("Here is a little set that I put together for you.", True),
        ("You loved “Dune”, so try these too.", False),
    ],
)
async def test_a_model_introduces_a_collection_once_when_the_user_is_back(
    tmp_path, autojump_clock, words, is_kept
):
    model = Friend(score=lambda title: 9, say=lambda *_: words)
    wall = Wall(hosts={"model.example": model})

    def asked():
        return sum("introduce the set" in call.system for call in model.calls)

    async with running(tmp_path, wall, NO_DELIGHTS + IN_PROCESS) as app:
        await wall.until("2027-01-15 09:00")
        assert asked() == 0
        await app.stay(1200)
        [one] = (await app(table.COLLECTIONS))["items"]
        assert (one["introduction"] == words, asked()) == (is_kept, 1)
        assert "你说过" in (await app(table.COLLECTIONS, "zh"))["items"][0]["introduction"]
    async with running(tmp_path, wall) as app:
        await app.stay(1200)
        await app.answer(one["items"][0], "dislike")
        [one] = (await app(table.COLLECTIONS))["items"]
        assert ("these 3" in one["introduction"], asked()) == (True, 1)


async def test_forgetting_reaches_every_delivery_and_export_holds_the_rest(tmp_path, autojump_clock):
    model = Friend(score=lambda title: 9, say=lambda title, lead, _: f"Here is a set for you, as {lead}.")
    async with running(tmp_path, Wall(hosts={"model.example": model}), SMALL + IN_PROCESS) as app:
        await app.stay(9 * HOUR_S)
        [collection] = (await app(table.COLLECTIONS))["items"]
        word = collection["items"][0]["topic_label"]
        assert collection["introduction"] == f"Here is a set for you, as they are into {word}."
        await app(table.FORGET, matching=word)
        left = await everything(app)
        assert left and word not in str(left)
        records = await app.tree.around.database.read(lambda db: list(export.of_type(db, "delivery")))
        assert {n for one in records for n in one["recommendations"]} == {card["id"] for card in left}
        assert (await app(table.COLLECT_NOW))["items"]
    assert word.encode() not in (tmp_path / "openbiliclaw.db").read_bytes()


async def test_deliveries_are_kept_for_a_month(tmp_path, autojump_clock):
    wall = Wall("2027-01-15 09:00")
    async with product(tmp_path, world=wall.world) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(VIDEOS)
        for day in ("01-15", "02-10", "02-15"):
            wall.set(f"2027-{day} 09:00")
            days = (await app(table.PICK_NOW))["days"]
    assert days == ["2027-02-15", "2027-02-10"]
    with closing(sqlite3.connect(tmp_path / "openbiliclaw.db")) as db:
        assert db.execute("SELECT count(DISTINCT delivery_id), count(*) FROM delivered").fetchone() == (2, 12)
