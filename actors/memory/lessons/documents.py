"""Where each lesson and skill belongs in OpenViking, how it is written there, and how what is there is read."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from attrs import frozen

from actors.contracts.source import Changed
from actors.llm.orders import reads_like_orders
from actors.memory.lessons.environment import VERSION
from actors.memory.lessons.openviking import Found
from actors.sources.json_fields import Fields, parsed
from storage.lessons import Kind, Lesson, State, digest
from storage.records import clean_text
from storage.settings import OpenVikingSettings
from storage.wording import Text

LONGEST_READ = 400
LONGEST_URI = 500

_OWN_LESSONS = "viking://~/memories/lessons"
_OWN_SKILLS = "viking://~/skills"
# So that nothing of another program's is ever overwritten.
_OURS = "openbiliclaw"
_LEARNED_UNDER = "\n\nLearned under: "
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n(.*?)\r?\n---\r?\n", re.DOTALL)
_DESCRIPTION = re.compile(r"^description:[ \t]*[>|]?-?(.*(?:\r?\n[ \t]+.*)*)", re.MULTILINE)


@frozen
class Document:
    uri: str
    content: str
    # Only a skill in the user's own space has one.
    description: str = ""

    @property
    def digest(self) -> str:
        return digest(self.content, self.description)


def folders(settings: OpenVikingSettings) -> list[str]:
    return [_OWN_LESSONS, _OWN_SKILLS, *filter(None, [_team(settings)])]


def name_of(uri: str) -> str:
    """The same whether the user's space is spelled `~` or by their name."""
    return uri.removesuffix("/SKILL.md").rpartition("/")[2]


def wanted(
    settings: OpenVikingSettings,
    lessons: Iterable[Lesson],
    skills: Mapping[str, str],
    scrubbed: Callable[[str], str],
) -> Iterator[Document]:
    team = _team(settings)
    for lesson in (one for one in lessons if one.state is State.LIVE):
        folder = f"{team}/lessons" if team and not lesson.personal else _OWN_LESSONS
        about = f"({lesson.about}) " if lesson.teacher == "taught" and lesson.about else ""
        under = json.dumps(dict(lesson.fingerprint), ensure_ascii=False)
        yield Document(
            f"{folder}/{_OURS}-{digest(lesson.subject, lesson.first_s)}.md",
            scrubbed(about + lesson.text.en + (_LEARNED_UNDER + under if lesson.fingerprint else "")),
        )
    for name, document in skills.items() if settings.push_skills else ():
        slug = re.sub("[^a-z0-9]+", "-", scrubbed(name).lower())[:40].strip("-")
        stem, (description, body) = f"{_OURS}-{slug}-{digest(name)[:6]}", _parts(scrubbed(document))
        yield Document(f"{_OWN_SKILLS}/{stem}", body or stem, description or stem)
        if team:
            yield Document(f"{team}/skills/{stem}.md", scrubbed(document))


def read(found: Found, environment: Mapping[str, str]) -> Lesson | None:
    """Anyone on the server may have written it, so it becomes one short line, or nothing."""
    content, _, under = found.content[: 20 * LONGEST_READ].partition(_LEARNED_UNDER)
    with suppress(Changed):
        if Fields(parsed(under)).text(VERSION) not in ("", environment[VERSION]):
            return None
    is_skill = "/skills/" in found.uri
    words = clean_text(" ".join(_parts(content)) if is_skill else content, LONGEST_READ)
    is_plain_uri = found.uri.startswith("viking://") and clean_text(found.uri, LONGEST_URI) == found.uri
    if not (words and is_plain_uri) or reads_like_orders(content) or reads_like_orders(words):
        return None
    kind: Kind = "skill" if is_skill else "advice"
    return Lesson(digest(found.uri), Text.verbatim(words), kind, "openviking", 0.0, uri=found.uri)


def _team(settings: OpenVikingSettings) -> str:
    return settings.namespace and f"viking://resources/{settings.namespace}"


def _parts(document: str) -> tuple[str, str]:
    """A SKILL.md's description and its body."""
    if not (front := _FRONT_MATTER.match(document)):
        return "", document.strip()
    described = _DESCRIPTION.search(front[1])
    return clean_text(described[1] if described else "", 500).strip("\"'"), document[front.end() :].strip()
