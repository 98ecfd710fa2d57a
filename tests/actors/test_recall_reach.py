"""Archives, time, opening, diversity, association and the log."""

from datetime import UTC, datetime

import pytest
import trio
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from actors.contracts.world import DAY_S
from actors.dialogue import memories
from actors.memory import logbook, pieces
from actors.memory.pieces import pieces_of
from actors.taste.words import shortened
from gateway.operations import table
from storage import archives, claims
from storage.archives import Status, Task
from storage.claims import Author, Claim, Kind, Revision
from storage.forgetting.selection import Selection
from storage.records import Event, EventKind
from storage.wording import Text
from tests.actors.test_forgetting import LOCAL, claim, files_holding
from tests.actors.test_recall import act, chat, write
from tests.in_process import product
from tests.standins.network import EPOCH_S


@pytest.fixture
async def app(tmp_path):
    async with product(tmp_path, settings=LOCAL) as app:
        yield app


async def hits(app, text, **request):
    return (await app(table.RECALL, text=text, **request))["items"]


async def ids(app, text, **request):
    return [hit["id"] for hit in await hits(app, text, **request)]


async def archive(app, number, title, body, summary=""):
    [receipt] = await app.tree.journal.record([event := act(number, title, EventKind.FAVORITE)])

    def keep(db):
        task = archives.add(db, receipt.position, event.item.identity.url, title, Task(), EPOCH_S)
        return archives.save(
            db, evolve(task, status=Status.ARCHIVED, archived_s=EPOCH_S, summary=summary), body
        )

    return await write(app, keep)


def moment(days):
    return datetime.fromtimestamp(EPOCH_S + days * DAY_S, UTC).isoformat()


async def test_an_archive_is_found_by_any_word_of_it_and_opens_to_all_of_it(app):
    body = "这一段与别的段落没有两样。\n" * 4000 + "最后才说到 quokka 的习性。"
    await archive(app, 1, "动物笔记", body, summary="关于有袋类")
    [hit] = await hits(app, "quokka 动物")
    assert (hit["id"], hit["said_by"], hit["url"]) == ("archive:1", ["page"], "https://example.com/1")
    assert "quokka" in hit["text"] and len(hit["text"]) < 200
    assert await ids(app, "动物笔记") == await ids(app, "有袋类") == ["archive:1"]
    overview = await app(table.OPEN_MEMORY, id="archive:1")
    assert overview["has_more"] and "有袋类" in overview["text"] and len(overview["text"]) < 1000
    parts, offset = [], 0
    while offset is not None:
        part = await app(table.OPEN_MEMORY, id="archive:1", level="full", offset=offset)
        parts, offset = [*parts, part["text"]], part["next_offset"]
    assert len(parts) == 3 and "".join(parts).endswith(body)
    status = await app(table.MEMORY_STATUS)
    assert (status["words"]["indexed"], status["meaning"]["cut"]) == ({"archive": 1, "event": 1}, 1)


async def test_an_archive_is_searched_as_it_now_stands(app):
    page = await archive(app, 1, "笔记", "first draft")
    assert await ids(app, "draft") == ["archive:1"]
    await write(app, lambda db: archives.save(db, evolve(page, archived_s=EPOCH_S + 1), "second thoughts"))
    assert (await ids(app, "draft"), await ids(app, "thoughts")) == ([], ["archive:1"])
    await write(app, lambda db: archives.delete(db, page.id))
    await archive(app, 2, "别的", "unrelated")
    assert await ids(app, "thoughts") == []


