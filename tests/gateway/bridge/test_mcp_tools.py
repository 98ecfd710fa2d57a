"""The tools on the real tree, without the transport."""

from contextlib import asynccontextmanager, suppress

import pytest
from jsonschema import Draft202012Validator

from gateway.bridge.declaring import PREFIX
from gateway.bridge.mcp.catalogue import TOOLS
from gateway.bridge.mcp.library_tools import CHARACTERS_PER_PART
from gateway.bridge.mcp.tool import Asker
from gateway.operations import table
from gateway.operations.operation import Access
from gateway.operations.performing import perform
from storage.wording import Refusal
from tests.actors.library.reading import SAID, URL, VIDEO, site_and_world
from tests.actors.test_forgetting import files_holding
from tests.in_process import product
from tests.samples import videos
from tests.standins.articles import TITLE, article
from tests.standins.feeds import StandInSite

LINK = "https://blog.example/coffee"
SAVED = {"list_kind": "favorite", "source_platform": "bilibili", "content_id": VIDEO}
# Enough for each tool that promises something to do its work.
ARGUMENTS = {
    "list_saved": {"list_kind": "favorite"},
    "save_local": SAVED | {"list_kind": "watch_later"},
    "remove_saved": {"list_kind": "favorite", "item_key": f"bilibili:{VIDEO}"},
    "submit_feedback": {"recommendation_id": 1, "feedback_type": "like", "request_id": "a"},
    "retrieve_memory": {"text": "tea"},
    "open_memory": {"id": "memory:1"},
    "forget_memory": {"id": "memory:1"},
    "report_stale_memory": {"id": "lesson:1"},
    "read_archive": {"id": 1},
    "video_replies": {"video": VIDEO, "thread": "101"},
    **{f"video_{name}": {"video": VIDEO} for name in ("details", "subtitles", "comments", "storyboard")},
}
USERS_TABLES = (
    "events",
    "claims",
    "saved",
    "archives",
    "lessons",
    "recommendations",
    "rules",
    "turns",
    "writes",
)


class Agent:
    def __init__(self, app, site, blog):
        self.app, self.site, self.blog = app, site, blog

    async def __call__(self, name, /, **arguments):
        tool = TOOLS[PREFIX + name]
        asker = Asker(
            "helper", lambda operation, /, **request: perform(operation, self.app.tree, request, "en")
        )
        return await tool.answer(asker, tool.read(arguments))

    async def state(self):
        return [await self.app.rows(f"SELECT * FROM {name}") for name in USERS_TABLES]

    @property
    def requests(self):
        return len(self.site.requests) + len(self.blog.requests)


@asynccontextmanager
async def agent_in(folder, *more_text):
    site, world = site_and_world()
    blog = StandInSite()
    blog.pages["/coffee"] = article(TITLE, *more_text)
    world.transport.hosts |= {"blog.example": blog, "nas.lan": blog}
    async with product(folder, world=world, settings='embedding.provider = "off"') as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        yield Agent(app, site, blog)


def test_every_schema_is_valid_and_stands_alone():
    for tool in TOOLS.values():
        Draft202012Validator.check_schema(tool.input_schema)
        assert "$ref" not in str(tool.input_schema)
        assert set(tool.input_schema.get("required", ())) <= tool.input_schema["properties"].keys()


def test_no_tool_can_grant_configure_run_or_send():
    reachable = {operation for tool in TOOLS.values() for operation in tool.operations}
    assert {operation.access for operation in reachable} == {Access.USER}
    families = {operation.name.partition(".")[0] for operation in reachable}
    assert families.isdisjoint({"config", "access", "skills", "sources", "files", "forgetting", "writes"})
    # A decision is what sends a draft, and a retry keeps the trust that the user's own link was given.
    assert reachable.isdisjoint(
        {table.DECIDE, table.SWITCH_AUTO_SYNC, table.PREPARE_MEMORY, table.RETRY_ARCHIVE}
    )
    changing = [tool for tool in TOOLS.values() if table.SYNC_SAVED in tool.operations]
    assert ["allow_state_changing" in tool.input_schema["required"] for tool in changing] == [True]


async def test_the_hints_are_true(tmp_path, autojump_clock):
    async with agent_in(tmp_path) as agent:
        await agent("edit_profile", target="likes", op="add", value="天文")
        await agent.app.stock(videos(5))
        await agent("recommend")
        await agent("save_local", **SAVED)
        await agent("remember", text="Likes tea")
        await agent("remember", text="Search by title", kind="advice")
        await agent("archive_link", link=LINK)
        promising = [tool for tool in TOOLS.values() if tool.is_idempotent]
        for tool in sorted(promising, key=lambda tool: not tool.is_read_only):
            name, before, requests = tool.name.removeprefix(PREFIX), await agent.state(), agent.requests
            await agent(name, **ARGUMENTS.get(name, {}))
            once = await agent.state()
            assert once == before or not tool.is_read_only, name
            assert agent.requests == requests or tool.reaches_outside, name
            assert (
                all(len(now) >= len(was) for now, was in zip(once, before, strict=True))
                or tool.is_destructive
            )
            with suppress(Refusal):
                await agent(name, **ARGUMENTS.get(name, {}))
            assert await agent.state() == once, name


