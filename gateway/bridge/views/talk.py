"""The conversation, and the guesses that are put to the user."""

from typing import Any

from gateway.bridge import answers
from gateway.bridge.answers import picked
from gateway.bridge.declaring import Call, Json
from gateway.operations import table
from gateway.operations.operation import Operation
from storage.wording import Refusal

SESSION = "openclaw"

# The one scope that the protocol and the HTTP API name differently.
_OUR_SCOPES = {"interest_probe": "probe"}
_THEIR_SCOPES = {ours: theirs for theirs, ours in _OUR_SCOPES.items()}


def opening(subject: str) -> str:
    """For a chat with no message. It is stored as the user's, so it takes no side."""
    return f"{subject}?"


async def chat(call: Call, scope: str, turn_id: str, **message: Any) -> answers.ChatResponse:
    message["scope"] = _OUR_SCOPES.get(scope, scope)
    try:
        turn = await call(table.SEND_TURN, turn_id=turn_id, **message)
    except Refusal as refusal:
        if refusal.code != "turn_id_conflict":
            raise
        # Hosts count on a finished turn's reply, however they word the retry.
        turn = await call(table.TURN, turn_id=turn_id)
        if turn["status"] != "completed":
            raise
    if turn["status"] == "failed":
        await call(table.RETRY_TURN, turn_id=turn["turn_id"])
    if turn["status"] != "completed":
        turn = (await call(table.SAY, turn_id=turn["turn_id"], **message))["turn"]
    return picked(answers.ChatResponse, _in_their_scope(turn))


async def get_chat_history(call: Call, session: str, scope: str, limit: int) -> answers.ChatHistoryResponse:
    """There is one history across surfaces, so the session selects nothing."""
    turns = (await call(table.TURNS, scope=_OUR_SCOPES.get(scope, scope), limit=limit))["items"]
    return answers.ChatHistoryResponse(
        [picked(answers.ChatTurnItem, _in_their_scope(turn)) for turn in turns]
    )


async def next_probe(call: Call) -> answers.InterestProbeResponse:
    probe = (await call(table.NEXT_PROBE))["probe"]
    return answers.InterestProbeResponse(probe and picked(answers.InterestProbeItem, probe))


async def next_avoidance_probe(call: Call) -> answers.AvoidanceProbeResponse:
    probe = (await call(table.NEXT_AVOIDANCE))["probe"]
    return answers.AvoidanceProbeResponse(probe and picked(answers.AvoidanceProbeItem, probe))


async def respond_interest_probe(
    call: Call, confirmation_source: str, surface: str, **answer: str
) -> answers.InterestProbeFeedbackResponse:
    return picked(answers.InterestProbeFeedbackResponse, await _respond(call, table.ANSWER_PROBE, **answer))


async def respond_avoidance_probe(call: Call, **answer: str) -> answers.AvoidanceProbeFeedbackResponse:
    return picked(
        answers.AvoidanceProbeFeedbackResponse, await _respond(call, table.ANSWER_AVOIDANCE, **answer)
    )


async def _respond(call: Call, operation: Operation, domain: str, response: str, message: str) -> Json:
    result = await call(
        operation, domain=domain, response=response, message=message or opening(domain), session=SESSION
    )
    return result | {"reply": result["reply"] or ""}


def _in_their_scope(turn: Json) -> Json:
    return turn | {"scope": _THEIR_SCOPES.get(turn["scope"], turn["scope"])}
