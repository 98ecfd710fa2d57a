"""The settings as older clients spell them, and the services that they can test."""

import random
from contextlib import asynccontextmanager

import pytest
from attrs import asdict

from gateway.operations import table
from gateway.operations.handlers.older_config import without_older_names
from gateway.operations.performing import perform
from storage.settings_edits import changed_table
from storage.settings_file import value_at
from storage.wording import Cause, Refusal
from tests.gateway.dsh_form import form_for, instance
from tests.gateway.test_config import KEY, files
from tests.in_process import product
from tests.standins.critic import Critic
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.network import on_socket
from tests.standins.proxy import StandInProxy, listening

OURS = {
    "network": {"route": "custom", "proxy": "http://me:hunter2@proxy.example:8080"},
    "embedding": {
        "provider": "openai",
        "base_url": "https://vectors.example/v1",
        "model": "m",
        "api_key": KEY,
    },
    "llm": {
        "pause": "away",
        "chain": ["Main", "kimi"],
        "chains": {"expression": ["kimi"], "dialogue": ["kimi", "Main"]},
        "instances": {
            "Main": {
                "base_url": "https://model.example/v1",
                "model": "small",
                "api_key": KEY,
                "vision": True,
            },
            "kimi": {"provider": "moonshot", "model": "k", "api_key": "sk-kimi", "context_tokens": 64_000},
            "spare": {"provider": "anthropic", "model": "c"},
        },
    },
}


async def save(app, form):
    return await perform(table.SAVE_CONFIG, app.tree, form, "en")


@asynccontextmanager
async def filled_in(folder):
    hosts = {"model.example": Critic(key=KEY), "vectors.example": StandInEmbeddings(key=KEY)}
    async with product(folder, hosts) as app:
        await save(app, OURS)
        yield app, form_for(await app(table.CONFIG))


def put(form, dotted, value):
    *above, key = dotted.split(".")
    value_at(form, above)[key] = value
    return form


def flat(section, above=""):
    if not isinstance(section, dict):
        return {above[1:]: section}
    return {
        path: leaf for key, value in section.items() for path, leaf in flat(value, f"{above}.{key}").items()
    }


async def test_saving_the_form_as_it_was_read_changes_no_byte(tmp_path, autojump_clock):
    async with filled_in(tmp_path) as (app, form):
        before = files(tmp_path)
        saved = await save(app, form)
        assert (files(tmp_path), saved["apply_state"], saved["apply_revision"] > 0) == (
            before,
            "applied",
            True,
        )
    kinds = {name: (one["provider_type"], one["enabled"]) for name, one in form["llm"]["instances"].items()}
    assert kinds == {
        "main": ("openai_compatible", True),
        "kimi": ("openai_compatible", True),
        "spare": ("claude", False),
    }
    assert form["llm"]["routes"]["recommendation"] == {"inherit": False, "chain": ["kimi"]}


