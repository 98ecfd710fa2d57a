"""The parts of a request that a server may refuse, and what takes their place."""

from collections.abc import Mapping
from typing import TypeAlias

from actors.llm.calls import Request

# The options of one request: for each, the name that avoids it and a pattern for a complaint about it.
Options: TypeAlias = Mapping[str, str]

JSON_SCHEMA = "json_schema"
JSON_OBJECT = "json_object"
# Avoids both of those.
ANY_FORMAT = "response_format"
TEMPERATURE = "temperature"
IMAGES = "images"
# A cap with no room for reasoning, which counts against it.
TIGHT_CAP = "tight_cap"
REASONING_TOKENS = 2048

FORMAT_COMPLAINT = "response.?format|output_config|schema|json.?(object|mode)|structured output|grammar"
IMAGE_COMPLAINT = "image|vision|multi.?modal"


def reply_cap(request: Request, avoided: frozenset[str]) -> int:
    """The most output tokens that the request can cost."""
    return request.reply_tokens + (REASONING_TOKENS if TIGHT_CAP in avoided else 0)


def format_in(options: Options) -> str | None:
    return next((name for name in (JSON_SCHEMA, JSON_OBJECT) if name in options), None)
