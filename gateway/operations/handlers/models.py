"""Try a model, an embedding server or a proxy before it is saved."""

from contextlib import aclosing

import httpx
from attrs import evolve

from actors.contracts.connecting import RoutedTransport
from actors.contracts.routes import Routes, UnusableProxy
from actors.llm.calls import ModelFailure
from actors.settings.keys import Secrets, instance_key
from actors.sources.fetching import fetch
from actors.taste.embedding.remote import RemoteModel
from actors.taste.embedding.state import OFF, READY
from actors.tree import Tree
from gateway.operations import config_shapes as shapes
from gateway.operations.handlers.config import changes_in
from storage.settings import EmbeddingSettings, InstanceSettings, NetworkSettings, Settings
from storage.wording import Cause, Refusal, Text

# What proxy programs themselves ask for, to see whether they get through. Its answer is empty.
PROXY_CHECK_URL = "http://www.gstatic.com/generate_204"
BUILT_IN_PATIENCE_S = 30.0
_HARMLESS_TEXT = "hello"

_NO_CHAIN = Text("调用链里还没有模型。", "There is no model in the chain yet.")
_SAVE_FIRST = Text(
    "内置的语义模型要保存后才能测试。", "The built-in embedding model can be tested once it is saved."
)
_SERVER_WORKS = Text("向量服务可用。", "The embedding server works.")
_NO_PROXY = Text("没有使用代理，所以没有可测试的。", "No proxy is in use, so there is none to test.")
_PROXY_WORKS = Text("代理可用。", "The proxy works.")
_PROXY_ANSWERED = Text(
    "没能通过代理访问海外网站（HTTP {status}），请检查代理软件和它的账号密码。",
    "No overseas site was reached through the proxy (HTTP {status}). Check the proxy program and its login.",
)


async def try_out(tree: Tree, request: shapes.Draft) -> shapes.Trial:
    settings, secrets = await _drafted(tree, request)
    began_s = tree.around.world.now()
    if request.kind == "embedding":
        trial = await _try_embedding(tree, settings.embedding)
    elif request.kind == "network_proxy":
        trial = await _try_proxy(tree, settings.network)
    else:
        names = settings.llm.chain if request.kind == "llm_chain" else _named(settings, request)
        trial = await _try_in_turn(tree, [_instance(settings, secrets, name) for name in names])
    return evolve(trial, latency_ms=round((tree.around.world.now() - began_s) * 1000))


async def on_offer(tree: Tree, request: shapes.Draft) -> shapes.ModelsOnOffer:
    settings, secrets = await _drafted(tree, request)
    if not (names := _named(settings, request)):
        return shapes.ModelsOnOffer(False, [], _NO_CHAIN)
    try:
        return shapes.ModelsOnOffer(
            True, await tree.models.list_models(*_instance(settings, secrets, names[0])), None
        )
    except ModelFailure as failure:
        return shapes.ModelsOnOffer(False, [], failure.text)


async def _drafted(tree: Tree, request: shapes.Draft) -> tuple[Settings, Secrets]:
    if changes := changes_in(tree, request.config):
        return await tree.settings.draft(changes)
    return tree.around.settings.value, tree.settings.secrets.value


def _named(settings: Settings, request: shapes.Draft) -> tuple[str, ...]:
    return (request.instance_id,) if request.instance_id else settings.llm.chain[:1]


def _instance(settings: Settings, secrets: Secrets, name: str) -> tuple[InstanceSettings, str]:
    instances = settings.llm.instances
    # The DSH plugin puts names in lower case.
    found = name if name in instances else next((one for one in instances if one.lower() == name), None)
    if found is None:
        missing = Text("没有名为“{name}”的模型。", 'There is no model called "{name}".')
        raise Refusal(missing.fill(name=name), Cause.MISSING)
    return instances[found], instance_key(settings, secrets, found)


async def _try_in_turn(tree: Tree, chain: list[tuple[InstanceSettings, str]]) -> shapes.Trial:
    """As real work does, it stops at the first that answers. Those that failed before it are told too."""
    trial, failures = _trial("", "", _NO_CHAIN, ok=False), list[Text]()
    for instance, key in chain:
        try:
            said = Text.lines([*failures, await tree.models.try_out(instance, key)])
            return _trial(instance.provider, instance.model, said, ok=True)
        except ModelFailure as failure:
            failures.append(failure.text)
            trial = _trial(instance.provider, instance.model, Text.lines(failures), ok=False)
    return trial


async def _try_embedding(tree: Tree, chosen: EmbeddingSettings) -> shapes.Trial:
    if chosen.provider == "off":
        return _trial(chosen.provider, "", OFF.detail, ok=False)
    if chosen.provider == "builtin":
        if chosen != tree.around.settings.value.embedding:
            return _trial(chosen.provider, "", _SAVE_FIRST, ok=False)
        ok = _HARMLESS_TEXT in await tree.embedder.vectors([_HARMLESS_TEXT], BUILT_IN_PATIENCE_S)
        return _trial(chosen.provider, "", (READY if ok else tree.embedder.state.value).detail, ok=ok)
    try:
        await RemoteModel(tree.around.world, chosen, None).embed([_HARMLESS_TEXT], lambda _: None)
    except Refusal as refusal:
        return _trial(chosen.provider, chosen.model, refusal.text, ok=False)
    return _trial(chosen.provider, chosen.model, _SERVER_WORKS, ok=True)


async def _try_proxy(tree: Tree, chosen: NetworkSettings) -> shapes.Trial:
    # The world's own transport follows the saved settings.
    routes = Routes()
    routes.follow(lambda: chosen)
    try:
        if routes.proxy_for(httpx.URL(PROXY_CHECK_URL)) is None:
            return _trial(chosen.route, "", _NO_PROXY, ok=True)
        async with aclosing(RoutedTransport(routes)) as transport:
            world = evolve(tree.around.world, transport=transport, routes=routes)
            status = (await fetch(world, PROXY_CHECK_URL, {}, trusted=lambda _: True, redirects=False)).status
    except (Refusal, UnusableProxy) as failure:
        return _trial(chosen.route, "", failure.text, ok=False)
    ok = status == 204
    return _trial(chosen.route, "", _PROXY_WORKS if ok else _PROXY_ANSWERED.fill(status=status), ok=ok)


def _trial(provider: str, model: str, said: Text, *, ok: bool) -> shapes.Trial:
    return shapes.Trial(ok, provider, model, said, None if ok else said, latency_ms=0)
