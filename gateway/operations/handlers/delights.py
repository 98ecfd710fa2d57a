"""Delights: listing them, and hearing what the user made of them."""

import hashlib
from functools import partial
from sqlite3 import Connection

from attrs import asdict, evolve

from actors.contracts.news import DelightAnswered
from actors.contracts.platforms import Platforms
from actors.pool.delivery.showcase import awaits_answer
from actors.pool.delivery.timing import is_quiet
from actors.pool.reasons import reason
from actors.tree import Tree
from gateway.operations import delivery_shapes as shapes
from gateway.operations.chat_shapes import NewTurn
from gateway.operations.handlers import chat
from gateway.operations.handlers.cards import legacy_handle, rec, timestamp
from gateway.operations.handlers.sources import known_platform
from gateway.operations.shapes import Nothing
from storage import deliveries, events, turns
from storage.deliveries import Delivery, Kind
from storage.records import Event, EventKind, Verdict
from storage.turns import Scope
from storage.wording import Cause, Refusal, Text

MOST_LISTED = 100
_ACTIONS = {"view": "viewed", "like": "liked", "dislike": "disliked", "dismiss": "dismissed"}
_HOOKS = (
    Text("我觉得这个你会特别喜欢", "I think you will love this one"),
    Text("看到它就想到了你", "This one made me think of you"),
    Text("这个别错过", "Do not let this one slip by"),
)
_STOOD_OUT = Text(
    "在当时合你口味的内容里，它排在最前面的一成。", "It was in the top tenth of what I had found to suit you."
)


def delight_view(delight: Delivery, platforms: Platforms) -> shapes.Delight:
    [card] = delight.cards
    view = rec(card, platforms)
    return shapes.Delight(
        **asdict(evolve(view, why=[_STOOD_OUT, *view.why]), recurse=False),
        delight_reason=view.expression,
        delight_hook=_HOOKS[delight.id % len(_HOOKS)],
        delight_score=round(delight.score, 2),
        state="liked" if card.verdict is Verdict.LIKE else "pending",
        delivered_at=timestamp(delight.made_s),
    )


async def pending(tree: Tree, request: shapes.DelightsRequest) -> shapes.Delights:
    shown = await tree.around.database.read(tree.courier.showcase.delights)
    shown = list(filter(awaits_answer, shown)) if request.unanswered_only else shown
    limit = min(max(request.limit, 1), MOST_LISTED)
    return shapes.Delights([delight_view(one, tree.around.platforms) for one in shown[:limit]])


async def notification(tree: Tree, _: Nothing) -> shapes.PendingNotification:
    around = tree.around
    chosen = around.settings.value.delivery
    if chosen.delights and not is_quiet(chosen, around.world.now()):
        for delight in await around.database.read(tree.courier.showcase.delights):
            if awaits_answer(delight) and not delight.is_sent:
                [card] = delight.cards
                handle = legacy_handle(card.item.identity)
                return shapes.PendingNotification(
                    shapes.Notification(card.id, handle, card.item.title, reason(card))
                )
    return shapes.PendingNotification(None)


async def mark_sent(tree: Tree, request: shapes.DelightName) -> shapes.DelightAnswer:
    await tree.courier.mark_sent((await _named(tree, request.bvid)).id)
    return shapes.DelightAnswer(request.bvid)


async def respond(tree: Tree, request: shapes.DelightResponse) -> shapes.DelightAnswer:
    delight, world = await _named(tree, request.bvid, request.source_platform), tree.around.world
    [card] = delight.cards
    # The same id names the turn of a chat, and a turn's id cannot hold every character.
    act_id = f"delight-{hashlib.sha256((request.request_id or world.new_id()).encode()).hexdigest()[:32]}"
    is_chat = request.response == "chat"
    if await tree.around.database.read(partial(_is_taken, act_id, is_chat)):
        raise Refusal(events.ID_REUSED, Cause.CONFLICT)
    if is_chat:
        if not request.message.strip():
            raise Refusal(chat.NEEDS_MESSAGE)
        about = {"subject_id": legacy_handle(card.item.identity), "subject_title": card.item.title}
        said = await chat.say(tree, NewTurn(request.message, act_id, request.session, Scope.DELIGHT, **about))
        tree.around.news.publish(DelightAnswered(card.item.identity, "chat"))
        return shapes.DelightAnswer(request.bvid, "chat", said.reply)
    if request.response == "view":
        receipt = await tree.journal.record_request(
            Event(act_id, EventKind.CLICK, "feed", world.now(), card.item)
        )
        # While learning is paused, the click leaves no trace.
        await tree.courier.mark_sent(delight.id)
    else:
        event = Event(act_id, EventKind.FEEDBACK, "feed", world.now(), verdict=Verdict(request.response))
        receipt = await tree.keeper.react(card.id, event)
        tree.learner.hurry()
    action = _ACTIONS[request.response]
    return shapes.DelightAnswer(request.bvid, action, event_id=receipt.position, duplicate=receipt.duplicate)


async def _named(tree: Tree, handle: str, platform: str = "") -> Delivery:
    """Also one that is no longer listed, so that a repeated answer is known for one."""
    made = await tree.around.database.read(partial(deliveries.load, kind=Kind.DELIGHT, since_s=0.0))
    named = [(delight, card.item.identity) for delight in made for card in delight.cards]
    if platform and all(identity.platform != platform for _, identity in named):
        platform = known_platform(tree, platform)
    for delight, identity in named:
        if handle in (identity.key, identity.content_id) and platform in ("", identity.platform):
            return delight
    raise Refusal(Text("没有这条惊喜推荐。", "There is no such delight."), Cause.MISSING)


def _is_taken(act_id: str, is_chat: bool, db: Connection) -> bool:
    """The journal and the conversation each refuse an id that they know, but neither knows the other's."""
    return any(events.where(db, "event_id = ?", [act_id])) if is_chat else turns.find(db, act_id) is not None
