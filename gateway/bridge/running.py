"""Runs a skill through whatever performs operations."""

from dataclasses import asdict
from typing import Any

from gateway.bridge import envelope
from gateway.bridge.declaring import Call, Json, Skill
from gateway.bridge.reading import arguments_of
from gateway.operations.operation import Operation
from storage.wording import Language, Refusal


async def run_skill(skill: Skill, payload: object, call: Call, language: Language = "en") -> Json:
    """The envelope. `language` is for the bridge's own sentences: `call` has one of its own."""
    try:
        return envelope.success(asdict(await answer_of(skill, arguments_of(skill, payload), call)))
    except Refusal as refusal:
        return envelope.refused(refusal, language)


async def answer_of(skill: Skill, arguments: Json, call: Call) -> Any:
    """One of the dataclasses in `answers`."""

    async def declared(operation: Operation, /, **request: Any) -> Json:
        # Who may run a skill, and the hints that a host is given, both rest on this list.
        assert operation.name in skill.performs, f"{skill.name} does not declare {operation.name}"
        return await call(operation, **request)

    return await skill.load_view()(declared, **arguments)
