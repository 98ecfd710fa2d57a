"""Settings, keys, usage and health through the operations, against a stand-in model."""

import json

import pytest
import trio

from actors.settings.keeper import LOOK_EVERY_S, SETTLE_S
from gateway.operations import table
from gateway.operations.performing import perform
from storage.wording import Refusal
from tests.in_process import product
from tests.samples import videos
from tests.standins.critic import IN_PROCESS, Critic
from tests.standins.embeddings import StandInEmbeddings

KEY = "sk-the-right-key"
MAIN = {"base_url": "https://model.example/v1", "model": "small"}


def with_main(**changes):
    return {"instances": {"main": changes}}


async def save_main(app, **changes):
    return await app(
        table.SAVE_CONFIG, llm={"chain": ["main"], **with_main(**{**MAIN, "api_key": KEY, **changes})}
    )


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".toml", ".json")}


async def test_a_draft_is_listed_and_tested_without_writing_anything(tmp_path, autojump_clock):
    model = Critic(key=KEY)
    async with product(tmp_path, {"model.example": model}) as app:
        right, wrong = ({"llm": with_main(**MAIN, api_key=key)} for key in (KEY, "sk-wrong"))
        assert (await app(table.LIST_MODELS, instance_id="main", config=right))["models"] == [
            "large",
            "small",
        ]
        assert (await app(table.TEST_MODEL, instance_id="main", config=right))["ok"]
        failed = await app(table.TEST_MODEL, instance_id="main", config=wrong)
        assert (failed["ok"], "rejected the API key" in failed["error"]) == (False, True)
        assert (await app(table.HEALTH))["status"] == "ok"
        assert (files(tmp_path), (await app(table.TRACES))["items"]) == ({}, [])


async def test_keys_and_logins_are_never_sent_back_and_survive_a_round_trip(tmp_path, autojump_clock):
    proxy = "http://me:hunter2@proxy.example:8080"
    async with product(tmp_path, {"model.example": Critic(key=KEY)}) as app:
        saved = await save_main(app)
        await app(table.SAVE_CONFIG, network={"proxy": proxy}, embedding={"api_key": "for-vectors"})
        shown = await app(table.CONFIG)
        assert not any(secret in json.dumps([saved, shown]) for secret in (KEY, "hunter2", "for-vectors"))
        assert shown["llm"]["instances"]["main"]["api_key"] == "****"
        before = app.tree.around.settings.value
        await perform(table.SAVE_CONFIG, app.tree, json.loads(json.dumps(shown)), "en")
        assert app.tree.around.settings.value == before
        assert (before.network.proxy, before.embedding.api_key) == (proxy, "for-vectors")
        assert (await app(table.TEST_MODEL, instance_id="main"))["ok"]
        with pytest.raises(Refusal, match="again in full"):
            await app(table.SAVE_CONFIG, network={"proxy": "http://****@elsewhere.example"})
    assert json.loads(files(tmp_path)["secrets.json"])["llm.main"] == KEY
    assert b"api_key" not in files(tmp_path)["config.toml"]


@pytest.mark.parametrize("how", ["draft", "save", "by hand", "save, with the key in the file"])
async def test_a_saved_key_never_follows_a_new_address(tmp_path, autojump_clock, how):
    other, moved = Critic(), with_main(base_url="https://other.example/v1")
    settings = f'{IN_PROCESS}api_key = "{KEY}"\n' if "in the file" in how else ""
    async with product(
        tmp_path, {"model.example": Critic(), "other.example": other}, settings=settings
    ) as app:
        if not settings:
            await save_main(app)
        if how == "by hand":
            file = tmp_path / "config.toml"
            file.write_bytes(file.read_bytes().replace(b"model.example", b"other.example"))
        elif how != "draft":
            await app(table.SAVE_CONFIG, llm=moved)
        await app(table.TEST_MODEL, instance_id="main", config={"llm": moved} if how == "draft" else {})
        [call] = other.calls
        assert KEY not in str(call.headers)
        await app(table.SAVE_CONFIG, llm=with_main(base_url="https://other.example/v1", api_key=KEY))
        await app(table.TEST_MODEL, instance_id="main")
        assert KEY in str(other.calls[-1].headers)


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ({"daily_tokens": -1}, "^llm.daily_tokens must be"),
        ({"chain": ["nobody"]}, "llm.instances.nobody"),
        ({"chain": [None]}, "llm.chain must be"),
        ({"tome": "warm"}, "did you mean tone"),
        ({"instances": {"b": {"api_key": "密钥"}}}, "llm.instances.b.api_key must be"),
        ({"instances": {"b": {"model": {"deep": {}}}}}, "llm.instances.b.model must be"),
        ({"instances": {"b": {"model": "\ud83d"}}}, "odd characters"),
        ({"instances": {"b": 7}}, "must be a"),
    ],
)
async def test_one_bad_setting_saves_none_of_them(tmp_path, autojump_clock, bad, named):
    async with product(tmp_path, settings=IN_PROCESS) as app:
        before = files(tmp_path), app.tree.around.settings.value
        with pytest.raises(Refusal, match=named):
            await app(table.SAVE_CONFIG, pool={"target": 9}, embedding={"api_key": KEY}, llm=bad)
        assert (files(tmp_path), app.tree.around.settings.value) == before


async def test_an_embedding_server_and_its_key_apply_at_once(tmp_path, autojump_clock):
    server = {"provider": "openai", "base_url": "https://vectors.example/v1", "model": "m", "api_key": KEY}
    async with product(tmp_path, {"vectors.example": StandInEmbeddings(key=KEY)}) as app:
        await app(table.SAVE_CONFIG, embedding=server)
        assert "saturn" in await app.tree.embedder.vectors(["saturn"], 30)
        assert (await app(table.HEALTH))["embedding_ready"]


