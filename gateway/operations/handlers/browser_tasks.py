"""The extension claims a visit, and returns what it saw."""

from attrs import asdict

from actors.contracts.browsing import Visit
from actors.tree import Tree
from gateway.operations import browser_shapes as shapes
from gateway.operations import wire
from gateway.operations.handlers.sources import named_supply


async def next_task(tree: Tree, request: shapes.TaskRequest) -> shapes.NextTask:
    sources = None if request.source == "any" else [named_supply(tree, request.source).link.source.name]
    was_away = not tree.browser.has_browser
    lease = await tree.browser.claim(sources)
    for supply in tree.supplies.values():
        if was_away and supply.link.source.uses_browser:
            supply.producer.prompt()
    if lease is None:
        return shapes.NextTask(None)
    leased = {"source": lease.source, "token": lease.token, "lease_seconds": lease.seconds}
    return shapes.NextTask(asdict(lease.task) | leased)


async def task_result(tree: Tree, request: shapes.TaskResult) -> shapes.Accepted:
    return shapes.Accepted(await tree.browser.deliver(request.token, wire.parse(request.visit, Visit)))
