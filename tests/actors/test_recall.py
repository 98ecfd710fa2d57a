import sqlite3
from contextlib import closing

import pytest
import trio
from attrs import evolve
from hypothesis import example, given
from hypothesis import strategies as st

from actors.memory import indexing, recall
from actors.memory.terms import query_for, spelled, terms_of
from actors.soul.edits import give_verdict
from gateway.operations import table
from storage import claims, turns
from storage.claims import Author, Claim, Kind, Revision
from storage.forgetting.selection import Selection
from storage.records import Event, EventKind, Identity, Item, Verdict
from storage.turns import Card, CardState, Status, Turn
from storage.wording import Text
from tests.actors.test_forgetting import LOCAL, claim, edit, files_holding
from tests.in_process import product
from tests.standins.network import EPOCH_S, run_inline, virtual_world

TITLES = [
    "手冲咖啡入门",
    "我家的猫会开门",
    "Rust语言圣经",
    "Black holes, explained",
    "Modern C++ in an hour",
    "Learn C the hard way",
    "成都三日游",
    "上次说的那个视频来了",
]


def act(number, title, kind=EventKind.VIEW, text="", verdict=None, name="", **about):
    item = Item(Identity("web", str(number), f"https://example.com/{number}"), title, **about)
    return Event(name or f"{kind} {number} {verdict}", kind, "takeout", EPOCH_S, item, text, verdict)


async def found(app, text, **how):
    return [hit.text.en for hit in await app.tree.recall.search(text, **how)]


async def write(app, change):
    return await app.tree.around.database.write(change)


async def chat(app, name, message, reply="", **fields):
    fields = {"status": Status.COMPLETED, "reply": Text.verbatim(reply), **fields}
    await write(app, lambda db: turns.add(db, Turn(name, EPOCH_S, message, **fields)))


@pytest.fixture
async def app(tmp_path):
    async with product(tmp_path, settings=LOCAL) as app:
        await app.tree.journal.record([act(number, title) for number, title in enumerate(TITLES)])
        yield app


async def test_words_of_any_length_are_found_in_mixed_text(app):
    wanted = {
        "猫": [1],
        "咖啡": [0],
        "啡咖": [],
        "入门 手冲": [0],
        "入门，手冲": [0],
        "手冲 猫": [],
        "ＲＵＳＴ": [2],
        "rust语言": [2],
        "black hole": [3],
        "C++": [4],
        "c": [5],
    }
    for text, numbers in wanted.items():
        assert await found(app, text) == [f"Viewed “{TITLES[number]}”" for number in numbers], text


async def test_a_whole_message_finds_what_it_is_about(app):
    wanted = {
        "还记得我上次说的手冲咖啡吗": [0],
        "what was that video about black holes I liked?": [3],
        "我想看猫": [1],
        "成都有什么好玩的": [6],
        "还记得我上次说的那个视频吗": [],
        "do you remember what I said?": [],
    }
    for text, numbers in wanted.items():
        assert await found(app, text, any_word=True) == [f"Viewed “{TITLES[n]}”" for n in numbers], text


async def test_syntax_in_a_query_is_only_text(app):
    for text in [
        '"咖啡',
        "咖啡*",
        "(咖啡)",
        "^咖啡",
        "-咖啡",
        "咖啡\0",
        "咖啡\ud83d",
        "咖啡 🙂",
        "咖啡 " * 5000,
    ]:
        assert await found(app, text) == await found(app, text, any_word=True) == ["Viewed “手冲咖啡入门”"]
    for text in ["", '"', "*", "咖啡 OR 猫", "NEAR(咖啡 猫)", "words:咖啡", "NOT"]:
        assert await found(app, text) == []


@given(st.text(), st.booleans())
@example('a"b ＂ c', False)
def test_any_text_makes_a_valid_query(text, any_word):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61')")
        db.execute("INSERT INTO words VALUES (?)", (spelled(["unrelated"]),))
        if terms := terms_of(text, any_word=any_word):
            assert (
                db.execute("SELECT * FROM words(?)", (query_for(terms, any_word=any_word),)).fetchall() == []
            )


async def test_an_item_is_one_hit_that_tells_how_the_user_last_stood(app):
    described = {"author": "老王", "tags": ("天文", "物理")}
    views = [act(20, "星空", name=f"view {n}", **described) for n in range(150)]
    await app.tree.journal.record([*views, act(20, "星空", EventKind.LIKE)])
    for text in ("星空", "老王", "天文"):
        assert await found(app, text) == ["Liked “星空” by 老王"]
    assert await found(app, "文物") == []
    await app.tree.journal.record([act(20, "星空", EventKind.FEEDBACK, "太吵", Verdict.DISLIKE)])
    [hit] = await app.tree.recall.search("太吵")
    assert (hit.text.en, hit.url) == ("Disliked “星空” by 老王: 太吵", "https://example.com/20")
    assert hit.cited == (app.tree.journal.position.value,) and len(await found(app, "星空")) == 1


async def test_an_interest_that_was_withdrawn_says_so(app):
    await app(table.ADD_INTERESTS, interests=["园艺"])
    assert await found(app, "园艺") == ["Typed the interest “园艺”"]
    await app(table.REMOVE_INTERESTS, interests=["园艺"])
    assert await found(app, "园艺") == ["Took back “园艺”"]


async def test_details_that_an_item_gains_later_are_found(app):
    assert await found(app, "饮品") == []
    await app.tree.journal.enrich([act(0, TITLES[0], tags=("饮品",), from_source=True).item])
    assert await found(app, "饮品") == await found(app, "咖啡") == ["Viewed “手冲咖啡入门”"]


