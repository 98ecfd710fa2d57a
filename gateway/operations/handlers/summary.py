"""The whole profile in one reply, and its log of changes."""

from collections.abc import Mapping, Sequence
from functools import partial
from sqlite3 import Connection
from typing import Any

from attrs import evolve

from actors.dialogue import topics
from actors.soul.preferences import Branch
from actors.soul.profile import CREATORS, Profile
from actors.soul.statements import LABELS, LISTS, MBTI, PORTRAIT, SCALARS, TEXTS, Statement, stated
from actors.taste.fields import fields
from actors.tree import Tree
from gateway.operations import soul_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.happenings import happening
from gateway.operations.handlers.probes import active_views
from gateway.operations.shapes import Nothing, RowId
from storage import claims, events
from storage.claims import Author, Change, Claim, Kind, State
from storage.local_time import local_day
from storage.records import LARGEST_INTEGER
from storage.wording import Cause, Refusal, Text

NOTES_SHOWN = 8

_NOTHING = Text("", "")
_TYPES = dict.fromkeys(TEXTS, "text") | dict.fromkeys(SCALARS, "scalar") | dict.fromkeys(LISTS, "list")
_AUTHORS = {
    Author.USER: Text("你", "You"),
    Author.RULES: Text("统计", "Counting"),
    Author.MODEL: Text("模型", "Your model"),
}


async def summary(tree: Tree, request: shapes.SummaryRequest) -> shapes.Summary:
    if request.cursor and not (request.cursor.isascii() and request.cursor.isdecimal()):
        raise Refusal(Text("cursor 无效。", "The cursor is not valid."))
    profile, before = tree.profiler.profile.value, int(request.cursor or LARGEST_INTEGER)
    insights = [
        claim for claim in reversed(profile.of_kind(Kind.INSIGHT)) if claim.state is not State.REJECTED
    ]

    def stored(db: Connection) -> tuple[list[Change], list[Claim], dict[int, shapes.Happening]]:
        cited = events.at(db, {position for insight in insights for position in insight.cited})
        notes = claims.latest(db, Kind.NOTE, 4 * NOTES_SHOWN)
        return (
            claims.changes(db, before, request.limit + 1),
            notes,
            {one.position: happening(one) for one in cited},
        )

    changes, notes, cited = await tree.around.database.read(stored)
    said = {target: stated(profile, target) for target in LABELS if target not in ("likes", "dislikes")}
    edited = {claim.details["target"] for claim in profile.of_kind(Kind.EDIT)}
    has_more = len(changes) > request.limit
    return shapes.Summary(
        initialized=tree.is_set_up,
        learning=tree.around.settings.value.learning,
        topics=[_topic(target, statements, edited=target in edited) for target, statements in said.items()],
        proposals=[
            evolve(
                _topic(claim.details["target"], [Statement.of(claim)], edited=False), ref=topics.ref_of(claim)
            )
            for claim in profile.of_kind(Kind.FACET)
            if claim.state is State.PROPOSED
        ],
        likes=[_domain(branch) for branch in profile.likes],
        dislikes=[_domain(branch) for branch in profile.dislikes],
        speculative_interests=active_views(profile, Kind.PROBE),
        speculative_avoidances=active_views(profile, Kind.AVOIDANCE),
        active_insights=[_insight(claim, cited) for claim in insights],
        recent_awareness=_awareness(notes),
        recent_cognition_updates=[_update(change) for change in changes[: request.limit]],
        has_more_cognition_updates=has_more,
        next_cognition_cursor=str(changes[-2].id) if has_more else "",
        **_for_older_clients(profile, said),
    )


async def pending_update(tree: Tree, _: Nothing) -> shapes.PendingUpdate:
    unseen = await tree.around.database.read(
        partial(claims.changes, before=LARGEST_INTEGER, limit=1, unseen_only=True)
    )
    return shapes.PendingUpdate(
        next(({"id": str(one.id), "kind": one.author.value, "summary": one.summary} for one in unseen), None)
    )


