import httpx
import trio

from gateway.api.precedence import hold_until
from gateway.daemon import create_app
from tests.in_process import product


async def test_until_the_core_is_ready_a_ping_is_answered_and_other_requests_wait(tmp_path, autojump_clock):
    ready, statuses = trio.Event(), []

    async def ask(path):
        statuses.append((await http.get(path)).status_code)

    async with product(tmp_path) as app:
        server = create_app(app.tree, "the token", trio.Event())
        hold_until(server, ready)
        transport = httpx.ASGITransport(server)
        async with (
            httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1/api") as http,
            trio.open_nursery() as nursery,
        ):
            nursery.start_soon(ask, "/runtime-status")
            assert (await http.get("/ping")).status_code == 200
            await trio.sleep(5)
            assert statuses == []
            ready.set()
    assert statuses == [200]
