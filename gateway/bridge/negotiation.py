"""What a host asks first. None of it needs a home."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from gateway.bridge.declaring import Json
from gateway.bridge.skills import BY_NAME, SKILLS

PROTOCOL = "agent-bridge/v2"
HOSTS = ("openclaw", "hermes", "workbuddy")
CLI_MODULE = "openbiliclaw.integrations.openclaw.cli"
SKILL_PACK = Path(__file__).parents[2] / "openbiliclaw" / "skills" / "openbiliclaw-adapter" / "SKILL.md"


def capabilities() -> Json:
    return {
        "protocol_version": PROTOCOL,
        "adapter_version": version("openbiliclaw"),
        "host_names": list(HOSTS),
        "skill_names": list(BY_NAME),
    }


def doctor() -> Json:
    return {
        "protocol_version": PROTOCOL,
        "host_names": list(HOSTS),
        "skill_pack_path": str(SKILL_PACK),
        "skill_pack_exists": SKILL_PACK.is_file(),
        "skill_count": len(SKILLS),
        "skill_names": list(BY_NAME),
        "cli_module": CLI_MODULE,
    }


def descriptors() -> Json:
    return {
        "skills": [
            {"name": skill.name, "description": skill.description, "input_schema": skill.input_schema}
            for skill in SKILLS
        ]
    }


BY_COMMAND: dict[str, Callable[[], Json]] = {
    "capabilities": capabilities,
    "doctor": doctor,
    "emit-skill-descriptors": descriptors,
}
