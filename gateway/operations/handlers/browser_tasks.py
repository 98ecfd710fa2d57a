"""The extension claims a visit, and returns what it saw."""

from collections.abc import Collection

from attrs import asdict

from actors.contracts.browsing import Visit
from actors.tree import Tree
from gateway.operations import browser_shapes as shapes
from gateway.operations import wire
from gateway.operations.handlers.sources import named_supply


def note_browser(tree: Tree, sources: Collection[str] | None) -> None:
    """Sources that were waiting for a browser get to work."""
    away = [
        one for one in tree.supplies.values() if one.link.source.uses_browser and not one.link.has_browser
    ]
    tree.browser.attend(sources)
    for supply in away:
        if supply.link.has_browser:
            supply.producer.prompt()


async def next_task(tree: Tree, request: shapes.TaskRequest) -> shapes.NextTask:
    sources = None if request.source == "any" else [named_supply(tree, request.source).link.source.name]
    note_browser(tree, sources)
    if (lease := await tree.browser.claim(sources)) is None:
        return shapes.NextTask(None)
    leased = {"source": lease.source, "token": lease.token, "lease_seconds": lease.seconds}
    return shapes.NextTask(asdict(lease.task) | leased)


async def task_result(tree: Tree, request: shapes.TaskResult) -> shapes.Accepted:
    return shapes.Accepted(await tree.browser.deliver(request.token, wire.parse(request.visit, Visit)))
