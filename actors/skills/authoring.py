"""What a skill is written with. It loads in the skill's own process, so it uses only the standard library."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Final, Literal, Protocol, TypeVar

Hook = TypeVar("Hook", bound=Callable[..., object])

VETO: Final = float("-inf")
"""From an evaluator: keep this out, however well it fits."""


class Problem(Exception):
    """An expected failure, as one sentence for the user. From a source or a tool, it does not pause the skill."""


@dataclass(frozen=True)
class Item:
    """A video, article or post. Its address is its identity."""

    url: str
    title: str
    _: KW_ONLY
    kind: Literal["article", "video", "post"] = "article"
    text: str = ""
    author: str = ""
    # What `uploads` is given to list more by this author.
    author_id: str = ""
    # The site's own category first.
    tags: Sequence[str] = ()
    cover_url: str = ""
    # Seconds since 1970.
    published_s: float | None = None
    duration_s: int | None = None
    # Any of views, likes, comments, favorites and shares.
    counters: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    url: str
    text: str

    def json(self) -> Any:
        return json.loads(self.text)


class Web(Protocol):
    """Paced and counted requests. A path is under the source's address. Any failure raises `Problem`."""

    def get(
        self, url: str, params: Mapping[str, object] | None = None, headers: Mapping[str, str] | None = None
    ) -> Page: ...

    def post(self, url: str, body: object, headers: Mapping[str, str] | None = None) -> Page:
        """`body` goes as JSON, for a site that takes a query this way."""


@dataclass(frozen=True, kw_only=True)
class Taste:
    """What a strategy is told, for one platform. Lists are strongest first."""

    platform: str
    # "zh" or "en", if the platform is best searched in one.
    language: str | None
    interests: Sequence[str]
    creators: Sequence[str]


@dataclass(frozen=True)
class Search:
    text: str
    # One of `Taste.interests`, which the cards then give as their reason.
    interest: str = ""


class Source:
    """A platform, from `Skill.source`. Decorate a function for each thing that the site can do."""

    def __init__(self, hooks: dict[str, Callable[..., object]]) -> None:
        self._hooks = hooks

    def search(
        self, work: Callable[[Web, str, int], Iterable[Item]]
    ) -> Callable[[Web, str, int], Iterable[Item]]:
        """`(web, text, page)`. Pages count from 1, and one past the last is empty."""
        return _register(self._hooks, "search", work)

    def popular(self, work: Callable[[Web], Iterable[Item]]) -> Callable[[Web], Iterable[Item]]:
        """`(web)`: the front page or the ranking."""
        return _register(self._hooks, "popular", work)

    def related(self, work: Callable[[Web, str], Iterable[Item]]) -> Callable[[Web, str], Iterable[Item]]:
        """`(web, url)`: what the site lists beside one of its items."""
        return _register(self._hooks, "related", work)

    def uploads(self, work: Callable[[Web, str], Iterable[Item]]) -> Callable[[Web, str], Iterable[Item]]:
        """`(web, author_id)`: the author's latest, newest first."""
        return _register(self._hooks, "uploads", work)


class Skill:
    """Make one in skill.py, called `skill`. It takes one of each kind, and up to ten tools."""

    def __init__(self) -> None:
        self._hooks: dict[str, Callable[..., object]] = {}
        self._tools: dict[str, Callable[..., object]] = {}
        self._site: dict[str, object] | None = None

    def source(
        self,
        label: str,
        address: str,
        *,
        hosts: Sequence[str] = (),
        language: Literal["zh", "en"] | None = None,
    ) -> Source:
        """`hosts` are where its items live, if that is not the host of `address`."""
        if self._site:
            raise ValueError("a skill has one source")
        self._site = {"label": label, "address": address, "hosts": hosts, "language": language}
        return Source(self._hooks)

    def strategy(self, work: Callable[[Taste], Iterable[Search]]) -> Callable[[Taste], Iterable[Search]]:
        """`(taste)`: what to search a platform for, best first."""
        return _register(self._hooks, "strategy", work)

    def evaluator(self, work: Callable[[Item], float]) -> Callable[[Item], float]:
        """`(item)`: from -1 to 1, where 0 changes nothing, or `VETO`."""
        return _register(self._hooks, "evaluator", work)

    def presentation(self, work: Callable[[Item], str]) -> Callable[[Item], str]:
        """`(item)`: a few plain words for its card, or ""."""
        return _register(self._hooks, "presentation", work)

    def tool(self, work: Hook) -> Hook:
        """For the agent, which reads its docstring. It takes `str`, `int`, `float` or `bool`, and returns text."""
        return _register(self._tools, work.__name__, work)


def _register(hooks: dict[str, Callable[..., object]], name: str, work: Hook) -> Hook:
    if name in hooks:
        raise ValueError(f"a skill has one {name}")
    hooks[name] = work
    return work
