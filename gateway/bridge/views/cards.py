"""Recommendations and delights, and the user's answers to them."""

from contextlib import suppress
from typing import Any

import trio

from gateway.bridge import answers
from gateway.bridge.answers import picked
from gateway.bridge.declaring import Call, Json
from gateway.bridge.reading import missing
from gateway.bridge.views.standing import not_set_up
from gateway.bridge.views.talk import SESSION, opening
from gateway.operations import table
from gateway.operations.operation import Operation
from storage.wording import Refusal, Text

REFRESH_S = 45.0
# With the refresh, inside the 300 s that the DSH plugin waits.
WRITING_S = 180.0


async def recommend(
    call: Call, refresh_if_needed: bool, skip_refresh: bool, realtime: bool, **order: Any
) -> answers.RecommendationResponse:
    await _check_set_up(call)
    # Whatever becomes of these two, the cards that are ready are served.
    if refresh_if_needed and not skip_refresh:
        with trio.move_on_after(REFRESH_S), suppress(Refusal):
            await call(table.DISCOVER, unless_ready=order["limit"], hurried=True)
    if realtime:
        with trio.move_on_after(WRITING_S), suppress(Refusal):
            await call(table.WRITE_REASONS)
    return await _serve(call, table.APPEND, **order)


async def reshuffle(call: Call, **order: Any) -> answers.RecommendationResponse:
    await _check_set_up(call)
    return await _serve(call, table.RESHUFFLE, **order)


async def append_recommendations(call: Call, **order: Any) -> answers.RecommendationResponse:
    await _check_set_up(call)
    return await _serve(call, table.APPEND, **order)


async def submit_feedback(call: Call, **feedback: Any) -> answers.FeedbackResponse:
    return picked(answers.FeedbackResponse, await call(table.FEEDBACK, **feedback))


async def get_delight(call: Call) -> answers.DelightResponse:
    waiting = (await call(table.DELIGHTS, limit=1, unanswered_only=True))["items"]
    return answers.DelightResponse(picked(answers.DelightItem, waiting[0]) if waiting else None)


async def respond_delight(
    call: Call,
    response: str,
    bvid: str,
    content_id: str,
    source_platform: str,
    title: str,
    message: str,
    request_id: str,
) -> answers.DelightFeedbackResponse:
    if not (bvid or content_id):
        raise missing(Text("bvid 或 content_id", "bvid or content_id"))
    if response in ("like", "dislike", "dismiss") and not request_id:
        raise missing("request_id")
    answer = await call(
        table.ANSWER_DELIGHT,
        bvid=bvid or content_id,
        source_platform=source_platform,
        response=response,
        message=message or opening(title or bvid or content_id),
        request_id=request_id,
        session=SESSION,
    )
    processing = "queued" if response in ("like", "dislike") else "completed"
    return picked(answers.DelightFeedbackResponse, answer, reply=answer["reply"] or "", processing=processing)


async def _check_set_up(call: Call) -> None:
    if not (await call(table.STATUS))["initialized"]:
        raise not_set_up()


async def _serve(
    call: Call, operation: Operation, limit: int, source_platform: str, excluded_item_ids: list[str]
) -> answers.RecommendationResponse:
    batch = await call(
        operation, limit=limit, source_platform=source_platform, excluded_bvids=excluded_item_ids
    )
    return answers.RecommendationResponse([_recommendation(card) for card in batch["items"]])


def _recommendation(card: Json) -> answers.RecommendationItem:
    return picked(
        answers.RecommendationItem,
        card,
        recommendation_id=card["id"],
        author_name=card["up_name"],
        reason=card["expression"],
    )
