"""A request as the arguments of Anthropic's `messages.create`, less the options that were refused."""

from base64 import b64encode
from itertools import groupby
from typing import Any

from anthropic import transform_schema

from actors.llm.calls import Message, Request
from actors.llm.providers.options import (
    ANY_FORMAT,
    FORMAT_COMPLAINT,
    IMAGE_COMPLAINT,
    IMAGES,
    JSON_SCHEMA,
    TEMPERATURE,
    Options,
    reply_cap,
)
from actors.llm.providers.wire import parsed, pick
from storage.packing import encodable

_CACHING = "cache_control"


def message_arguments(
    request: Request, model: str, avoided: frozenset[str]
) -> tuple[dict[str, Any], Options]:
    arguments: dict[str, Any] = {"model": model, "max_tokens": reply_cap(request, avoided)}
    options: dict[str, str] = {}
    if request.system:
        arguments["system"] = [_text(request.system)]
    if request.system and _CACHING not in avoided:
        arguments["system"][0][_CACHING] = {"type": "ephemeral"}
        options[_CACHING] = _CACHING
    if request.temperature is not None and TEMPERATURE not in avoided:
        # The SDK no longer has this argument, but older models and compatible servers do.
        arguments["extra_body"] = {"temperature": request.temperature}
        options[TEMPERATURE] = "temperature"
    if not avoided & {JSON_SCHEMA, ANY_FORMAT} and (schema := _schema(request)):
        arguments["output_config"] = {"format": {"type": JSON_SCHEMA, "schema": schema}}
        options[JSON_SCHEMA] = FORMAT_COMPLAINT
    if IMAGES not in avoided and any(message.images for message in request.messages):
        options[IMAGES] = IMAGE_COMPLAINT
    if request.tools:
        arguments["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
            for tool in request.tools
        ]
    # The results of one turn's calls must share a message.
    turns = groupby(request.messages, lambda message: "assistant" if message.role == "assistant" else "user")
    arguments["messages"] = [
        {"role": role, "content": [block for m in messages for block in _blocks(m, images=IMAGES in options)]}
        for role, messages in turns
    ]
    return arguments, options


def _schema(request: Request) -> dict[str, Any] | None:
    """In the subset that Anthropic takes, if it can be put so."""
    try:
        return transform_schema(dict(request.schema)) if request.schema else None
    except ValueError:
        return None


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": encodable(text)}


def _blocks(message: Message, *, images: bool) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [
            {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": encodable(message.text)}
        ]
    sources = (
        {"type": "base64", "media_type": image.media_type, "data": b64encode(image.data).decode()}
        for image in (message.images if images else ())
    )
    return [
        *([_text(message.text)] if message.text else []),
        *({"type": "image", "source": source} for source in sources),
        *(
            {
                "type": "tool_use",
                "id": c.id,
                "name": c.name,
                "input": pick(dict, parsed(c.arguments.encode())),
            }
            for c in message.tool_calls
        ),
    ]
