"""Saving entries in the user's accounts too."""

from actors.contracts.news import SavedChanged
from actors.library.sync.queueing import Task
from actors.library.sync.syncer import AUTOMATIC_WARNING
from actors.tree import Tree
from gateway.operations import sync_shapes as shapes
from gateway.operations.handlers.saved import key_in
from gateway.operations.shapes import Nothing
from storage.saved import SavedList


async def start(tree: Tree, request: shapes.SyncRequest) -> shapes.Batch:
    kind = SavedList(request.kind)
    keys = [await key_in(tree, kind, named.strip()) for named in request.item_keys]
    return _batch(await tree.library.syncer.start(kind, keys))


async def task(tree: Tree, request: shapes.TaskId) -> shapes.Batch:
    return _batch(await tree.library.syncer.task(request.task_id))


async def automatic(tree: Tree, _: Nothing) -> shapes.Automatic:
    return shapes.Automatic(tree.around.settings.value.saved_sync.auto_sync_enabled, AUTOMATIC_WARNING)


async def switch_automatic(tree: Tree, request: shapes.AutomaticSwitch) -> shapes.Automatic:
    await tree.settings.change(("saved_sync", "auto_sync_enabled"), request.enabled)
    tree.around.news.publish(SavedChanged())
    return await automatic(tree, Nothing())


def _batch(task: Task) -> shapes.Batch:
    return shapes.Batch(
        task.id,
        [
            shapes.Synced(one.item_key, one.status.value, one.action, one.place, one.error_code, one.why)
            for one in task.syncs
        ],
    )
