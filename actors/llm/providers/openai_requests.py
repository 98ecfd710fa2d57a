"""A request as the body of a chat completion, less the options that the server has refused."""

from base64 import b64encode
from typing import Any

from attrs import asdict

from actors.llm.calls import Message, Request
from actors.llm.providers.options import (
    ANY_FORMAT,
    FORMAT_COMPLAINT,
    IMAGE_COMPLAINT,
    IMAGES,
    JSON_OBJECT,
    JSON_SCHEMA,
    TEMPERATURE,
    Options,
    reply_cap,
)
from actors.llm.providers.presets import Preset

NO_TOOLS_COMPLAINT = (
    "(support|enable).{0,20}(tool|function.call)|tools?.{0,20}(support|require)|parameter.{0,4}tools"
)
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


def chat_body(
    request: Request, model: str, preset: Preset, avoided: frozenset[str], *, stream: bool
) -> tuple[dict[str, Any], Options]:
    body: dict[str, Any] = {"model": model, "stream": stream}
    options: dict[str, str] = {}

    def offer(name: str, complaint: str, **fields: object) -> bool:
        if name not in avoided:
            body.update(fields)
            options[name] = complaint
        return name not in avoided

    cap = reply_cap(request, avoided)
    # The budget relies on a cap, so it is renamed but never left out.
    if not offer(preset.cap_field, preset.cap_field, **{preset.cap_field: cap}):
        body[_OTHER_CAP[preset.cap_field]] = cap
    for name, fields in preset.reasoning.items():
        if offer(name, "|".join(["reasoning", "think", *fields]), **fields):
            break
    if request.temperature is not None:
        offer(TEMPERATURE, "temperature", temperature=request.temperature)
    if stream:
        offer("stream_options", "stream_options|include_usage", stream_options={"include_usage": True})
    if request.schema is not None and ANY_FORMAT not in avoided:
        shaped = {"type": JSON_SCHEMA, JSON_SCHEMA: {"name": "reply", "schema": dict(request.schema)}}
        if not (preset.takes_schema and offer(JSON_SCHEMA, FORMAT_COMPLAINT, response_format=shaped)):
            offer(JSON_OBJECT, FORMAT_COMPLAINT, response_format={"type": JSON_OBJECT})
    if any(message.images for message in request.messages):
        offer(IMAGES, IMAGE_COMPLAINT)
    if request.tools:
        # Many small models take no tools, and can still talk.
        declared = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
        offer("tools", NO_TOOLS_COMPLAINT, tools=declared)

    system = request.system
    # Object mode is refused unless the prompt has the word.
    if JSON_OBJECT in options and "json" not in system.lower():
        system = f"{system}\nReply in JSON.".lstrip()
    body["messages"] = [{"role": "system", "content": system}] if system else []
    body["messages"] += [_message(message, images=IMAGES in options) for message in request.messages]
    return body, options


def _message(message: Message, *, images: bool) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.text}
    if images and message.images:
        urls = (
            f"data:{image.media_type};base64,{b64encode(image.data).decode()}" for image in message.images
        )
        written["content"] = [
            {"type": "text", "text": message.text},
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
        ]
    if message.tool_calls:
        written["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    if message.tool_call_id:
        written["tool_call_id"] = message.tool_call_id
    return written