async def test_time_goes_by_recorded_validity_alone(app, autojump_clock):
    searched = [
        Event(f"s{day}", EventKind.SEARCH, "takeout", EPOCH_S + day * DAY_S, text="owl") for day in (-9, -3)
    ]
    viewed, liked = evolve(act(1, "owl calls"), at_s=EPOCH_S - 9 * DAY_S), act(1, "owl calls", EventKind.LIKE)
    await app.tree.journal.record([*searched, viewed, liked])
    await claim(app, "hours", "a night owl", (1,))
    await trio.sleep(2 * DAY_S)
    await claim(app, "hours", "no owl any more", (1,))
    always = {"event:2", "item:web:1"}
    assert set(await ids(app, "owl")) == {*always, "claim:2"}
    assert set(await ids(app, "owl", time="all")) == {*always, "claim:1", "claim:2"}
    assert set(await ids(app, "owl", as_of=moment(1))) == {*always, "claim:1"}
    assert await ids(app, "owl", as_of=moment(-10)) == []
    then = await hits(app, "owl", time="as_of", as_of=moment(-5))
    assert {(hit["text"], hit["at"]) for hit in then} == {
        ("Searched for “owl”", moment(-9)),
        ("Viewed “owl calls”", moment(-9)),
    }
    [past] = await hits(app, "owl", time="past")
    assert (past["id"], past["until"], past["said_by"]) == ("claim:1", moment(2), ["model"])
    assert past["text"].startswith("(Since replaced")


async def test_a_memory_keeps_its_id_and_its_age_when_it_is_marked_useful(app, autojump_clock):
    await app(table.REMEMBER, text="tea at four", own_words=True)
    await trio.sleep(DAY_S)
    await app.tree.profiler.write(lambda pen: memories.mark_useful(pen, "1"))
    assert [(hit["id"], hit["at"]) for hit in await hits(app, "tea", time="all")] == [("memory:1", moment(0))]
    assert await ids(app, "tea", time="past") == []
    await app.tree.profiler.write(lambda pen: memories.forget(pen, "1"))
    assert await ids(app, "tea", time="all") == []


async def test_each_kind_says_who_said_it_and_opens_by_its_id(app):
    await app.tree.journal.record([act(1, "陶艺入门", text="周末试试", author="老王"), act(2, "陶艺进阶")])
    note = Claim(Kind.NOTE, "n", Text("常看陶艺", "Often watches 陶艺"), (1, 2))
    await write(
        app, lambda db: claims.revise(db, Revision(Author.RULES, note.text, note.text, (note,)), EPOCH_S)
    )
    await chat(app, "one", "想学陶艺", "从拉坯开始")
    await chat(app, "two", "陶艺难吗", "Chat needs a model.", needs_model=True)
    found = {hit["id"]: (hit["kind"], hit["said_by"]) for hit in await hits(app, "陶艺")}
    assert found == {
        "item:web:1": ("event", ["page", "user"]),
        "item:web:2": ("event", ["page"]),
        "claim:1": ("note", ["rules"]),
        "chat:1": ("chat", ["user", "model"]),
        "chat:2": ("chat", ["user"]),
    }
    assert await ids(app, "陶艺", kind="note") == ["claim:1"]
    for name, words in {
        "item:web:1": "Viewed · 周末试试",
        "claim:1": "Viewed · 陶艺进阶",
        "chat:1": "Me: 从拉坯开始",
    }.items():
        opened = await app(table.OPEN_MEMORY, id=name)
        assert words in opened["text"] and opened["item"]["id"] == name and not opened["has_more"]


async def test_diversity_makes_room_for_what_is_different(app):
    series = [act(n, f"coffee diary {n}", author="Ann") for n in range(8)]
    await app.tree.journal.record([act(9, "Why Ethiopia grows such good coffee", author="Bo"), *series])
    plain, diverse = await ids(app, "coffee", limit=3), await ids(app, "coffee", limit=3, diverse=True)
    assert "item:web:9" not in plain and diverse[:2] == [plain[0], "item:web:9"] and len(set(diverse)) == 3


