"""The favourites and watch-later lists."""

from collections.abc import Callable
from sqlite3 import Connection

from attrs import evolve

from actors.contracts.news import SavedChanged
from actors.contracts.platforms import Platforms, web_url
from actors.tree import Tree
from gateway.operations import saved_shapes as shapes
from gateway.operations.handlers.cards import named_identity, timestamp
from gateway.operations.shapes import Nothing
from storage import events, items, saved
from storage.records import Identity, Item, clean_text
from storage.saved import Saved, SavedList
from storage.wording import Refusal, Text

# With any other origin, saving a card would count as news that replaces the page of cards.
_ORIGIN = "feed"


async def save(tree: Tree, request: shapes.SaveRequest) -> shapes.State:
    platforms, world = tree.around.platforms, tree.around.world
    # A catalogue's item may have an id that its address does not lead to.
    key = f"{request.source_platform}:{request.content_id}"
    stored = await tree.around.database.read(lambda db: items.get(db, key))
    identity = stored.identity if stored else _identity(platforms, request)
    title = platforms.bare_title(identity, request.title)
    item = Item(identity, title, author=request.author_name, cover_url=web_url(request.cover_url))
    kind, now_s, event_id = SavedList(request.kind), world.now(), f"saved:{world.new_id()}"
    changed = await _change(
        tree, lambda db: saved.add(db, kind, item, now_s, event_id, origin=_ORIGIN, note=request.note)
    )
    return _state(item.key, is_saved=True, changed=changed)


async def remove(tree: Tree, request: shapes.EntryName) -> shapes.State:
    world, key = tree.around.world, await _key(tree, request)
    kind, now_s, event_id = SavedList(request.kind), world.now(), f"saved:{world.new_id()}"
    changed = await _change(tree, lambda db: saved.remove(db, kind, key, now_s, event_id, origin=_ORIGIN))
    return _state(key, is_saved=False, changed=changed)


async def status(tree: Tree, request: shapes.EntryName) -> shapes.State:
    key = await _key(tree, request)
    holding = await tree.around.database.read(lambda db: saved.lists_holding(db, key))
    return _state(key, is_saved=SavedList(request.kind) in holding)


async def listing(tree: Tree, request: shapes.ListRequest) -> shapes.Entries:
    kind = SavedList(request.kind)
    total, page = await tree.around.database.read(
        lambda db: (saved.count(db, kind), saved.page(db, kind, request.limit, request.offset))
    )
    return shapes.Entries(total, [_entry(one, kind, tree.around.platforms) for one in page])


async def keys(tree: Tree, _: Nothing) -> shapes.Keys:
    return await tree.around.database.read(
        lambda db: shapes.Keys(saved.keys(db, SavedList.FAVORITE), saved.keys(db, SavedList.WATCH_LATER))
    )


async def _change(tree: Tree, change: Callable[[Connection], bool]) -> bool:
    changed, position = await tree.around.database.write(
        lambda db: (change(db), events.last_position(db)), urgent=True
    )
    if changed:
        tree.journal.advance(position)
        tree.learner.hurry()
        tree.around.news.publish(SavedChanged())
    return changed


def _identity(platforms: Platforms, request: shapes.SaveRequest) -> Identity:
    identity = named_identity(platforms, request.content_url, request.content_id, request.source_platform)
    if identity is None:
        raise Refusal(
            Text(
                "无法确定要保存什么：需要以 http 或 https 开头的网址，或者平台和 content_id。",
                "That names nothing to save. Give an http or https address, or a platform and a content_id.",
            )
        )
    return evolve(identity, content_type=clean_text(request.content_type, 40) or identity.content_type)


async def _key(tree: Tree, request: shapes.EntryName) -> str:
    if (linked := tree.around.platforms.identify(request.item_key)) is None:
        return request.item_key
    kind = SavedList(request.kind)
    return await tree.around.database.read(lambda db: saved.key_at(db, kind, request.item_key)) or linked.key


def _state(key: str, *, is_saved: bool, changed: bool = False) -> shapes.State:
    return shapes.State(is_saved, key, changed, sync_status="pending" if is_saved else None)


def _entry(entry: Saved, kind: SavedList, platforms: Platforms) -> shapes.Entry:
    item, identity = entry.item, entry.item.identity
    return shapes.Entry(
        item_key=item.key,
        source_platform=identity.platform,
        platform_label=platforms.label(identity.platform),
        content_id=identity.content_id,
        content_url=identity.url,
        content_type=identity.content_type,
        title=item.title,
        author_name=item.author,
        cover_url=item.cover_url,
        note=entry.note,
        added_at=timestamp(entry.added_s),
        requested_action=kind.value,
    )
