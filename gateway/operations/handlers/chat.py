"""Saying something, and following the answer."""

from collections.abc import Sequence
from functools import partial

import trio

from actors.dialogue import topics
from actors.dialogue.admission import current_anchor
from actors.dialogue.jobs import Decision, Learn
from actors.tree import Tree
from gateway.operations import chat_shapes as shapes
from gateway.operations.handlers.turn_views import views
from storage import turns
from storage.records import clean_lines, clean_text
from storage.turns import Deed, Enclosure, Outcome, Scope, Status, Turn
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_until

# Short of the time that the server allows requests when it stops.
FOLLOW_FOR_S = 2.0
# Pieces of a reply that come this close together go out together.
GATHER_S = 0.04

NEEDS_MESSAGE = Text("聊一聊需要填写 message。", "A chat needs a message.")
_BAD_LENGTH = Text(
    f"消息需要是 1 到 {shapes.LONGEST_MESSAGE} 个字。",
    f"A message is 1 to {shapes.LONGEST_MESSAGE} characters.",
)
_BAD_ID = Text(
    "turn_id 里不能有“/”，也不能是“.”或“..”。", "A turn_id may not contain “/”, or be “.” or “..”."
)


async def send(tree: Tree, request: shapes.NewTurn) -> shapes.Turn:
    version = tree.dialogue.stage.version.value
    return (await views(tree, [await admit(tree, request)], version))[0]


async def say(tree: Tree, request: shapes.NewTurn) -> shapes.Said:
    turn = await tree.dialogue.conversation.finished((await admit(tree, request)).turn_id)
    if turn.status is Status.FAILED:
        raise Refusal(turn.error, Cause.UPSTREAM, "turn_failed")
    view = await one(tree, shapes.TurnId(turn.turn_id))
    return shapes.Said(view.reply, view)


async def retry(tree: Tree, request: shapes.TurnId) -> shapes.Turn:
    version = tree.dialogue.stage.version.value
    return (await views(tree, [await tree.dialogue.conversation.retry(request.turn_id)], version))[0]


async def one(tree: Tree, request: shapes.TurnId) -> shapes.Turn:
    reading, version = partial(turns.get, turn_id=request.turn_id), tree.dialogue.stage.version.value
    turn = await tree.around.database.read(reading)
    if turn.status is Status.COMPLETED and not tree.around.scheduled:
        # With no daemon to carry on afterwards, a command finishes its own learning.
        await tree.dialogue.settler.catch_up()
        await tree.forgetter.catch_up()
        learned = await tree.around.database.read(partial(turns.find, turn_id=request.turn_id))
        turn = learned or turn
    return (await views(tree, [turn], version))[0]


async def follow(tree: Tree, request: shapes.FollowRequest) -> shapes.Turn:
    version = tree.dialogue.stage.version
    with trio.move_on_after(FOLLOW_FOR_S):
        await wait_until(lambda: version.value != request.version, version)
        await trio.sleep(GATHER_S)
    return await one(tree, shapes.TurnId(request.turn_id))


async def history(tree: Tree, request: shapes.TurnsRequest) -> shapes.Turns:
    """Every surface sees the same one, so a client's `session` selects nothing."""
    read, version = tree.around.database.read, tree.dialogue.stage.version.value
    latest = await read(
        partial(turns.latest, limit=request.limit + 1, before=request.before, scope=request.scope)
    )
    anchor, cards = await read(lambda db: (current_anchor(db, tree.around.world.now()), turns.cards(db)))
    claim = anchor and topics.by_ref(tree.profiler.profile.value.claims).get(anchor.ref)
    anchored = (
        t.turn_id for t in cards if anchor and claim and topics.is_open(claim) and t.subject_id == anchor.ref
    )
    return shapes.Turns(
        await views(tree, latest[-request.limit :], version),
        has_more=len(latest) > request.limit,
        has_model=tree.dialogue.has_model,
        anchor_turn_id=next(anchored, ""),
    )


async def decide(tree: Tree, request: shapes.DeedAction) -> shapes.ActionOutcome:
    turn = await tree.around.database.read(partial(turns.get, turn_id=request.turn_id))
    if request.index >= len(turn.deeds):
        raise Refusal(Text("这条对话里没有这项改动。", "That turn made no such change."), Cause.MISSING)
    outcome = Outcome.DONE if request.action == "apply" else Outcome.UNDONE
    wish, settler = turn.deeds[request.index].wish, tree.dialogue.settler
    decision = Decision(wish, outcome, is_users=True, confirmed_s=tree.around.world.now())
    if wish.intent and not tree.around.scheduled:
        # With no daemon to carry on afterwards, a command sees its own sending through.
        return shapes.ActionOutcome("applied", (await settler.decide(turn.turn_id, decision)).outcome.value)
    deed = await settler.act(Learn(turn.turn_id, decision))
    if not isinstance(deed, Deed):
        return shapes.ActionOutcome("processing", "processing")
    return shapes.ActionOutcome("applied", deed.outcome.value)


async def admit(tree: Tree, request: shapes.NewTurn, enclosures: Sequence[Enclosure] = ()) -> Turn:
    """Only a chat app has enclosures."""
    message = clean_lines(request.message)
    if len(message) > shapes.LONGEST_MESSAGE or not (message or enclosures):
        raise Refusal(_BAD_LENGTH, code="invalid_message")
    if "/" in request.turn_id or request.turn_id in (".", ".."):
        raise Refusal(_BAD_ID, code="invalid_turn_id")
    world = tree.around.world
    turn = Turn(
        request.turn_id or world.new_id(),
        now_s := world.now(),
        message,
        clean_text(request.session, 40),
        Scope(request.scope) if request.scope in tuple(Scope) else Scope.CHAT,
        clean_text(request.subject_id, 400),
        clean_text(request.subject_title, 300),
        request.reply_to_turn_id,
        updated_s=now_s,
        enclosures=tuple(enclosures),
    )
    return await tree.dialogue.conversation.admit(turn)
