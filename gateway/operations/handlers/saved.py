"""The favourites and watch-later lists."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import Any

from attrs import evolve

from actors.contracts.news import SavedChanged
from actors.contracts.platforms import Platforms, web_url
from actors.library.archive.tasks import asked_in
from actors.library.sync import standing
from actors.library.sync.queueing import STAYS_LOCAL, can_sync
from actors.sources.look_up import look_up, unshortened
from actors.tree import Tree
from gateway.operations import saved_shapes as shapes
from gateway.operations.handlers.cards import named_identity, timestamp
from gateway.operations.handlers.sources import known_platform
from gateway.operations.shapes import Nothing
from storage import events, items, saved
from storage.records import Identity, Item, clean_text
from storage.saved import Saved, SavedList
from storage.syncs import Sync
from storage.wording import Refusal, Text

# With any other origin, saving a card would count as news that replaces the page of cards.
_ORIGIN = "feed"
_UNSENT = Text("还没有同步。", "Not synced.")


async def save(tree: Tree, request: shapes.SaveRequest) -> shapes.State:
    item, world = await _item(tree, request), tree.around.world
    kind, now_s, event_id = SavedList(request.kind), world.now(), f"saved:{world.new_id()}"

    def add(db: Connection) -> bool:
        with tree.library.syncer.queueing.saving(db, local_only=request.local_only):
            return saved.add(db, kind, item, now_s, event_id, origin=_ORIGIN, note=request.note)

    changed = await _change(tree, add)
    return evolve(await tree.around.database.read(partial(_state, kind, item.key)), changed=changed)


async def remove(tree: Tree, request: shapes.EntryName) -> shapes.State:
    kind, world = SavedList(request.kind), tree.around.world
    key, now_s, event_id = await key_in(tree, kind, request.item_key), world.now(), f"saved:{world.new_id()}"
    changed = await _change(tree, lambda db: saved.remove(db, kind, key, now_s, event_id, origin=_ORIGIN))
    return shapes.State(False, key, changed, sync_status=None)


async def status(tree: Tree, request: shapes.EntryName) -> shapes.State:
    kind = SavedList(request.kind)
    return await tree.around.database.read(partial(_state, kind, await key_in(tree, kind, request.item_key)))


async def listing(tree: Tree, request: shapes.ListRequest) -> shapes.Entries:
    kind = SavedList(request.kind)

    def read(db: Connection) -> shapes.Entries:
        page = saved.page(db, kind, request.limit, request.offset)
        latest = standing.of_entries(db, [one.position for one in page])
        entries = [_entry(one, latest.get(one.position), tree.around.platforms) for one in page]
        return shapes.Entries(saved.count(db, kind), entries)

    return await tree.around.database.read(read)


async def keys(tree: Tree, _: Nothing) -> shapes.Keys:
    return await tree.around.database.read(
        lambda db: shapes.Keys(saved.keys(db, SavedList.FAVORITE), saved.keys(db, SavedList.WATCH_LATER))
    )


async def key_in(tree: Tree, kind: SavedList, named: str) -> str:
    """From an item's key, address or id, or share text. No short link is followed."""
    platforms = tree.around.platforms

    def find(db: Connection) -> str:
        linked = platforms.identify(named)
        key = (saved.key_at(db, kind, named) or linked.key) if linked else named
        if not saved.get(db, kind, key):
            with suppress(Refusal):
                if saved.get(db, kind, meant := _meant_by(platforms, named)[0].key):
                    return meant
        return key

    return await tree.around.database.read(find)


def _meant_by(platforms: Platforms, typed: str) -> tuple[Identity, str]:
    """With the title that share text gives it."""
    if (identity := platforms.from_id(typed)) and identity.url:
        return identity, ""
    asked = asked_in(platforms, typed, public_only=True)
    return asked.identity, asked.title


async def _item(tree: Tree, request: shapes.SaveRequest) -> Item:
    platforms, shared_title = tree.around.platforms, ""
    if request.typed:
        meant, shared_title = _meant_by(platforms, request.typed)
        request = evolve(request, content_url=meant.url)
        # A short link names no video, so it could never be synced.
        with suppress(Refusal):
            request = evolve(request, content_url=await unshortened(tree.around, meant.url))
    # A catalogue's item may have an id that its address does not lead to.
    key = f"{request.source_platform}:{request.content_id}"
    stored = await tree.around.database.read(lambda db: items.get(db, key))
    if request.known_platform_only and not stored:
        known_platform(tree, request.source_platform)
    identity = stored.identity if stored else _identity(platforms, request)
    title = platforms.bare_title(identity, request.title)
    if request.find_title and not title:
        links = {name: supply.link for name, supply in tree.supplies.items()}
        # A private address is not fetched, but may still be saved.
        with suppress(Refusal):
            if (found := await look_up(tree.around, links, identity.url, shared_title)).title:
                return found
    return Item(
        identity, title or shared_title, author=request.author_name, cover_url=web_url(request.cover_url)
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


def _state(kind: SavedList, key: str, db: Connection) -> shapes.State:
    if (entry := saved.get(db, kind, key)) is None:
        return shapes.State(False, key, sync_status=None)
    sync = standing.of_entries(db, [entry.position]).get(entry.position)
    return shapes.State(True, key, **_sync_fields(sync))


def _sync_fields(sync: Sync | None) -> dict[str, Any]:
    if sync is None:
        return {}
    return {
        "sync_status": sync.status.value,
        "sync_task_id": sync.task_id,
        "resolved_action": sync.action,
        "resolved_target": sync.place,
        "error_code": sync.error_code,
        "error_message": sync.why,
    }


def _entry(entry: Saved, sync: Sync | None, platforms: Platforms) -> shapes.Entry:
    item, identity = entry.item, entry.item.identity
    is_eligible = can_sync(platforms, entry, sync)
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
        requested_action=entry.kind.value,
        last_attempt_at=timestamp(sync.tried_s if sync else None) or None,
        synced_at=timestamp(sync.synced_s if sync else None) or None,
        can_sync=is_eligible,
        sync_sentence=standing.sentence(sync, entry.kind)
        if sync
        else _UNSENT
        if is_eligible
        else STAYS_LOCAL,
        **_sync_fields(sync),
    )
