"""Asking the sources for more, now."""

import trio

from actors.discovery.rounds import Harvest
from actors.pool.expression import FEWEST_AHEAD
from actors.tree import Supply, Tree
from gateway.operations import shapes
from gateway.operations.handlers.sources import named_supply
from storage import subscriptions
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone

# A page asks again each time that it runs dry.
FRESH_ENOUGH_S = 60
# With no daemon to carry on afterwards, a hurried command has a model judge and write for this many.
HURRIED_ITEMS = 4
HURRIED_S = 30.0
# How often the sources are asked to make up for what a model turned down.
TOP_UPS = 2


async def refresh(tree: Tree, _: shapes.Nothing) -> shapes.Refreshing:
    if not tree.around.shares:
        return shapes.Refreshing(accepted=False, state="idle", reason="no_sources")
    for name in tree.around.shares:
        tree.supplies[name].producer.want_fresh(tree.around.world.now() - FRESH_ENOUGH_S)
        tree.supplies[name].producer.prompt()
    return shapes.Refreshing(accepted=True, state="running", reason="")


async def discover(tree: Tree, request: shapes.DiscoverRequest) -> shapes.Discovered:
    supplies = _chosen(tree, request.source)
    await tree.profiler.current()
    moved = any(supply.producer.rounds.taste_moved for supply in supplies)
    if request.unless_ready and tree.keeper.stock.value.pooled >= request.unless_ready and not moved:
        return shapes.Discovered(0, 0, tree.keeper.stock.value.available, [])
    await tree.maintainer.sweep()
    was_available = tree.keeper.stock.value.available
    for supply in supplies:
        supply.producer.want_fresh(tree.around.world.now())
    for name, supply in tree.supplies.items():
        # A source that is left out of a one-off command lends its share, as an idle one would.
        if supply not in supplies and not tree.around.scheduled:
            tree.keeper.set_resting(name, resting=True)
    if not request.hurried:
        await tree.planner.catch_up()
    harvests = await _supply_all(supplies)
    # Whoever still has more may now borrow the shares of those that ran dry.
    harvests += await _supply_all(_not_resting(tree, supplies))
    await tree.maintainer.sweep()
    if tree.models.standing.value.configured:
        harvests += await _have_model_work(tree, supplies, hurried=request.hurried)
    names = {supply.link.source.name for supply in supplies}
    added = await tree.around.database.read(subscriptions.load)
    problems = [*(h.problem for h in harvests), *(s.problem for s in added if s.source in names)]
    available, pooled = tree.keeper.stock.value.available, sum(harvest.admitted for harvest in harvests)
    return shapes.Discovered(
        sum(harvest.found for harvest in harvests),
        max(0, available - was_available) if tree.keeper.stock.value.candidates_per_place > 1 else pooled,
        available,
        list(dict.fromkeys(filter(None, (*problems, *tree.model_problems)))),
    )


async def write_reasons(tree: Tree, _: shapes.Nothing) -> shapes.Done:
    await tree.evaluator.catch_up(FEWEST_AHEAD)
    await tree.writer.catch_up()
    return shapes.Done()


async def _have_model_work(tree: Tree, supplies: list[Supply], *, hurried: bool) -> list[Harvest]:
    harvests: list[Harvest] = []
    if not hurried:
        await tree.evaluator.catch_up()
        for _ in range(TOP_UPS):
            harvests += await _supply_all(_not_resting(tree, supplies))
            await tree.evaluator.catch_up()
        await tree.writer.catch_up()
    elif not tree.around.scheduled:
        with trio.move_on_after(HURRIED_S):
            await tree.evaluator.catch_up(HURRIED_ITEMS)
            await tree.writer.catch_up(HURRIED_ITEMS)
    # The evaluator may just have given up, which makes everything in the pool available.
    await tree.keeper.restock()
    return harvests


def _not_resting(tree: Tree, supplies: list[Supply]) -> list[Supply]:
    return [supply for supply in supplies if supply.link.source.name not in tree.keeper.resting.value]


def _chosen(tree: Tree, name: str) -> list[Supply]:
    on = [tree.supplies[source] for source in tree.around.shares]
    if name:
        supply = named_supply(tree, name)
        if supply not in on:
            off = Text(
                "{name} 还没打开。请先运行 openbiliclaw sources enable {name}。",
                "{name} is off. Run `openbiliclaw sources enable {name}` first.",
            )
            raise Refusal(off.fill(name=supply.link.source.name), Cause.CONFLICT)
        return [supply]
    if not on:
        raise Refusal(
            Text(
                "还没有打开任何来源。请先运行 openbiliclaw sources enable 或 sources add。",
                "No source is on. Run `openbiliclaw sources enable NAME` or `sources add URL_OR_FILE` first.",
            ),
            Cause.CONFLICT,
        )
    return on


async def _supply_all(supplies: list[Supply]) -> list[Harvest]:
    harvests = []

    async def supply_one(supply: Supply) -> None:
        try:
            harvests.append(await supply.producer.supply())
        except Refusal as refusal:
            harvests.append(Harvest(problem=refusal.text))
        except (ActorGone, trio.TooSlowError):
            harvests.append(Harvest(problem=supply.broken))

    async with trio.open_nursery() as nursery:
        for supply in supplies:
            nursery.start_soon(supply_one, supply)
    return harvests
