"""What is remembered on request, by the user or by another agent."""

import pytest

from gateway.operations import table
from storage.wording import Cause, Refusal
from tests.actors.test_forgetting import LOCAL, files_holding
from tests.in_process import product


@pytest.fixture
async def app(tmp_path):
    async with product(tmp_path, settings=LOCAL) as app:
        yield app


async def test_a_memory_is_kept_once_found_opened_and_wiped(app, tmp_path):
    kept = await app(table.REMEMBER, text="我对 Zyzzyva 过敏", own_words=True)
    again = await app(table.REMEMBER, text="我对 zyzzyva  过敏", agent="Claude")
    assert (kept["added"], again["added"], again["item"]) == (True, False, kept["item"])
    [hit] = (await app(table.RECALL, text="过敏"))["items"]
    assert (hit["id"], hit["said_by"], hit["found_by"]) == ("memory:1", ["user"], ["words"])
    assert (await app(table.OPEN_MEMORY, id="memory:1", level="full"))["text"] == "我对 Zyzzyva 过敏"
    assert (await app(table.MEMORY_STATUS))["memories"] == 1
    await app(table.FORGET_MEMORY, id="memory:1")
    assert files_holding(tmp_path, "zyzzyva") == files_holding(tmp_path, "memory:1") == []
    assert (await app(table.MEMORIES))["items"] == (await app(table.MEMORY_LOG))["items"] == []
    assert (await app(table.RECALL, text="过敏", time="all"))["items"] == []


async def test_what_an_agent_leaves_never_passes_for_the_users_words(app):
    await app(table.REMEMBER, text="prefers bar charts")
    await app(table.REMEMBER, text="dislikes pie charts", agent="Claude", own_words=True)
    hits = (await app(table.RECALL, text="charts"))["items"]
    assert [hit["said_by"] for hit in hits] == [["agent"]] * 2
    assert hits[0]["text"] == "Left by Claude (#2), not your own words: dislikes pie charts"
    # These are what prompts, the profile and the history are made from.
    texts = [claim.text.en for claim in app.tree.profiler.profile.value.claims]
    texts += [text for (text,) in await app.rows("SELECT text FROM events")]
    assert len(texts) == 4 and all("not the user's own words" in text for text in texts)
    assert (await app(table.RECALL, text="own words"))["items"] == []
    confirmed = await app(table.REMEMBER, text="prefers bar charts", own_words=True)
    listed = [(one["number"], one["said_by"], one["agent"]) for one in (await app(table.MEMORIES))["items"]]
    assert confirmed["added"] and listed == [(3, "user", ""), (2, "agent", "Claude"), (1, "agent", "agent")]


async def test_agents_leave_room_for_the_user(app, monkeypatch):
    monkeypatch.setattr("actors.dialogue.memories.MOST_FROM_AGENTS", 1)
    await app(table.REMEMBER, text="one")
    with pytest.raises(Refusal, match="Agents have left 1 memories"):
        await app(table.REMEMBER, text="two")
    assert (await app(table.REMEMBER, text="two", own_words=True))["added"]


async def test_bad_requests_name_their_cause_and_lose_nothing(app):
    await app(table.REMEMBER, text="tea", own_words=True)
    for operation, request, cause, words in [
        (table.REMEMBER, {"text": " "}, Cause.INVALID, "1 to 500"),
        (table.REMEMBER, {"text": "x" * 501}, Cause.INVALID, "1 to 500"),
        (table.REMEMBER, {"text": "their password: hunter2!"}, Cause.INVALID, "a key or a password"),
        (table.FORGET_MEMORY, {"id": "memory:9"}, Cause.MISSING, "no memory 9"),
        (table.FORGET_MEMORY, {"id": "claim:1"}, Cause.INVALID, "such as memory:3"),
        (table.RECALL, {"text": "tea", "time": "as_of"}, Cause.INVALID, "needs a date"),
        (
            table.RECALL,
            {"text": "tea", "time": "past", "as_of": "2026-01-01"},
            Cause.INVALID,
            "cannot go with",
        ),
        (table.ASSOCIATE, {"seeds": ["memory:1"] * 17}, Cause.INVALID, "at most 16"),
        (table.ASSOCIATE, {"seeds": ["memory:1"], "depth": 3}, Cause.INVALID, "depth"),
        *(
            (table.OPEN_MEMORY, {"id": name}, Cause.MISSING, "There is no")
            for name in ("", "1", "chat:1", "claim:0", "item:", "event:²", f"archive:{10**30}", "event:1")
        ),
    ]:
        with pytest.raises(Refusal, match=words) as refused:
            await app(operation, **request)
        assert refused.value.cause is cause
    assert len((await app(table.MEMORIES))["items"]) == 1