async def test_association_follows_stored_links_as_deep_as_asked(app):
    await app.tree.journal.record(
        [act(1, "a", author="Ann"), act(2, "b", author="Ann"), act(3, "c"), act(4, "a")]
    )
    await claim(app, "one", "likes a and c", (1, 3))
    await chat(app, "one", "what was it?", "b", cited=(2,))
    await archive(app, 1, "a", "its text")

    async def linked(seed, depth):
        graph = await app(table.ASSOCIATE, seeds=[seed], depth=depth)
        assert not graph["partial"]
        assert [node["item"]["found_by"] for node in graph["nodes"]] == [["seed"]] + [["link"]] * (
            len(graph["nodes"]) - 1
        )
        return {(edge["source"], edge["relation"], edge["target"]) for edge in graph["edges"]}

    near = {
        ("item:web:1", "same_creator", "item:web:2"),
        ("item:web:1", "evidence", "claim:1"),
        ("item:web:1", "same_item", "archive:1"),
    }
    assert (await linked("item:web:1", 0), await linked("item:web:1", 1)) == (set(), near)
    assert await linked("item:web:1", 2) - near == {
        ("claim:1", "evidence", "item:web:3"),
        ("item:web:2", "recalled", "chat:1"),
    }
    assert await linked("chat:1", 1) == {("chat:1", "recalled", "item:web:2")}
    await claim(app, "one", "likes only c", (3,))
    assert await linked("claim:2", 1) == {("claim:2", "evidence", "item:web:3")}
    graph = await app(table.ASSOCIATE, seeds=["claim:2"], time="all")
    assert ("claim:1", "version") in {(edge["target"], edge["relation"]) for edge in graph["edges"]}


async def test_association_is_partial_beyond_a_thousand_and_no_seed_is_crowded_out(app):
    await app.tree.journal.record([act(n, "x", author="Ann") for n in range(1000)])
    whole = await app(table.ASSOCIATE, seeds=["item:web:0"], depth=2)
    assert (len(whole["nodes"]), whole["partial"]) == (1000, False)
    await app.tree.journal.record([act(1000, "y", author="Bo"), act(1001, "y", author="Bo")])
    cut = await app(table.ASSOCIATE, seeds=["item:web:0", "item:web:1000"], depth=2)
    names = {node["item"]["id"] for node in cut["nodes"]}
    assert (len(names), cut["partial"]) == (1000, True) and "item:web:1001" in names
    assert all({edge["source"], edge["target"]} <= names for edge in cut["edges"])


@pytest.mark.parametrize("scheduled", [False, True])
async def test_the_log_tells_found_from_used_and_keeps_no_query(tmp_path, autojump_clock, scheduled):
    async with product(tmp_path, settings=LOCAL, scheduled=scheduled) as app:
        await app.tree.journal.record([act(1, "coffee one"), act(2, "coffee two")])
        for _ in range(logbook.LINES):
            await hits(app, "zyzzyva")
        first, second = await app.tree.recall.search("coffee zyzzyva", any_word=True)
        await hits(app, "coffee")
        await app.tree.recall.used([second])
        await trio.sleep(2 * logbook.SAVED_AFTER_S)
    assert files_holding(tmp_path, "zyzzyva") == []
    async with product(tmp_path) as app:
        assert len(await app.tree.recall.logbook.lines()) == logbook.LINES
        searched, chatted = (await app(table.MEMORY_LOG, limit=2))["items"]
        assert (searched["asker"], searched["found"], searched["in_prompt"], searched["fallback"]) == (
            "search",
            2,
            0,
            "off",
        )
        assert [(one["text"], one["in_prompt"]) for one in chatted["items"]] == [
            (first.text.en, False),
            (second.text.en, True),
        ]
        await app.tree.forgetter.forget(Selection(events=(1,)))
        assert (await app(table.MEMORY_LOG))["items"] == [] == files_holding(tmp_path, "web:1")


@given(
    st.lists(st.sampled_from(["咖啡", "word ", "。", ". ", "，", "\n", "长" * 200, "x" * 90]), max_size=60)
)
def test_pieces_are_short_and_hold_all_of_a_text_unless_they_say_it_was_cut(parts):
    made, whole = pieces_of(["".join(parts)]), "".join("".join(parts).split())
    joined = "".join("".join(made.texts).split())
    assert all(piece and shortened(piece, pieces.COLUMNS) == piece for piece in made.texts)
    assert whole.startswith(joined) and made.is_cut == (joined != whole) and len(made.texts) <= pieces.MOST