async def test_the_form_of_a_new_home_changes_nothing_either(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await save(app, form_for(await app(table.CONFIG)))
    assert files(tmp_path) == {"config.toml": b""}


@pytest.mark.parametrize(
    ("theirs", "value", "ours"),
    [
        ("llm.default_chain", ["kimi", "main"], {"llm.chain": ("kimi", "Main")}),
        ("llm.routes.soul", {"inherit": False, "chain": ["main"]}, {"llm.chains.soul": ("Main",)}),
        ("llm.routes.recommendation.inherit", True, {"llm.chains.expression": ()}),
        ("llm.instances.main.model", "large", {"llm.instances.Main.model": "large"}),
        ("llm.instances.kimi.num_ctx", 0, {"llm.instances.kimi.context_tokens": None}),
        ("llm.instances.spare.provider_type", "deepseek", {"llm.instances.spare.provider": "deepseek"}),
        (
            "llm.instances.kimi.enabled",
            False,
            {"llm.chain": ("Main",), "llm.chains.expression": (), "llm.chains.dialogue": ("Main",)},
        ),
        ("llm.embedding.provider", "", {"embedding.provider": "off"}),
        (
            "llm.embedding",
            {"provider": "ollama", "base_url": "", "api_key": "****", "model": "m"},
            {"embedding.base_url": "http://127.0.0.1:11434/v1", "embedding.api_key": ""},
        ),
        ("network.mode", "direct", {"network.route": "direct"}),
        ("scheduler.enabled", False, {"llm.pause": "always"}),
        ("scheduler.pool_target_count", 50, {"pool.target": 50}),
        ("discovery.multimodal_evaluation_enabled", True, {"llm.covers": True}),
        ("discovery.keyword_generation_mode", "hybrid", {"discovery.inspiration": True}),
        ("language", "zh", {"language": "zh"}),
        ("logging.level", "DEBUG", {}),
    ],
)
async def test_one_edit_in_the_form_changes_what_it_stands_for(tmp_path, autojump_clock, theirs, value, ours):
    async with filled_in(tmp_path) as (app, form):
        before = flat(asdict(app.tree.around.settings.value))
        await save(app, put(form, theirs, value))
        assert flat(asdict(app.tree.around.settings.value)) == before | ours
        assert (app.tree.models.key_for("Main"), app.tree.models.key_for("kimi")) == (KEY, "sk-kimi")


async def test_the_form_adds_an_instance_and_removes_one_by_leaving_it_out(tmp_path, autojump_clock):
    async with filled_in(tmp_path) as (app, form):
        llm = form["llm"]
        del llm["instances"]["kimi"]
        llm["instances"]["claude"] = instance(provider_type="claude", api_key="sk-new", num_ctx=8192)
        llm["default_chain"], llm["routes"]["recommendation"]["chain"] = ["claude", "main"], []
        await save(app, form)
        after = app.tree.around.settings.value.llm
        assert (after.instances.keys(), after.chain, after.chains.dialogue) == (
            {"Main", "spare", "claude"},
            ("claude", "Main"),
            ("Main",),
        )
        new = after.instances["claude"]
        assert (new.provider, new.context_tokens, app.tree.models.key_for("claude")) == (
            "anthropic",
            8192,
            "sk-new",
        )
    assert b"sk-kimi" not in files(tmp_path)["secrets.json"]


async def test_a_part_of_the_form_that_lists_no_instances_removes_none(tmp_path, autojump_clock):
    async with filled_in(tmp_path) as (app, _):
        await save(app, {"llm": {"routing_version": 2, "default_chain": ["kimi"]}})
        after = app.tree.around.settings.value.llm
        assert (after.chain, after.instances.keys()) == (("kimi",), OURS["llm"]["instances"].keys())


async def test_all_that_was_read_can_be_sent_back_with_either_spelling_changed(tmp_path, autojump_clock):
    async with filled_in(tmp_path) as (app, _):
        shown = await app(table.CONFIG)
        assert without_older_names(shown)["llm"].keys() == asdict(app.tree.around.settings.value.llm).keys()
        await save(app, put(put(shown, "llm.chain", ["spare"]), "scheduler.pool_target_count", 9))
        settings = app.tree.around.settings.value
        assert (settings.llm.chain, settings.pool.target) == (("spare",), 9)


@pytest.mark.parametrize(
    ("patch", "named", "cause"),
    [
        ({"saved_sync": {"auto_sync_enabled": "yes"}}, "auto_sync_enabled must be", Cause.INVALID),
        ({"llm": {"routing_version": 2, "instances": {}}, "data_dir": "data"}, "--home", Cause.INVALID),
        ({"scheduler": {"enabeld": False}}, "not a setting", Cause.INVALID),
        ({"scheduler": {"enabled": "no"}}, "scheduler.enabled must be", Cause.INVALID),
        ({"llm": {"instances": {"b": {"provider_type": "bard"}}}}, "provider must be", Cause.INVALID),
        ({"llm": {"instances": {f"m{n}": {"model": "m"} for n in range(301)}}}, "at most 300", Cause.INVALID),
        ({"server": {"host": "0.0.0.0", "port": 9000}}, "server.host decides who", Cause.FORBIDDEN),
        ({"server": {"allowed_origins": ["https://a.example"]}}, "decides who", Cause.FORBIDDEN),
        ({"server": {"trust_loopback": False}}, "decides who", Cause.FORBIDDEN),
        ({"server": {"host": None}}, "server.host decides who", Cause.FORBIDDEN),
        ({"server": {"host": "0.0.0.0"}, "llm": {"routing_version": 2}}, "decides who", Cause.FORBIDDEN),
        ({"server": {"prot": 9000}}, "did you mean port", Cause.INVALID),
    ],
)
async def test_what_cannot_be_changed_is_refused_and_nothing_is_saved(
    tmp_path, autojump_clock, patch, named, cause
):
    async with filled_in(tmp_path) as (app, _):
        before = files(tmp_path)
        with pytest.raises(Refusal, match=named) as refused:
            await save(app, patch)
        assert (refused.value.cause, files(tmp_path)) == (cause, before)


async def test_any_value_under_any_key_is_saved_or_refused_and_the_file_stays_readable(
    tmp_path, autojump_clock
):
    values = [
        None,
        True,
        False,
        0,
        -1,
        2.5,
        "",
        "main",
        "ollama",
        "****",
        [],
        ["main"],
        [[1]],
        {},
        {"a": {"b": 1}},
    ]
    chance, refused = random.Random(1), 0
    async with filled_in(tmp_path) as (app, form):
        keys = [key.split(".") for key in flat(form) if key.startswith(("llm", "network", "scheduler"))]
        for _ in range(200):
            patch = {"llm": {"routing_version": 2}} if chance.random() < 0.5 else {}
            for path in chance.sample(keys, 2):
                patch = changed_table(patch, {tuple(path[: chance.randint(2, 6)]): chance.choice(values)})
            try:
                await save(app, patch)
            except Refusal:
                refused += 1
            assert app.tree.settings.flaws.value == ()
    assert 0 < refused < 200


async def test_the_port_changes_beside_the_rest_of_the_server_as_it_was_shown(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        saved = await app(table.SAVE_CONFIG, server=(await app(table.CONFIG))["server"] | {"port": 9000})
    assert (saved["restart_required"], files(tmp_path)["config.toml"].split()) == (
        True,
        b"[server] port = 9000".split(),
    )


async def test_a_model_a_chain_and_an_embedder_are_tested_as_drafted(tmp_path, autojump_clock):
    async with filled_in(tmp_path) as (app, form):
        before = files(tmp_path)

        async def tried(kind, instance_id=""):
            trial = await app(
                table.TEST_MODEL, kind=kind, instance_id=instance_id, config={"llm": form["llm"]}
            )
            return trial["ok"], trial["model"], trial["message"]

        address = {"provider_type": "openai_compatible", "base_url": "https://model.example/v1"}
        form["llm"]["instances"]["draft"] = instance(**address, model="large", api_key="sk-wrong")
        assert (await tried("llm_instance", "main"))[:2] == (await tried("llm"))[:2] == (True, "small")
        assert (await tried("llm_instance", "draft"))[:2] == (False, "large")
        put(form, "llm.default_chain", ["draft", "main"])
        ok, model, message = await tried("llm_chain")
        assert (ok, model, "rejected the API key" in message) == (True, "small", True)
        put(form, "llm.default_chain", [])
        assert await tried("llm_chain") == (False, "", "There is no model in the chain yet.")
        assert (await tried("embedding"))[:2] == (True, "m")
        put(form, "llm.embedding.api_key", "sk-wrong")
        assert "refused the key" in (await tried("embedding"))[2]
        put(form, "llm.embedding.provider", "")
        assert (await tried("embedding"))[0] is False
        assert files(tmp_path) == before


async def test_a_drafted_proxy_is_tested_by_going_through_it(tmp_path):
    async def no_content(scope, receive, send):
        await send({"type": "http.response.start", "status": 204, "headers": []})
        await send({"type": "http.response.body"})

    with on_socket(no_content) as url:
        proxy = StandInProxy({"www.gstatic.com": int(url.rpartition(":")[2])}, login="me:right")
        async with listening(proxy) as address, product(tmp_path) as app:

            async def tried(**network):
                trial = await app(table.TEST_MODEL, kind="network_proxy", config={"network": network})
                return trial["ok"], trial["message"]

            assert await tried(mode="custom", proxy=f"http://me:right@{address}") == (
                True,
                "The proxy works.",
            )
            ok, message = await tried(mode="custom", proxy=f"http://me:wrong@{address}")
            assert (ok, "407" in message) == (False, True)
            assert "No proxy" in (await tried(mode="direct"))[1]
    assert proxy.asked == ["www.gstatic.com"]
