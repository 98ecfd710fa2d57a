"""Saving entries in the user's accounts too."""

from sqlite3 import Connection

from actors.contracts.news import SavedChanged
from actors.library.sync.queueing import Task
from actors.library.sync.syncer import AUTOMATIC_WARNING
from actors.tree import Tree
from gateway.operations import sync_shapes as shapes
from gateway.operations.handlers.saved import key_in
from gateway.operations.shapes import Nothing
from storage import items
from storage.saved import SavedList
from storage.syncs import Sync


async def start(tree: Tree, request: shapes.SyncRequest) -> shapes.Batch:
    kind = SavedList(request.kind)
    keys = [await key_in(tree, kind, named.strip()) for named in request.item_keys]
    return await _batch(tree, await tree.library.syncer.start(kind, keys))


async def task(tree: Tree, request: shapes.TaskId) -> shapes.Batch:
    return await _batch(tree, await tree.library.syncer.task(request.task_id))


async def automatic(tree: Tree, _: Nothing) -> shapes.Automatic:
    return shapes.Automatic(tree.around.settings.value.saved_sync.auto_sync_enabled, AUTOMATIC_WARNING)


async def switch_automatic(tree: Tree, request: shapes.AutomaticSwitch) -> shapes.Automatic:
    await tree.settings.change(("saved_sync", "auto_sync_enabled"), request.enabled)
    tree.around.news.publish(SavedChanged())
    return await automatic(tree, Nothing())


async def _batch(tree: Tree, task: Task) -> shapes.Batch:
    return shapes.Batch(
        task.id, await tree.around.database.read(lambda db: [_synced(db, one) for one in task.syncs])
    )


def _synced(db: Connection, sync: Sync) -> shapes.Synced:
    item = items.get(db, sync.item_key)
    title = (item.title or item.identity.url) if item else ""
    return shapes.Synced(
        sync.item_key, sync.status.value, sync.action, sync.place, sync.error_code, sync.why, title
    )