async def mark_seen(tree: Tree, request: RowId) -> shapes.Seen:
    if not await tree.around.database.write(partial(claims.mark_seen, change=request.id), urgent=True):
        raise Refusal(Text("没有这条改动。", "There is no such change."), Cause.MISSING)
    return shapes.Seen(str(request.id))


def _topic(target: str, statements: Sequence[Statement], *, edited: bool) -> shapes.Topic:
    said = [
        shapes.Said(
            one.text,
            list(one.cited),
            one.author.value,
            round(one.confidence, 2),
            round(one.degree, 2),
            one.claim,
        )
        for one in statements
    ]
    return shapes.Topic(target, LABELS[target], _TYPES.get(target, ""), edited, said)


def _domain(branch: Branch) -> shapes.Domain:
    specifics = [
        shapes.Specific(leaf.name, round(leaf.weight, 2), list(leaf.cited), leaf.by_user)
        for leaf in branch.specifics
    ]
    label = fields()[branch.field].label
    return shapes.Domain(
        label, branch.field, round(branch.weight, 2), specifics, list(branch.cited), branch.by_user
    )


def _insight(claim: Claim, cited: Mapping[int, shapes.Happening]) -> shapes.Insight:
    behind = (cited[position] for position in claim.cited if position in cited)
    evidence = [
        Text("{did}《{subject}》", "{did} “{subject}”").fill(did=one.did, subject=one.subject)
        for one in behind
    ]
    is_validated = claim.state is State.CONFIRMED
    return shapes.Insight(
        claim.id,
        claim.text,
        evidence,
        list(claim.cited),
        claim.confidence,
        is_validated,
        timestamp(claim.from_s),
        topics.ref_of(claim) if topics.is_open(claim) else "",
    )


def _awareness(notes: Sequence[Claim]) -> list[shapes.Awareness]:
    """A note stays on record under its date after it has ceased to hold. Only its latest version counts."""
    latest = {note.text: note for note in reversed(notes)}.values()
    return [
        shapes.Awareness(
            None if note.until_s else note.id,
            local_day(note.from_s),
            note.text,
            note.details["trend"],
            note.details.get("mood", ""),
            list(note.cited),
        )
        for note in sorted(latest, key=lambda note: -note.id)
        if note.state is not State.REJECTED
    ][:NOTES_SHOWN]


def _update(change: Change) -> shapes.Update:
    author, at = change.author, timestamp(change.at_s)
    return shapes.Update(
        change.id,
        change.summary,
        change.why,
        author.value,
        _AUTHORS[author],
        at,
        list(change.cited),
        change.undone,
    )


def _for_older_clients(profile: Profile, said: Mapping[str, Sequence[Statement]]) -> dict[str, Any]:
    def text(target: str) -> Text:
        return next((one.text for one in said[target]), _NOTHING)

    def degree(target: str) -> float:
        return next((round(one.degree, 2) for one in said[target]), 0.0)

    def texts(target: str) -> list[Text]:
        return [one.text for one in said[target]]

    sure = next((one.confidence for one in said[MBTI]), 0.0)
    axes = zip(("EI", "SN", "TF", "JP"), text(MBTI).en, strict=False)
    return {
        "personality_portrait": text(PORTRAIT),
        "life_stage": text("role.life_stage"),
        "current_phase": text("role.current_phase"),
        "exploration_openness": degree("surface.exploration_openness"),
        **{target.partition(".")[2]: texts(target) for target in LISTS if target != CREATORS},
        "favorite_up_users": texts(CREATORS),
        "mbti": {
            "type": text(MBTI),
            "confidence": sure,
            "dimensions": {axis: {"pole": pole, "strength": sure} for axis, pole in axes},
        },
        "style": {
            "preferred_duration": text("style.preferred_duration"),
            "preferred_pace": "",
            **{target.rpartition(".")[2]: degree(target) for target in SCALARS if ".style." in target},
        },
        "context": {
            target.partition(".")[2]: text(target) for target in said if target.startswith("context.")
        },
        "overrides": {claim.details["target"]: True for claim in profile.of_kind(Kind.EDIT)},
    }