async def test_only_standing_claims_are_found_and_each_says_how_it_stands(app):
    await claim(app, "night", "a night owl", (1,))
    assert await found(app, "owl") == ["My guess, which you have not confirmed: a night owl"]
    [guess] = await app.tree.around.database.read(lambda db: claims.standing(db, Kind.INSIGHT))
    await app.tree.profiler.write(lambda pen: give_verdict(pen, guess.id, agrees=False))
    assert await found(app, "owl") == ["You rejected this as untrue: a night owl"]
    await edit(app, "dislikes", "add", "钓鱼")
    [line] = await found(app, "钓鱼")
    assert line.startswith("You edited your profile") and "dislike" in line.lower()


async def test_a_memory_comes_before_titles_and_housekeeping_is_left_out(app):
    words = Text.verbatim("我下午不喝咖啡")
    kept = Claim(Kind.MEMORY, "7", words, (1,), Author.USER, details={"number": 7})
    filed = Claim(Kind.FILING, "x", words, (1,))
    await write(
        app, lambda db: claims.revise(db, Revision(Author.USER, words, words, (kept, filed)), EPOCH_S)
    )
    first, second = await app.tree.recall.search("咖啡")
    assert (first.kind, first.text.en) == ("memory", "You asked me to remember (#7): 我下午不喝咖啡")
    assert second.kind == "event"


async def test_a_chat_is_found_once_it_completes_and_only_once(app):
    said = Event("said", EventKind.DIALOGUE, "chat", EPOCH_S, text="想学陶艺")
    [receipt] = await app.tree.journal.record([said])
    await chat(app, "slow", "想学陶艺", status=Status.PENDING, position=receipt.position)
    await chat(app, "command", "/context 陶艺", is_command=True)
    await chat(app, "card", "", "陶艺", card=Card("1", Text.verbatim("陶艺"), CardState.PENDING))
    await chat(app, "failed", "陶艺呢", status=Status.FAILED)
    assert await found(app, "陶艺") == []
    reply = Text.verbatim("先说别的。" * 100 + "\n可以从拉坯开始")
    await write(app, lambda db: turns.update(db, "slow", EPOCH_S, status=Status.COMPLETED, reply=reply))
    [hit] = await app.tree.recall.search("陶艺")
    assert (hit.kind, hit.cited) == ("chat", (receipt.position,))
    [line] = await found(app, "拉坯")
    assert line.startswith("You said: “想学陶艺” I replied: “…") and line.endswith(" 可以从拉坯开始”")
    await chat(app, "failed", "陶艺呢")
    assert len(await found(app, "陶艺")) == 2


def backlog(count):
    return [act(number, f"第{number}集 纪录片") for number in range(count)]


async def test_a_command_indexes_nothing_until_it_searches(app, autojump_clock):
    await trio.sleep(600)
    assert await app.rows("SELECT * FROM recall_entries") == []


async def test_the_daemon_indexes_in_a_lull_and_shows_a_long_backlog(tmp_path, autojump_clock, monkeypatch):
    monkeypatch.setattr(recall, "LONG_BACKLOG", 300)
    shown = []

    async def blocking(work, *, abandon_on_cancel=False):
        if trio.lowlevel.current_task().name == "indexer":
            shown.extend(line.fraction for line in app.tree.around.work.current if line.kind == "indexing")
        return await run_inline(work)

    world = evolve(virtual_world(), blocking=blocking)
    async with product(tmp_path, settings=LOCAL, scheduled=True, world=world) as app:
        for one in backlog(800)[::100]:
            await app.tree.journal.record([evolve(one, event_id=f"early {one.event_id}")])
            await trio.sleep(1)
        await app.tree.journal.record(backlog(792))
        assert await app.tree.recall.unindexed() == 800
        await trio.sleep(recall.LULL_S + 1)
        assert await app.tree.recall.unindexed() == 0 and shown == [0, 0.25, 0.5, 0.75]
        await app.tree.forgetter.forget(Selection(matching="第5集"))
        await trio.sleep(recall.LULL_S + 1)
        assert await app.rows("SELECT count(position) FROM recall_entries") == [(791,)]


async def test_a_search_gives_a_backlog_bounded_time_newest_first(tmp_path, autojump_clock):
    async def slowly(work, *, abandon_on_cancel=False):
        await trio.sleep(recall.CATCH_UP_ALONE_S if is_slow else 0)
        return await run_inline(work)

    is_slow, count = False, 3 * indexing.EVENTS_PER_BATCH
    async with product(tmp_path, settings=LOCAL, world=evolve(virtual_world(), blocking=slowly)) as app:
        await app.tree.journal.record(backlog(count))
        await chat(app, "recent", "第0集好看")
        is_slow = True
        assert await found(app, f"第{count - 1}集")
        assert await found(app, "第0集") == ["You said: “第0集好看”"]
        is_slow = False
        await app.tree.journal.record([act(count, "新的")])
        assert len(await found(app, "第0集")) == 2 and await app.tree.recall.unindexed() == 0


async def test_forgetting_leaves_no_word_in_the_index_whenever_a_search_comes(tmp_path, autojump_clock):
    async def keep_searching():
        while True:
            await found(app, "zyzzyva")

    async with product(tmp_path, settings=LOCAL) as app:
        await app.tree.journal.record([act(900, "The zyzzyva 鑫"), *backlog(500)])
        assert await found(app, "zyzzyva")
        assert b"zyzzyva" in b"".join(
            block for (block,) in await app.rows("SELECT block FROM recall_words_data")
        )
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_searching)
            await app.tree.forgetter.forget(Selection(events=(1,)))
            nursery.cancel_scope.cancel()
        assert files_holding(tmp_path, "zyzzyva") == files_holding(tmp_path, "鑫") == []
        assert await found(app, "zyzzyva") == [] and len(await found(app, "纪录片")) == 10
