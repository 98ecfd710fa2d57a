"""The link archive."""

from functools import partial

from actors.library.archive.showing import LABELS, as_html, note_on
from actors.tree import Tree
from gateway.operations import archive_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Done, RowId
from storage import archives
from storage.archives import Archive, Status


async def add(tree: Tree, request: shapes.AddRequest) -> shapes.Task:
    archive, is_new = await tree.library.archivist.add(request.link, typed_by_user=not request.public_only)
    ended = await _ended(tree, archive, wait=request.wait)
    return _view(ended, is_new=is_new and ended.id == archive.id)


async def listing(tree: Tree, request: shapes.ListRequest) -> shapes.Tasks:
    status = Status(request.status) if request.status else None
    counts, (total, page) = await tree.around.database.read(
        lambda db: (
            archives.counts(db),
            archives.page(db, status, request.query, request.limit, request.offset),
        )
    )
    return shapes.Tasks(
        total,
        {status.value: count for status, count in counts.items()},
        tree.around.settings.value.library.use_chromium,
        [_view(archive) for archive in page],
    )


async def one(tree: Tree, request: shapes.TaskRequest) -> shapes.Page:
    archive = await tree.library.archivist.get(request.id)
    markdown = await tree.library.archivist.shelves.markdown(archive)
    html = await tree.around.world.blocking(partial(as_html, markdown), abandon_on_cancel=True)
    return shapes.Page(_view(archive), markdown, html)


async def retry(tree: Tree, request: shapes.RetryRequest) -> shapes.Task:
    return _view(await _ended(tree, await tree.library.archivist.retry(request.id), wait=request.wait))


async def supply_text(tree: Tree, request: shapes.TextRequest) -> shapes.Task:
    archive = await tree.library.archivist.supply(request.id, request.text, request.title)
    return _view(await _ended(tree, archive, wait=False))


async def remove(tree: Tree, request: RowId) -> Done:
    await tree.library.archivist.remove(request.id)
    if not tree.around.scheduled:
        await tree.profiler.current()
    return Done()


async def _ended(tree: Tree, archive: Archive, *, wait: bool) -> Archive:
    """With no daemon there is no later, so the work and the learning are always waited for."""
    if wait or not tree.around.scheduled:
        archive = await tree.library.archivist.settled(archive.id)
    if not tree.around.scheduled:
        await tree.profiler.current()
    return archive


def _view(archive: Archive, *, is_new: bool = False) -> shapes.Task:
    task = archive.task
    return shapes.Task(
        id=archive.id,
        url=archive.url,
        status=archive.status.value,
        status_label=LABELS[archive.status],
        note=note_on(archive),
        title=archive.title,
        topic=archive.topic,
        summary=archive.summary,
        source=task.source,
        page_kind=task.page_kind,
        author=task.author,
        date=task.date,
        added_at=timestamp(archive.added_s),
        retry_at=timestamp(task.due_s if archive.status is Status.PENDING and task.due_s else None),
        folder=task.folder if task.files else "",
        files=list(task.files),
        wants_chromium=task.wants_chromium,
        is_new=is_new,
    )
