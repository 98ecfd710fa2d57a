"""Turns as clients know them."""

from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from actors.dialogue import outgoing, topics
from actors.dialogue.stage import Draft
from actors.soul import confusions
from actors.tree import Tree
from gateway.operations import chat_shapes as shapes
from gateway.operations.handlers.cards import rec, timestamp
from storage import events, recommendations
from storage.claims import Claim
from storage.records import Recommendation
from storage.turns import NO_WORDS, Card, Deed, Enclosed, Outcome, Scope, Status, Turn
from storage.wording import Text

EVIDENCE_SHOWN = 4
CARD_ACTIONS = ["confirm", "reject", "discuss", "defer"]

_DEEDS = {
    Outcome.DONE: Text("✓ {what}", "✓ {what}"),
    Outcome.OFFERED: Text("要这样做吗？{what}（回答“好”或“不”）", "Shall I? {what} (say “yes” or “no”)"),
    Outcome.UNDONE: Text("已撤销：{what}", "Undone: {what}"),
}
_ENCLOSED = {
    Enclosed.QUOTE: Text("引用", "Quoted"),
    Enclosed.FORWARD: Text("转发", "Forwarded"),
    Enclosed.VOICE: Text("语音转写", "Transcribed"),
    Enclosed.IMAGE: Text("模型对图片的描述", "A model's description of a picture"),
    Enclosed.FACE: Text("表情", "Emoji"),
    Enclosed.FILE: Text("文件", "File"),
}
_HOW_TO_UNDO = Text("发送“撤销”可以撤回。", "Say “undo” to take that back.")


@frozen
class _Details:
    cards: list[Recommendation]
    evidence: list[str]
    deeds: list[Deed]


async def views(tree: Tree, some: Sequence[Turn], version: int) -> list[shapes.Turn]:
    """`version` is from before the turns were read, so that whoever follows one misses nothing."""
    details = await tree.around.database.read(lambda db: [_details(db, turn) for turn in some])
    standing = topics.by_ref(tree.profiler.profile.value.claims)
    current = [as_it_stands(turn, standing) for turn in some]
    if current != list(some):
        tree.dialogue.settler.reconcile_soon()
    return [_view(tree, *pair, standing, version) for pair in zip(current, details, strict=True)]


def as_it_stands(turn: Turn, standing: Mapping[str, Claim]) -> Turn:
    if turn.card is None:
        return turn
    state = topics.state_now(turn.card, turn.scope, standing.get(turn.card.ref))
    return evolve(turn, card=evolve(turn.card, state=state))


def evidence_labels(db: Connection, cited: Sequence[int]) -> list[str]:
    cited_events = (entry.event for entry in events.at(db, cited[:EVIDENCE_SHOWN]))
    return [label for event in cited_events if (label := event.item.title if event.item else event.text)]


def _details(db: Connection, turn: Turn) -> _Details:
    cards = [card for number in turn.picks if (card := recommendations.get(db, number))]
    deeds = [outgoing.as_it_stands(db, deed) for deed in turn.deeds]
    return _Details(cards, evidence_labels(db, turn.cited) if turn.card else [], deeds)


def _view(
    tree: Tree, turn: Turn, details: _Details, standing: Mapping[str, Claim], version: int
) -> shapes.Turn:
    if turn.card:
        title, payload = turn.card.title, _card(turn, turn.card, standing.get(turn.card.ref), details)
    else:
        title, payload = Text.verbatim(turn.subject_title), _message(tree, turn, details)
    return shapes.Turn(
        turn_id=turn.turn_id,
        number=turn.number,
        session=turn.session,
        scope=turn.scope.value,
        subject_id=turn.subject_id,
        subject_title=title,
        reply_to_turn_id=turn.reply_to,
        message=turn.message,
        reply=_in_full(turn, details) if turn.status is Status.COMPLETED else NO_WORDS,
        status=turn.status.value,
        error=turn.error,
        payload=payload,
        created_at=timestamp(turn.created_s),
        updated_at=timestamp(turn.updated_s),
        version=version,
    )


def _in_full(turn: Turn, details: _Details) -> Text:
    """For a client that shows only text: the cards and the changes are spelled out too."""
    listed = [
        Text.verbatim(f"{n}. {card.item.title} {card.item.identity.url}")
        for n, card in enumerate(details.cards, 1)
    ]
    return Text.lines([turn.reply, *listed, _changes(turn, details)])


def _changes(turn: Turn, details: _Details) -> Text:
    changes = [_told(deed, details.deeds) for deed in details.deeds]
    can_undo = any(deed.outcome is Outcome.DONE and deed.undoing for deed in turn.deeds)
    return Text.lines([*changes, _HOW_TO_UNDO if can_undo else NO_WORDS])


def _told(deed: Deed, among: Sequence[Deed]) -> Text:
    return outgoing.told(deed, among) if deed.write_id else _DEEDS[deed.outcome].fill(what=deed.summary)


def _card(turn: Turn, card: Card, claim: Claim | None, details: _Details) -> dict[str, Any]:
    common = {
        "kind": turn.scope.value,
        "ref": card.ref,
        "title": card.title,
        "evidence_refs": details.evidence,
        "state": card.state.value,
    }
    if turn.scope is Scope.HYPOTHESIS:
        return {"type": "card", **common, "actions": CARD_ACTIONS}
    answers = confusions.answers_to(claim) if claim else {}
    return {
        "type": "question",
        **common,
        "answers": [{"answer": answer.value, "label": label} for answer, label in answers.items()],
        "answer": claim.details.get("attribution", "") if claim else "",
    }


def _message(tree: Tree, turn: Turn, details: _Details) -> dict[str, Any]:
    draft = tree.dialogue.stage.draft
    draft = draft if (draft.turn_id, turn.status) == (turn.turn_id, Status.PENDING) else Draft()
    return {
        "type": "message",
        "text": Text.verbatim(draft.text) if turn.status is Status.PENDING else turn.reply,
        "activity": draft.activity,
        "needs_model": turn.needs_model,
        "enclosures": [
            {"kind": one.kind.value, "label": _ENCLOSED[one.kind], "author": one.author, "text": one.text}
            for one in turn.enclosures
        ],
        "changes": _changes(turn, details),
        "items": [rec(card, tree.around.platforms) for card in details.cards],
        "deeds": [
            {
                "index": index,
                "summary": deed.summary,
                "outcome": deed.outcome.value,
                "can_undo": deed.outcome is Outcome.DONE and deed.undoing is not None,
                # For what goes out in the user's name: its receipt or why it has none, and all of it as text.
                "sending": {"note": deed.note, "told": _told(deed, details.deeds)} if deed.write_id else None,
            }
            for index, deed in enumerate(details.deeds)
        ],
    }
