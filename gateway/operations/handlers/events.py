"""Behaviour events from clients. Each is read on its own, so a bad one is rejected alone."""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from attrs import evolve

from actors.contracts.platforms import Platforms
from actors.tree import Tree
from gateway.operations import shapes, wire
from gateway.operations.handlers.cards import named_identity
from storage.records import Event, EventKind, Item, Verdict, clean_text

MAX_DETAILS_LENGTH = 32_000
MAX_COMMENT_LENGTH = 200
_STRICT_JSON = json.JSONEncoder(allow_nan=False, ensure_ascii=False)
_KINDS = {kind.value: kind for kind in EventKind if kind not in (EventKind.INTEREST, EventKind.EDIT)} | {
    "dislike": EventKind.FEEDBACK
}
_TEXT_FIELDS = {
    EventKind.SEARCH: ("query", "keyword", "search_query"),
    EventKind.FOLLOW: ("author", "up_name"),
    EventKind.FEEDBACK: ("feedback_note",),
    EventKind.DIALOGUE: ("message", "text"),
    EventKind.COMMENT: ("comment_text",),
}


class _Rejected(Exception):
    pass


async def record(tree: Tree, request: shapes.EventBatch) -> shapes.EventReceipts:
    readable: dict[int, Event] = {}
    rejected = []
    # A batch has many events about each page.
    item_named = cache(partial(_item, tree.around.platforms))
    for index, sent in enumerate(request.events):
        try:
            if not tree.is_set_up:
                raise _Rejected("not_initialized")
            readable[index] = _event(wire.read(sent, shapes.WireEvent), item_named)
        except (_Rejected, wire.BadFields) as fault:
            named = sent.get("type") if isinstance(sent, dict) else None
            rejected.append(
                shapes.Rejection(index, named[:100] if isinstance(named, str) else "", str(fault))
            )
    stored = await tree.journal.record(list(readable.values()), urgent=True)
    receipts = []
    for (index, event), receipt in zip(readable.items(), stored, strict=True):
        kind = event.kind.value
        if receipt.unstored:
            rejected.append(shapes.Rejection(index, kind, receipt.unstored.value))
        else:
            receipts.append(
                shapes.EventReceipt(index, receipt.position, kind, receipt.is_new, receipt.duplicate)
            )
    duplicates = sum(receipt.duplicate for receipt in receipts)
    return shapes.EventReceipts(len(receipts) - duplicates, duplicates, rejected, receipts)


def watch_details(sent: shapes.WireEvent | shapes.ClickRequest) -> dict[str, float]:
    seconds = {"watch_seconds": sent.watch_seconds, "video_duration_seconds": sent.video_duration_seconds}
    return {name: value for name, value in seconds.items() if value is not None}


def _item(platforms: Platforms, url: str, handle: str, platform: str, title: str, author: str) -> Item | None:
    identity = named_identity(platforms, url, handle, platform)
    return Item(identity, platforms.bare_title(identity, title), author=author) if identity else None


def _event(sent: shapes.WireEvent, item_named: Callable[[str, str, str, str, str], Item | None]) -> Event:
    if (kind := _KINDS.get(sent.type)) is None:
        raise _Rejected("unknown_type")
    if "comment_text" in sent.metadata:
        comment = clean_text(_first(sent.metadata, "comment_text"), MAX_COMMENT_LENGTH)
        sent = evolve(sent, metadata=sent.metadata | {"comment_text": comment})
    metadata, item = sent.metadata, None
    if kind is not EventKind.SEARCH:
        handle, author = _first(metadata, "content_id", "bvid"), _first(metadata, "author", "up_name")
        item = item_named(sent.url, handle, sent.source_platform, sent.title, author)
    unfollowed = metadata.get("retracted_action") == EventKind.FOLLOW
    text = _first(metadata, *_TEXT_FIELDS.get(EventKind.FOLLOW if unfollowed else kind, ()))
    verdict = _verdict(sent) if kind is EventKind.FEEDBACK else None
    return Event(
        f"client:{sent.event_id}", kind, "client", sent.timestamp / 1000, item, text, verdict, _details(sent)
    )


def _verdict(sent: shapes.WireEvent) -> Verdict:
    try:
        return Verdict("dislike" if sent.type == "dislike" else _first(sent.metadata, "feedback_type"))
    except ValueError:
        raise _Rejected("unknown_feedback_type") from None


def _details(sent: shapes.WireEvent) -> dict[str, Any]:
    details = {**sent.metadata, **({"context": sent.context} if sent.context else {}), **watch_details(sent)}
    try:
        length = len(_STRICT_JSON.encode(details))
    except ValueError:
        raise _Rejected("invalid_metadata") from None
    if length > MAX_DETAILS_LENGTH:
        raise _Rejected("metadata_too_large")
    return details


def _first(metadata: dict[str, Any], *names: str) -> str:
    for name in names:
        if (value := metadata.get(name)) and isinstance(value, str | int):
            return str(value)
    return ""
