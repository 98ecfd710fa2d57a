"""Things to talk about, and the actions on their cards."""

from functools import partial
from sqlite3 import Connection
from typing import Any

from actors.dialogue import admission, jobs, topics
from actors.dialogue.cards import GONE, Settled
from actors.soul import confusions
from actors.tree import Tree
from gateway.operations import chat_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.turn_views import evidence_labels, views
from storage import turns
from storage.claims import Claim, Kind
from storage.records import clean_text
from storage.turns import Card, Scope
from storage.wording import Cause, Refusal, Text

_WRONG_KIND = {
    Scope.HYPOTHESIS: Text("这条对话不是猜想卡片。", "That turn is not a hypothesis card."),
    Scope.CONFUSION: Text("这条对话不是提问。", "That turn is not a question."),
}


async def pending(tree: Tree, request: shapes.PendingRequest) -> shapes.Confirmations:
    standing, now_s = tree.profiler.profile.value.claims, tree.around.world.now()

    def look(db: Connection) -> list[dict[str, Any]]:
        return [_confirmation(db, claim) for claim in topics.pending(standing, topics.load_agenda(db), now_s)]

    items = await tree.around.database.read(look)
    return shapes.Confirmations(len(items), [] if request.count_only else items)


async def open_one(tree: Tree, request: shapes.OpenRequest) -> shapes.Turn:
    if (claim := topics.by_ref(tree.profiler.profile.value.claims).get(request.ref)) is None:
        raise Refusal(GONE, Cause.MISSING, "confirmation_not_found")
    turn = await tree.dialogue.settler.open(claim, clean_text(request.session, 40))
    assert turn
    return (await views(tree, [turn], tree.dialogue.stage.version.value))[0]


async def act(tree: Tree, request: shapes.CardAction) -> shapes.ActionOutcome:
    ref = (await _card(tree, request.turn_id, Scope.HYPOTHESIS)).ref
    by_action: dict[str, jobs.Job] = {
        "confirm": jobs.SettleHypothesis(ref, agrees=True),
        "reject": jobs.SettleHypothesis(ref, agrees=False),
        "discuss": jobs.DiscussCard(ref),
        "defer": jobs.DeferCard(ref),
    }
    return await _outcome(tree, request.turn_id, by_action[request.action])


async def answer(tree: Tree, request: shapes.QuestionAnswer) -> shapes.ActionOutcome:
    ref = (await _card(tree, request.turn_id, Scope.CONFUSION)).ref
    if request.answer == "defer":
        return await _outcome(tree, request.turn_id, jobs.DeferCard(ref))
    return await _outcome(
        tree, request.turn_id, jobs.SettleConfusion(ref, confusions.Attribution(request.answer))
    )


async def context(tree: Tree, request: shapes.TurnId) -> shapes.Context:
    now_s, busy = tree.around.world.now(), tree.dialogue.settler.is_busy

    def look(db: Connection) -> shapes.Context:
        anchor = admission.anchor_on(db, request.turn_id, now_s, worker_busy=busy)
        turn = turns.get(db, request.turn_id)
        assert turn.card
        return shapes.Context(
            active=True,
            reply_to_turn_id=turn.turn_id,
            source_type="card" if turn.scope is Scope.HYPOTHESIS else "question",
            kind=anchor.kind.value,
            generation=anchor.generation,
            title=turn.card.title,
            evidence_labels=evidence_labels(db, turn.cited),
            context_digest=f"{anchor.ref}-{anchor.generation}",
        )

    return await tree.around.database.read(look)


async def _card(tree: Tree, turn_id: str, scope: Scope) -> Card:
    turn = await tree.around.database.read(partial(turns.get, turn_id=turn_id))
    if turn.card is None or turn.scope is not scope:
        raise Refusal(_WRONG_KIND[scope], Cause.CONFLICT, "not_a_card")
    return turn.card


async def _outcome(tree: Tree, turn_id: str, job: jobs.Job) -> shapes.ActionOutcome:
    settled = await tree.dialogue.settler.act(job)
    if not isinstance(settled, Settled):
        return shapes.ActionOutcome("processing", "processing")
    preview = await context(tree, shapes.TurnId(turn_id)) if settled.outcome == "discussing" else None
    verdict = settled.state.value if settled.state.is_final else ""
    return shapes.ActionOutcome(settled.outcome, settled.state.value, verdict, preview)


def _confirmation(db: Connection, claim: Claim) -> dict[str, Any]:
    item = {
        "ref": topics.ref_of(claim),
        "kind": topics.scope_of(claim).value,
        "title": topics.title_of(claim),
        "confidence": claim.confidence,
        "evidence_refs": evidence_labels(db, claim.cited),
        "created_at": timestamp(claim.from_s),
    }
    if claim.kind is Kind.CONFUSION:
        item |= {
            "observation": claim.text,
            "interpretation": confusions.question_about(claim),
            "status": "open",
        }
    return item
