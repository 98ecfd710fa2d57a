"""What lessons are learned under. A lesson's fingerprint is the part of this that it depends on."""

from collections.abc import Iterable, Mapping
from functools import cache

from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Job
from storage.lessons import digest

VERSION = "version"
CHAT_MODEL = f"model:{Job.DIALOGUE}"
PLANNING_MODEL = f"model:{Job.DISCOVERY}"


def of_skill(name: str) -> str:
    return f"skill:{name}"


def of_source(name: str) -> str:
    return f"source:{name}"


def environment(around: Surroundings, skills: Mapping[str, str]) -> dict[str, str]:
    """`skills` has, by name, whatever would change if the skill did."""
    settings, found = around.settings.value, {VERSION: _version()}
    for part, job in ((CHAT_MODEL, Job.DIALOGUE), (PLANNING_MODEL, Job.DISCOVERY)):
        if first := settings.llm.instances.get(next(iter(settings.llm.chain_for(job)), "")):
            found[part] = first.model or first.provider
    for name in around.shares:
        style = around.platforms.sources[name].query_style
        found[of_source(name)] = digest(settings.source(name).base_url, style)[:8]
    return found | {of_skill(name): digest(made_of)[:8] for name, made_of in skills.items()}


def fingerprint(environment: Mapping[str, str], parts: Iterable[str]) -> dict[str, str]:
    return {part: environment[part] for part in parts if part in environment}


@cache
def _version() -> str:
    from importlib.metadata import version

    return version("openbiliclaw")
