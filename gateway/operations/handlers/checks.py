"""The checks of `doctor` that need the running actors."""

import trio

from actors.llm.calls import Fault, ModelFailure
from actors.sources.trials import try_operations
from actors.tree import Supply, Tree
from gateway.operations import shapes
from gateway.operations.handlers import channels
from gateway.operations.handlers.lessons import sharing
from gateway.operations.handlers.status import actors
from storage import subscriptions
from storage.wording import Refusal, Text
from supervision.supervisor import State


async def check(tree: Tree, request: shapes.CheckRequest) -> shapes.Checks:
    checks = [await _database(tree), await _actors(tree), _source_names(tree)]
    embedding = tree.embedder.state.value
    checks.append(shapes.Check("embedding", not embedding.failing, embedding.detail))
    checks += await _models(tree)
    checks += await _sources(tree, live=request.live)
    if (shared := await sharing(tree, shapes.Nothing())).state != "off":
        checks.append(shapes.Check("openviking", shared.state == "connected", shared.message))
    for app in (await channels.show(tree, shapes.Nothing())).items:
        if app.enabled:
            checks.append(shapes.Check(app.name, app.state in ("connected", "no_daemon"), app.sentence))
    return shapes.Checks(checks)


async def _database(tree: Tree) -> shapes.Check:
    try:
        await tree.around.database.check()
    except Refusal as refusal:
        return shapes.Check("database", False, refusal.text)
    return shapes.Check("database", True, Text("完好。", "Intact."))


async def _actors(tree: Tree) -> shapes.Check:
    listed = (await actors(tree, shapes.Nothing())).items
    down = ", ".join(f"{a.name} ({a.last_error or a.state})" for a in listed if a.state != State.RUNNING)
    detail = (
        Text(f"未在运行：{down}", f"Not running: {down}") if down else Text("全部在运行。", "All running.")
    )
    return shapes.Check("actors", not down, detail)


def _source_names(tree: Tree) -> shapes.Check:
    known = {*tree.supplies, *tree.skills.roster.choices.past_sources}
    if unknown := ", ".join(sorted(tree.around.settings.value.sources.keys() - known)):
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


async def _sources(tree: Tree, *, live: bool) -> list[shapes.Check]:
    checks: dict[str, list[shapes.Check]] = {name: [] for name in tree.around.shares}

    async def check_one(name: str) -> None:
        tried = await _operations(tree, tree.supplies[name]) if live else []
        checks[name] = [await _health(tree, tree.supplies[name]), *tried]

    async with trio.open_nursery() as nursery:
        for name in checks:
            nursery.start_soon(check_one, name)
    return [check for of_source in checks.values() for check in of_source]


async def _health(tree: Tree, supply: Supply) -> shapes.Check:
    name = supply.link.source.name
    health = supply.health(await tree.around.database.read(lambda db: subscriptions.load(db, name)))
    requests = supply.link.standing.value.requests_today(tree.around.world.now())
    return shapes.Check(
        name, health.is_fine, health.sentence, facts=f"{health.state}, {requests} requests today"
    )


async def _operations(tree: Tree, supply: Supply) -> list[shapes.Check]:
    with tree.around.work.track() as report:
        trials = await try_operations(supply.link, report)
    return [
        shapes.Check(
            f"{supply.link.source.name}.{trial.operation}",
            ok=trial.outcome != "failed",
            detail=trial.detail,
            skipped=trial.outcome == "skipped",
            facts=trial.facts,
        )
        for trial in trials
    ]
