"""Asking the sources for more, now."""

import trio

from actors.discovery.rounds import Harvest
from actors.tree import Supply, Tree
from gateway.operations import shapes
from gateway.operations.handlers.sources import named_supply
from storage import subscriptions
from storage.wording import Cause, Refusal, Text
from supervision.mailbox import ActorGone

# A page asks again each time that it runs dry.
FRESH_ENOUGH_S = 60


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
    if request.unless_ready and tree.keeper.stock.value.available >= request.unless_ready and not moved:
        return shapes.Discovered(0, 0, tree.keeper.stock.value.available, [])
    await tree.maintainer.sweep()
    for supply in supplies:
        supply.producer.want_fresh(tree.around.world.now())
    for name, supply in tree.supplies.items():
        # A source that is left out of a one-off command lends its share, as an idle one would.
        if supply not in supplies and not tree.around.scheduled:
            tree.keeper.set_resting(name, resting=True)
    harvests = await _supply_all(supplies)
    # Whoever still has more may now borrow the shares of those that ran dry.
    harvests += await _supply_all(
        [s for s in supplies if s.link.source.name not in tree.keeper.resting.value]
    )
    await tree.maintainer.sweep()
    names = {supply.link.source.name for supply in supplies}
    added = await tree.around.database.read(subscriptions.load)
    problems = [*(h.problem for h in harvests), *(s.problem for s in added if s.source in names)]
    return shapes.Discovered(
        sum(harvest.found for harvest in harvests),
        sum(harvest.admitted for harvest in harvests),
        tree.keeper.stock.value.available,
        list(dict.fromkeys(filter(None, problems))),
    )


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
