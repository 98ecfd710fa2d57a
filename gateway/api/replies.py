"""JSON replies, in the language of the request."""

from quart import Response, request
from quart.wrappers import BaseRequestWebsocket

from actors.settings.hold import Degraded
from actors.tree import Tree
from gateway.operations import wire
from gateway.operations.handlers.config import issues
from storage.wording import Cause, Language, Refusal, system_language

RETRY_AFTER_S = 2

_STATUS = {
    Cause.FORBIDDEN: 403,
    Cause.MISSING: 404,
    Cause.CONFLICT: 409,
    Cause.TOO_LARGE: 413,
    Cause.UPSTREAM: 502,
    Cause.UNAVAILABLE: 503,
}


def json_reply(body: object, status: int = 200) -> Response:
    return Response(wire.encode(body), status, mimetype="application/json")


def refusal_reply(
    tree: Tree, refusal: Refusal, invalid_status: int = 422, *, coded: bool = False
) -> Response:
    if isinstance(refusal, wire.BadFields):
        return json_reply(
            {"detail": [{"loc": ["body", *at], "msg": fault} for at, fault in refusal.faults]}, 422
        )
    language = language_of(tree, request)
    body: dict[str, object] = {"detail": refusal.text.say(language)}
    if refusal.code:
        body["error"] = refusal.code
    if isinstance(refusal, Degraded):
        listed = [wire.write(issue, language) for issue in issues(tree)]
        body |= {"status": "degraded", "reason": body["detail"], "issues": listed}
    elif coded and refusal.code:
        body["detail"] = {"code": refusal.code, "message": body["detail"]}
    reply = json_reply(body, invalid_status if refusal.cause is Cause.INVALID else _STATUS[refusal.cause])
    if refusal.cause is Cause.UNAVAILABLE:
        reply.headers["Retry-After"] = str(RETRY_AFTER_S)
    return reply


def language_of(tree: Tree, asked: BaseRequestWebsocket) -> Language:
    first = asked.headers.get("Accept-Language", "").strip().lower()
    guessed: Language = system_language() if first in ("", "*") else "zh" if first.startswith("zh") else "en"
    return tree.around.settings.value.language_or(guessed)
