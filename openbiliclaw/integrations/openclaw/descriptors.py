"""The skills as a host registers them."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from gateway.bridge.declaring import Json, Skill
from gateway.bridge.skills import SKILLS
from openbiliclaw.integrations.openclaw.adapter import OpenClawAdapter


@dataclass(frozen=True)
class OpenClawSkillDescriptor:
    name: str
    description: str
    input_schema: Json
    # It returns the envelope, also for a failure.
    handler: Callable[[Mapping[str, object]], Awaitable[Json]]


def build_openclaw_skills(adapter: OpenClawAdapter) -> list[OpenClawSkillDescriptor]:
    return [_descriptor(adapter, skill) for skill in SKILLS]


def _descriptor(adapter: OpenClawAdapter, skill: Skill) -> OpenClawSkillDescriptor:
    unlisted = {one.name: None for one in skill.inputs if one.is_flag_only}

    async def handler(payload: Mapping[str, object] | None = None) -> Json:
        given = payload or {}
        return await adapter.services.envelope(
            skill, {**given, **unlisted} if isinstance(given, Mapping) else given
        )

    return OpenClawSkillDescriptor(skill.name, skill.description, skill.input_schema, handler)
