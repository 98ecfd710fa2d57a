"""The checks of `doctor` that need the running actors."""

import trio

from actors.contracts.source import Ranks, Searches, Subscribes
from actors.llm.calls import Fault, ModelFailure
from actors.tree import Supply, Tree
from gateway.operations import shapes
from gateway.operations.handlers.status import actors
from storage import subscriptions
from storage.wording import Refusal, Text
from supervision.supervisor import State


async def check(tree: Tree, request: shapes.CheckRequest) -> shapes.Checks:
    checks = [await _database(tree), await _actors(tree), _source_names(tree)]
    embedding = tree.embedder.state.value
    checks.append(shapes.Check("embedding", not embedding.failing, embedding.detail))
    checks += await _models(tree)
    for name in tree.around.shares:
        checks.append(await _source(tree, tree.supplies[name], live=request.live))
    return shapes.Checks(checks)


async def _database(tree: Tree) -> shapes.Check:
    verdict = await tree.around.database.read(lambda db: db.execute("PRAGMA quick_check(1)").fetchone()[0])
    detail = (
        Text("完好。", "Intact.") if verdict == "ok" else Text(f"已损坏：{verdict}", f"Damaged: {verdict}")
    )
    return shapes.Check("database", verdict == "ok", detail)


async def _actors(tree: Tree) -> shapes.Check:
    listed = (await actors(tree, shapes.Nothing())).items
    down = ", ".join(f"{a.name} ({a.last_error or a.state})" for a in listed if a.state != State.RUNNING)
    detail = (
        Text(f"未在运行：{down}", f"Not running: {down}") if down else Text("全部在运行。", "All running.")
    )
    return shapes.Check("actors", not down, detail)


def _source_names(tree: Tree) -> shapes.Check:
    if unknown := ", ".join(sorted(tree.around.settings.value.sources.keys() - tree.supplies.keys())):
        detail = Text(
            f"config.toml 里有不存在的来源：{unknown}。", f"config.toml names unknown sources: {unknown}."
        )
        return shapes.Check("sources", False, detail)
    on = ", ".join(tree.around.shares)
    detail = Text(f"已打开：{on}。", f"On: {on}.") if on else Text("还没有打开任何来源。", "None is on yet.")
    return shapes.Check("sources", True, detail)


async def _models(tree: Tree) -> list[shapes.Check]:
    instances = tree.around.settings.value.llm.instances
    tried: dict[str, shapes.Check] = {}

    async def try_out(name: str) -> None:
        try:
            ok, detail = True, await tree.models.try_out(instances[name], tree.models.key_for(name))
        except ModelFailure as failure:
            ok, detail = failure.fault is Fault.BUDGET, failure.text
        tried[name] = shapes.Check(f"llm.{name}", ok, detail)

    async with trio.open_nursery() as nursery:
        for name in instances:
            nursery.start_soon(try_out, name)
    checks = [tried[name] for name in instances]
    return [*checks, _standing(tree)] if all(check.ok for check in checks) else checks


def _standing(tree: Tree) -> shapes.Check:
    """A model may pass its test and still fail at the real work."""
    fine = (
        Text("正在使用。", "In use.")
        if tree.models.standing.value.configured
        else Text("没有使用模型，以本地模式运行。", "None is in use, so OpenBiliClaw is in local mode.")
    )
    return shapes.Check("models", not tree.model_faults, next(iter(tree.model_problems), fine))


async def _source(tree: Tree, supply: Supply, *, live: bool) -> shapes.Check:
    name = supply.link.source.name
    try:
        if live:
            await _try_once(supply)
    except Refusal as refusal:
        return shapes.Check(name, False, refusal.text)
    added = await tree.around.database.read(lambda db: subscriptions.load(db, name))
    problem = supply.problem or next(filter(None, (subscription.problem for subscription in added)), None)
    fine = (
        Text("刚刚试过，正常。", "Answered just now.")
        if live
        else Text("没有已知问题。", "No known problem.")
    )
    return shapes.Check(name, problem is None, problem or fine)


async def _try_once(supply: Supply) -> None:
    link, source = supply.link, supply.link.source
    if source.offers(Searches):
        await link.use(Searches, lambda client: client.search(source.label.zh, 1))
    if source.offers(Ranks):
        await link.use(Ranks, lambda client: client.ranking(source.ranking_sections[0]))
    if source.offers(Subscribes):
        await link.use(Subscribes, lambda client: client.browse(link.world.now()))
