"""A daemon that starts with unreadable settings."""

import json
from contextlib import asynccontextmanager

import httpx
import pytest
import trio

from actors.tree import open_tree
from gateway.daemon import create_app
from gateway.operations import table
from storage.home import Home
from supervision.supervisor import Supervisor
from tests.in_process import Product, bilibili_hosts, product
from tests.samples import videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.critic import Critic
from tests.standins.network import virtual_world

GOOD = "# mine\n[sources.bilibili]\nenabled = true\n[pool]\ntarget = 30\n"


@asynccontextmanager
async def started(folder, hosts=None):
    async with (
        open_tree(Home(folder), virtual_world(hosts), scheduled=True) as tree,
        Supervisor("daemon", [tree.hold.over(tree.supervisor)]).running(),
    ):
        transport = httpx.ASGITransport(create_app(tree, "the token", trio.Event()))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8420/api") as http:
            yield Product(tree), http


def mend(line, text="", file="config.toml"):
    return lambda http, _: http.post("/config/mend", json={"file": file, "line": line, "text": text})


async def by_hand(_, folder):
    (folder / "config.toml").write_bytes(GOOD.encode())


@pytest.mark.parametrize(
    ("file", "broken", "line", "remedy"),
    [
        (
            "config.toml",
            GOOD.replace("30", "0"),
            5,
            lambda http, _: http.put("/config", json={"pool": {"target": 30}}),
        ),
        ("config.toml", GOOD.replace("[pool]", "[pool"), 4, mend(4, "[pool]")),
        ("config.toml", f"{GOOD}what = “this”", 6, mend(6)),
        ("config.toml", GOOD.replace("true", "yes"), 3, by_hand),
        ("secrets.json", "{oh", 0, mend(0, file="secrets.json")),
    ],
)
async def test_nothing_is_fetched_or_lost_until_it_is_mended_in_place(
    tmp_path, autojump_clock, file, broken, line, remedy
):
    site, asked = StandInBilibili(videos(60)), []

    async def counting(scope, receive, send):
        asked.append(scope["path"])
        await site(scope, receive, send)

    async with product(tmp_path, bilibili_hosts(counting), settings=GOOD) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app(table.DISCOVER)
        pool = await app.rows("SELECT * FROM pool")
        assert pool and asked
    (tmp_path / file).write_text(broken, encoding="utf-8")
    asked.clear()

    async with started(tmp_path, bilibili_hosts(counting)) as (app, http):
        await trio.sleep(86_400)
        for refused in (await http.get("/recommendations"), await http.get("/image-proxy")):
            [issue] = refused.json()["issues"]
            assert (refused.status_code, refused.json()["status"]) == (503, "degraded")
            assert (issue["file"], issue["line"], issue["message"] in refused.json()["detail"]) == (
                file,
                line,
                True,
            )
        assert (await http.get("/health")).json()["status"] == "degraded"
        assert (await http.get("/runtime-status")).json()["problems"] == []
        assert (asked, await app.rows("SELECT * FROM pool")) == ([], pool)

        await remedy(http, tmp_path)
        assert len((await http.get("/recommendations?limit=3")).json()["items"]) == 3
        assert (await http.get("/health")).json()["status"] == "ok"
    assert (tmp_path / "config.toml").read_text(encoding="utf-8").startswith("# mine")


@pytest.mark.parametrize(
    "line",
    [
        'api_key = "hunter2',
        "hunter2",
        'proxy = "me:hunter2@host"',
        "apikey: hunter2",
        'api_ky = "hunter2"',
        'token = "hunter2"',
        'model = "sk-hunter2',
    ],
)
async def test_a_line_that_may_hold_a_secret_is_not_shown(tmp_path, autojump_clock, line):
    (tmp_path / "config.toml").write_text(f"[network]\n{line}\n", encoding="utf-8")
    async with started(tmp_path) as (_, http):
        config = (await http.get("/config")).json()
        assert (config["degraded"], config["issues"][0]["line"]) == (True, 2)
        assert "hunter2" not in json.dumps(config)


async def test_only_what_is_at_fault_can_be_mended_and_starting_afresh_keeps_the_file(
    tmp_path, autojump_clock
):
    (tmp_path / "config.toml").write_text("language = 'en'\n[pool\n", encoding="utf-8")
    async with started(tmp_path) as (_, http):
        for other in (mend(1, "x = 1"), mend(0, file="secrets.json")):
            assert (await other(http, tmp_path)).status_code == 409
        assert (await http.put("/config", json={"language": "zh"})).status_code == 400
        assert (await mend(0)(http, tmp_path)).json()["degraded"] is False
        assert (await http.put("/config", json={"pool": {"target": 30}})).status_code == 202
    assert (tmp_path / "config.toml.broken").read_text(encoding="utf-8") == "language = 'en'\n[pool\n"


async def test_a_draft_that_would_mend_the_settings_can_be_tested(tmp_path, autojump_clock):
    (tmp_path / "config.toml").write_text('llm.chain = ["main"]\n', encoding="utf-8")
    draft = {"llm": {"instances": {"main": {"base_url": "https://model.example/v1", "model": "small"}}}}
    async with started(tmp_path, {"model.example": Critic()}) as (app, _):
        assert (await app(table.TEST_MODEL, instance_id="main", config=draft))["ok"]
