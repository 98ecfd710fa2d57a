"""What every transport answers with."""

import json

from gateway.bridge.declaring import Json
from storage.wording import Cause, Language, Refusal

VALIDATION, OPERATION, CONNECTION = "validation_error", "operation_error", "connection_error"
# Bad input, an id used for something else, or a missing permission: the host can put these right.
_THE_HOSTS = (Cause.INVALID, Cause.CONFLICT, Cause.TOO_LARGE, Cause.FORBIDDEN)
# JSON may hold these as they are, but some readers end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def line_of(answer: Json) -> str:
    return json.dumps(answer, ensure_ascii=False).translate(_LINE_ENDS)


def success(data: Json) -> Json:
    return {"ok": True, "data": data}


def failure(error: str, error_type: str) -> Json:
    return {"ok": False, "error": error, "error_type": error_type}


def refused(refusal: Refusal, language: Language) -> Json:
    return failure(refusal.text.say(language), error_type_of(refusal))


def error_type_of(refusal: Refusal) -> str:
    return VALIDATION if refusal.cause in _THE_HOSTS else OPERATION
