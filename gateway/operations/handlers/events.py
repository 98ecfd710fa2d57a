"""Behaviour events from clients. Each is read on its own, so a bad one is rejected alone."""

import json
from typing import Any

from actors.contracts.platforms import Platforms
from actors.tree import Tree
from gateway.operations import shapes, wire
from gateway.operations.handlers.cards import named_identity
from storage.records import Event, EventKind, Item, Verdict

MAX_DETAILS_LENGTH = 32_000
_KINDS = {kind.value: kind for kind in EventKind if kind is not EventKind.INTEREST} | {
    "dislike": EventKind.FEEDBACK
}
_TEXT_FIELDS = {
    EventKind.SEARCH: ("query", "keyword", "search_query"),
    EventKind.FOLLOW: ("author", "up_name"),
    EventKind.FEEDBACK: ("feedback_note",),
    EventKind.COMMENT: ("comment_text",),
}


class _Rejected(Exception):
    pass


async def record(tree: Tree, request: shapes.EventBatch) -> shapes.EventReceipts:
    readable: dict[int, Event] = {}
    rejected = []
    for index, sent in enumerate(request.events):
        try:
            readable[index] = _event(wire.read(sent, shapes.WireEvent), tree.around.platforms)
        except (_Rejected, wire.BadFields) as fault:
            named = sent.get("type") if isinstance(sent, dict) else None
            rejected.append(
                shapes.Rejection(index, named[:100] if isinstance(named, str) else "", str(fault))
            )
    stored = await tree.journal.record(list(readable.values()), urgent=True)
    receipts = [
        shapes.EventReceipt(
            index, receipt.position, event.kind.value, not receipt.duplicate, receipt.duplicate
        )
        for (index, event), receipt in zip(readable.items(), stored, strict=True)
    ]
    duplicates = sum(receipt.duplicate for receipt in receipts)
    return shapes.EventReceipts(len(receipts) - duplicates, duplicates, rejected, receipts)


def watch_details(sent: shapes.WireEvent | shapes.ClickRequest) -> dict[str, float]:
    seconds = {"watch_seconds": sent.watch_seconds, "video_duration_seconds": sent.video_duration_seconds}
    return {name: value for name, value in seconds.items() if value is not None}


def _event(sent: shapes.WireEvent, platforms: Platforms) -> Event:
    if (kind := _KINDS.get(sent.type)) is None:
        raise _Rejected("unknown_type")
    metadata, item = sent.metadata, None
    handle = _first(metadata, "content_id", "bvid")
    identity = named_identity(platforms, sent.url, handle, sent.source_platform)
    if identity and kind is not EventKind.SEARCH:
        item = Item(
            identity, platforms.bare_title(identity, sent.title), author=_first(metadata, "author", "up_name")
        )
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
        length = len(json.dumps(details, allow_nan=False, ensure_ascii=False))
    except (ValueError, RecursionError):
        raise _Rejected("invalid_metadata") from None
    if length > MAX_DETAILS_LENGTH:
        raise _Rejected("metadata_too_large")
    return details


def _first(metadata: dict[str, Any], *names: str) -> str:
    return next(
        (str(value) for name in names if isinstance(value := metadata.get(name), str | int) and value), ""
    )