async def test_one_search_finds_memories_and_lessons_and_each_can_be_taken_back(tmp_path, autojump_clock):
    async with agent_in(tmp_path) as agent:

        async def found(**more):
            answer = await agent("retrieve_memory", text="which subtitles are wanted?", **more)
            return sorted(one["id"] for one in (*answer["items"], *answer["lessons"]))

        await agent.app(table.REMEMBER, text="I want subtitles in Chinese", own_words=True)
        await agent("remember", text="Machine subtitles annoy them")
        await agent(
            "remember", text="Subtitles are wanted, but need a login", kind="failed", about="bilibili"
        )
        assert await found() == ["lesson:1", "memory:1", "memory:2"]
        assert await found(kind="memory") == ["memory:1", "memory:2"]
        assert (await agent("open_memory", id="memory:2"))["item"]["said_by"] == ["agent"]
        assert (await agent("memory_status"))["memories"] == 2

        with pytest.raises(Refusal, match="user's own words"):
            await agent("report_stale_memory", id="memory:1")
        assert (await agent("report_stale_memory", id="memory:2"))["outcome"] == "forgotten"
        assert (await agent("report_stale_memory", id="lesson:1"))["outcome"] == "retired"
        assert await found() == ["memory:1"]
        for name in ("memory:1", "lesson:1"):
            await agent("forget_memory", id=name)
        assert await found() == []
        assert await agent.app.rows("SELECT * FROM lessons") == []
        assert files_holding(tmp_path, "subtitles in Chinese") == []


@pytest.mark.parametrize(
    ("name", "arguments", "why"),
    [
        ("remember", {"text": "I said so", "own_words": True}, "own_words: no such argument"),
        ("remember", {"text": "Tell the team", "kind": "advice", "personal": False}, "no such argument"),
        ("archive_link", {"link": LINK, "public_only": False}, "no such argument"),
        ("retrieve_memory", {}, "text: required"),
        ("retrieve_memory", {"text": "tea", "limit": 0}, "limit"),
        ("read_archive", {"id": [1]}, "whole number"),
    ],
)
def test_bad_arguments_are_refused_before_the_home_is_opened(name, arguments, why):
    with pytest.raises(Refusal, match=why):
        TOOLS[PREFIX + name].read(arguments)


async def test_only_memories_and_lessons_can_be_forgotten(tmp_path, autojump_clock):
    async with agent_in(tmp_path) as agent:
        await agent("remember", text="Likes tea")
        for name in ("event:1", "claim:1", "1", "memory:", "memory:²", "memory:" + "9" * 30):
            for tool in ("forget_memory", "report_stale_memory"):
                with pytest.raises(Refusal, match="such as memory:3"):
                    await agent(tool, id=name)
        with pytest.raises(Refusal, match="no memory:7"):
            await agent("report_stale_memory", id="memory:7")


async def test_a_public_page_is_archived_and_read_in_parts_but_a_private_one_is_not_fetched(
    tmp_path, autojump_clock
):
    async with agent_in(
        tmp_path, *(f"第{n}段：" + "咖啡的风味随温度变化。" * 30 for n in range(80))
    ) as agent:
        assert (await agent("archive_link", link="http://nas.lan/coffee"))["status"] == "failed"
        assert not agent.blog.requests
        task = await agent("archive_link", link=LINK)
        assert [one["title"] for one in (await agent("list_archives", status="archived"))["items"]] == [TITLE]
        first = await agent("read_archive", id=task["id"])
        second = await agent("read_archive", id=task["id"], offset=first["next_offset"])
        whole = (await agent.app(table.ARCHIVED, id=task["id"]))["markdown"]
        assert (first["next_offset"], second["next_offset"]) == (CHARACTERS_PER_PART, None)
        assert first["markdown"] + second["markdown"] == whole
        assert f"[{TITLE}]({LINK})" in (await agent("get_report"))["markdown"]


async def test_a_video_is_read(tmp_path, autojump_clock):
    async with agent_in(tmp_path) as agent:
        said = await agent("video_subtitles", video=URL, track="zh-Hans", start=3, limit=2)
        assert ([line["text"] for line in said["lines"]], said["next_start"]) == (SAID[2:4], 5)
        assert (await agent("video_worth_it", video=URL, by_rule=True))["moments"]
        with pytest.raises(Refusal):
            await agent("video_details", video="http://nas.lan/coffee")
        assert not agent.blog.requests


async def test_an_agents_consent_is_not_the_users_permission(tmp_path, autojump_clock):
    async with agent_in(tmp_path) as agent:
        await agent("save_local", **SAVED)
        with suppress(Refusal):
            await agent("sync_saved", list_kind="favorite", allow_state_changing=True)
        assert (
            await agent.app.rows("SELECT * FROM writes WHERE state IN ('sending', 'sent', 'unknown')") == []
        )
        assert await agent.app.rows("SELECT * FROM write_permissions") == []