async def test_a_sources_login_cannot_be_pointed_elsewhere_without_the_file(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        with pytest.raises(Refusal, match="only by editing"):
            await app(table.SAVE_CONFIG, sources={"bilibili": {"base_url": "https://other.example"}})


async def test_removing_a_model_takes_its_key_and_its_places_in_chains(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await save_main(app)
        spare = {"instances": {"spare": MAIN}, "chain": ["spare", "main"], "chains": {"soul": ["main"]}}
        await app(table.SAVE_CONFIG, llm=spare)
        await app(table.SAVE_CONFIG, llm={"instances": {"main": None}})
        llm = app.tree.around.settings.value.llm
        assert (list(llm.instances), llm.chain, llm.chains.soul) == (["spare"], ("spare",), ())
    assert files(tmp_path)["secrets.json"] == b"{}"


async def test_a_hand_edit_applies_and_a_bad_one_is_reported_and_left_alone(tmp_path, autojump_clock):
    file = tmp_path / "config.toml"
    async with product(tmp_path, scheduled=True) as app:
        file.write_bytes(b"\xef\xbb\xbf[pool]\r\ntarget = 40\r\n")
        assert (await app(table.STATUS))["pool_target_count"] == 40
        file.write_bytes(b"[pool]\nadventure = 3\ntarget = -1\n")
        health = await app(table.HEALTH)
        [issue] = health["issues"]
        assert (health["status"], issue["field"], issue["line"]) == ("warning", "pool.target", 3)
        assert (await app(table.ADVENTURE), (await app(table.STATUS))["pool_target_count"]) == (
            {"level": 1},
            40,
        )
        with pytest.raises(Refusal, match=r"line 3: pool\.target"):
            await app(table.SET_ADVENTURE, level=2)
        assert file.read_bytes().endswith(b"target = -1\n")
        file.write_bytes(b"pool.target = 500")
        await trio.sleep(LOOK_EVERY_S + 1)
        assert (app.tree.around.settings.value.pool.target, app.tree.settings.flaws.value) == (500, ())


async def test_a_file_that_an_editor_has_emptied_for_a_moment_is_not_applied(tmp_path, autojump_clock):
    file, text = tmp_path / "config.toml", b"pool.target = 40\n"

    async def finish_writing():
        await trio.sleep(SETTLE_S / 2)
        file.write_bytes(text)

    async with product(tmp_path, settings=text.decode()) as app, trio.open_nursery() as nursery:
        file.write_bytes(b"")
        nursery.start_soon(finish_writing)
        assert (await app(table.STATUS))["pool_target_count"] == 40


async def test_a_rejected_key_is_ill_health_until_it_is_replaced(tmp_path, autojump_clock):
    model = Critic(key=KEY)
    async with product(tmp_path, {"model.example": model}) as app:
        await save_main(app, api_key="sk-wrong")
        [failed] = [check for check in (await app(table.CHECK))["checks"] if not check["ok"]]
        assert (failed["name"], "rejected the API key" in failed["detail"]) == ("llm.main", True)
        health = await app(table.HEALTH)
        assert (health["status"], "Check the key" in health["model_problems"][0]) == ("warning", True)
        await save_main(app)
        assert all(check["ok"] for check in (await app(table.CHECK))["checks"])
        assert (await app(table.HEALTH))["status"] == "ok"
        assert [call.format for call in model.calls] == ["json_schema"] * 2


@pytest.mark.parametrize("limit", [{"pause": "always"}, {"daily_tokens": 0}])
async def test_the_users_own_limits_are_said_but_are_not_ill_health(tmp_path, autojump_clock, limit):
    async with product(tmp_path, {"model.example": Critic()}, settings=IN_PROCESS) as app:
        await app(table.SAVE_CONFIG, llm=limit)
        assert all(check["ok"] for check in (await app(table.CHECK))["checks"])
        assert "local mode" in (await app(table.STATUS))["model_problems"][0]
        assert (await app(table.HEALTH))["status"] == "ok"


async def test_usage_and_traces_agree_with_what_the_server_received(tmp_path, autojump_clock):
    model = Critic()
    async with product(tmp_path, {"model.example": model}, settings=f"{IN_PROCESS}input_price = 2\n") as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(10))
        earlier = len(model.calls)
        await trio.sleep(3 * 86_400)
        await app(table.TEST_MODEL, instance_id="main")
        week, today, last = await app(table.USAGE), await app(table.USAGE, days=1), model.calls[-1]
        paid = sum(call.input_tokens for call in model.calls)
        assert (week["total"]["input_tokens"], week["total"]["cost"]) == (paid, pytest.approx(paid * 2e-6))
        assert {row["job"] for row in week["items"]} == {"dialogue", "evaluation", "expression"}
        assert (today["total"]["calls"], week["total"]["calls"]) == (1, earlier + 1)
        assert week["today_tokens"] == last.input_tokens + last.output_tokens

        first = await app(table.TRACE, id=(await app(table.TRACES, limit=200))["items"][-1]["id"])
        sent = {section["name"]: section["text"] for section in first["sections"]}
        assert "天文" in sent["person"]
        assert any(sent["rows"] in call.prompt and sent["person"] in call.system for call in model.calls)
        assert json.loads(first["reply"])["items"]
        with pytest.raises(Refusal, match="no call 999"):
            await app(table.TRACE, id=999)
