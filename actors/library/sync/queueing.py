"""Which entries a task takes in. Each method is part of one transaction's work."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Connection

from attrs import evolve, frozen

from actors.contracts.platforms import Platforms
from actors.contracts.surroundings import Surroundings
from actors.library.sync import standing
from actors.sources.native_save import destination
from storage import events, notes, saved, syncs
from storage.saved import Saved, SavedList
from storage.syncs import Status, Sync
from storage.wording import Refusal, Text

UNSUPPORTED_KIND = "unsupported_content_type"
STAYS_LOCAL = Text(
    "这类内容无法存到它的平台上，只保存在这台电脑上。",
    "This kind of item cannot be saved on its platform, so it stays on this computer.",
)

_NOT_SAVED = Text(
    "这个列表里没有 {key}，所以什么也没有同步。", "{key} is not in that list, so nothing was synced."
)


@frozen
class Task:
    id: str
    syncs: Sequence[Sync]


@frozen
class _Note:
    # While automatic sync is on, the journal position up to which saves have been dealt with.
    followed_to: int | None = None


def target_of(platforms: Platforms, entry: Saved) -> tuple[SavedList, Text] | None:
    identity = entry.item.identity
    source = platforms.sources.get(identity.platform)
    to = destination(source, identity, entry.kind) if source else None
    return (to, source.saves_to[to]) if source and to else None


def can_sync(platforms: Platforms, entry: Saved, last: Sync | None) -> bool:
    is_free = last is None or not (last.is_open or standing.is_settled(last))
    return is_free and target_of(platforms, entry) is not None


class Queueing:
    def __init__(self, around: Surroundings) -> None:
        self._around = around

    def asked(self, db: Connection, kind: SavedList, item_keys: Sequence[str]) -> Task:
        """With no keys: whatever can be synced, is under way, or has yet to be told that it stays local."""
        if item_keys:
            return self._begin(db, [_entry(db, kind, key) for key in dict.fromkeys(item_keys)])
        entries = saved.oldest_first(db, kind)
        latest = standing.of_entries(db, [entry.position for entry in entries])

        def is_wanted(entry: Saved) -> bool:
            last = latest.get(entry.position)
            return last is None or last.is_open or can_sync(self._around.platforms, entry, last)

        return self._begin(db, list(filter(is_wanted, entries)))

    def is_behind(self, db: Connection) -> bool:
        followed_to = notes.load(db, syncs.NOTE, _Note).followed_to
        if followed_to is None:
            return self._is_automatic
        return not self._is_automatic or bool(saved.since(db, followed_to))

    def catch_up(self, db: Connection) -> None:
        """Takes in what was saved, by any way in, since automatic sync was turned on."""
        if not self.is_behind(db):
            return
        followed_to = notes.load(db, syncs.NOTE, _Note).followed_to
        if followed_to is not None and self._is_automatic:
            entries = saved.since(db, followed_to)
            tried = standing.of_entries(db, [entry.position for entry in entries])
            if fresh := [entry for entry in entries if entry.position not in tried]:
                self._begin(db, fresh)
        self._pass_over(db)

    @contextmanager
    def saving(self, db: Connection, *, local_only: bool) -> Iterator[None]:
        """Around a save, so that its automatic sync is committed with it, or else ruled out for good."""
        self.catch_up(db)
        yield
        if not local_only:
            self.catch_up(db)
        elif self.is_behind(db):
            self._pass_over(db)

    @property
    def _is_automatic(self) -> bool:
        return self._around.settings.value.saved_sync.auto_sync_enabled

    def _pass_over(self, db: Connection) -> None:
        notes.save(db, syncs.NOTE, _Note(events.last_position(db) if self._is_automatic else None))

    def _begin(self, db: Connection, entries: Sequence[Saved]) -> Task:
        """An entry that is under way or settled joins with the sync that it has, so asking twice sends once."""
        task_id = str(uuid.UUID(self._around.world.new_id(), version=4))
        latest = standing.of_entries(db, [entry.position for entry in entries])
        members = []
        for entry in entries:
            last = latest.get(entry.position)
            if last is None or not (last.is_open or standing.is_settled(last)):
                last = syncs.add(db, self._planned(task_id, entry))
            members.append(last)
        syncs.add_task(db, task_id, [sync.id for sync in members])
        return Task(task_id, members)

    def _planned(self, task_id: str, entry: Saved) -> Sync:
        sync = Sync(task_id, entry.item.key, entry.item.identity.platform, position=entry.position)
        if target := target_of(self._around.platforms, entry):
            return evolve(sync, action=target[0].value, place=target[1])
        return evolve(sync, status=Status.UNSUPPORTED, error_code=UNSUPPORTED_KIND, why=STAYS_LOCAL)


def _entry(db: Connection, kind: SavedList, key: str) -> Saved:
    if (entry := saved.get(db, kind, key)) is None:
        raise Refusal(_NOT_SAVED.fill(key=f"“{key[:200]}”"))
    return entry
