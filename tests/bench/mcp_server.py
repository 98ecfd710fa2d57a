"""The MCP server as a client meets it: the size of its tool list, its start, and a call with and without a daemon."""

import json
import statistics
import tempfile
import time
from pathlib import Path

import trio

from tests.gateway.bridge.test_mcp_over_stdio import connected, quiet_home
from tests.running import daemon


async def call_ms(client):
    took = []
    for _ in range(11):
        began = time.perf_counter()
        assert not (await client.call_tool("openbiliclaw_list_saved", {"list_kind": "favorite"})).is_error
        took.append(time.perf_counter() - began)
    return round(statistics.median(took) * 1000)


async def trial(home):
    began = time.perf_counter()
    async with connected(home) as client:
        tools = (await client.list_tools()).tools
        listed_s = round(time.perf_counter() - began, 2)
        dumped = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        read = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in dumped]
        alone_ms = await call_ms(client)
        with daemon(home):
            return {
                "tools": len(tools),
                "list_bytes": len(json.dumps(dumped, separators=(",", ":"))),
                "without_hints_bytes": len(json.dumps(read, separators=(",", ":"))),
                "start_to_list_s": listed_s,
                "call_ms": {"no_daemon": alone_ms, "daemon": await call_ms(client)},
            }


def measure():
    with tempfile.TemporaryDirectory() as folder:
        return trio.run(trial, quiet_home(Path(folder)))
