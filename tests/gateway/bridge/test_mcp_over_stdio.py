"""The real command, and the official client."""

import json
import os
import subprocess
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import Implementation

from gateway.bridge.skills import BY_NAME
from tests.running import COMMAND, daemon, run
from tests.standins.bilibili import bvid_of
from tests.standins.network import on_socket

PROFILE = "openbiliclaw://profile"
VIDEO = {"video": bvid_of(1)}


def quiet_home(home, more=""):
    (home / "config.toml").write_text(f'embedding.provider = "off"\n{more}', encoding="utf-8")
    return home


@asynccontextmanager
async def connected(home, *, server=None, **options):
    server = server or {"command": COMMAND[0], "args": [*COMMAND[1:], "--home", str(home), "mcp"]}
    # What the user pastes has -P, which would leave only the installed checkout.
    paths = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(Path.cwd()))))
    started = StdioServerParameters(**server, env=os.environ | {"PYTHONPATH": paths})
    async with Client(started, client_info=Implementation(name="helper", version="1"), **options) as client:
        yield client


async def use(client, name, **arguments):
    result = await client.call_tool(f"openbiliclaw_{name}", arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, name, **arguments):
    result = await client.call_tool(f"openbiliclaw_{name}", arguments)
    assert result.is_error
    return result.content[0].text


async def remember_at_once(client, texts):
    async with trio.open_nursery() as nursery:
        for text in texts:
            nursery.start_soon(lambda text=text: use(client, "remember", text=text))


@pytest.fixture
def stuck(tmp_path):
    """A home whose Bilibili never answers, and a sign that it has been asked."""
    asked = threading.Event()

    async def site(scope, receive, send):
        asked.set()
        while (await receive())["type"] != "http.disconnect":
            pass

    with on_socket(site) as url:
        yield quiet_home(tmp_path, f'sources.bilibili.base_url = "{url}"'), asked


async def test_tools_are_listed_and_called_before_during_and_after_a_daemon(tmp_path):
    server = json.loads(run(quiet_home(tmp_path), "mcp", "--config").stdout)["mcpServers"]["openbiliclaw"]
    async with connected(tmp_path, server=server) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools)[:24] == list(BY_NAME)
        assert tools["openbiliclaw_retrieve_memory"].annotations.read_only_hint
        assert tools["openbiliclaw_forget_memory"].annotations.destructive_hint

        await use(client, "edit_profile", target="likes", op="add", value="天文")
        await remember_at_once(client, ["喜欢喝乌龙茶", "不喝咖啡", "周末喝普洱茶"])
        assert "allow_state_changing" in await refusal(client, "sync_saved", list_kind="favorite")
        with daemon(tmp_path) as running:
            await remember_at_once(client, ["早上喝绿茶", "养了一只猫"])
            kept = running.http.get("/memories").json()["items"]
            assert [(one["said_by"], one["agent"]) for one in kept] == [("agent", "helper")] * 5
            assert len((await use(client, "retrieve_memory", text="茶", kind="memory"))["items"]) == 3
            assert "has not begun" in await refusal(client, "get_report", period="2999-01-01")
        video = {"source_platform": "bilibili", "content_id": "BV1xx411c7mD", "title": "土星的光环"}
        await use(client, "save_local", list_kind="favorite", **video)
        assert "土星的光环" in (await use(client, "get_report"))["markdown"]

        assert [one.uri for one in (await client.list_resources()).resources] == [PROFILE]
        profile = json.loads((await client.read_resource(PROFILE)).contents[0].text)
        assert [name for one in profile["likes"] for name in one["specifics"]] == ["天文"]
        with pytest.raises(MCPError, match="no tool named"):
            await client.call_tool("openbiliclaw_permit", {})
        with pytest.raises(MCPError, match="only resource"):
            await client.read_resource((tmp_path / "config.toml").as_uri())

        (tmp_path / "config.toml").write_text("[broken", encoding="utf-8")
        assert "config.toml" in await refusal(client, "list_reports")


async def test_a_long_call_shows_progress_and_lets_the_home_go_when_cancelled(stuck):
    home, _ = stuck
    async with connected(home, mode="legacy") as client:
        with trio.CancelScope() as waiting:

            async def give_up(*_):
                waiting.cancel()

            await client.call_tool("openbiliclaw_video_details", VIDEO, progress_callback=give_up)
        assert waiting.cancelled_caught
        assert (await use(client, "remember", text="still here"))["agent"] == "helper"


def test_stdout_is_only_protocol_and_closing_stdin_ends_it_even_in_a_call(stuck):
    home, asked = stuck
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "openbiliclaw_video_details", "arguments": VIDEO},
        },
    ]
    lines = ["not JSON", *(json.dumps({"jsonrpc": "2.0", **one}) for one in messages)]
    command = [*COMMAND, "--home", str(home), "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            print(*lines, sep="\n", file=server.stdin, flush=True)
            assert asked.wait(120)
            printed, _ = server.communicate(timeout=60)
        finally:
            server.kill()
    answers = [json.loads(line) for line in printed.splitlines()]
    assert server.returncode == 0
    assert {one["jsonrpc"] for one in answers} == {"2.0"}
    assert [one["id"] for one in answers if "result" in one] == [1]
