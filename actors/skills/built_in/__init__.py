"""Our own skills. Each has its SKILL.md here, and its code among the actors that it belongs to."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from attrs import frozen

from actors.contracts.skill import BROWSE, COMMENTS, CREATORS, OPERATIONS, SEARCH, SOCIAL
from actors.contracts.surroundings import Surroundings
from actors.skills.declaration import Kind
from actors.skills.manifest import Manifest, read_manifest
from storage.wording import Text

_NO_SOURCE = Text(
    "已打开的来源都不支持它。可以打开：{sources}。", "No source that is on can do this. These can: {sources}."
)
_NO_SERVICE = Text(
    "它需要一个你自己提供的服务。用 openbiliclaw social setup-feed 或 setup-cover 来设置。",
    "It needs a service that you supply. Set it up with `openbiliclaw social setup-feed` or `setup-cover`.",
)


@frozen
class BuiltIn:
    kinds: tuple[Kind, ...]
    # What has to be set up before it can be used, if anything still has. Until then the agent is not offered it.
    lacks: Callable[[Surroundings], Text | None] = lambda _: None


def _a_source_for(name: str, around: Surroundings) -> Text | None:
    able = [one for one in around.platforms.sources.values() if any(map(one.offers, OPERATIONS[name]))]
    if around.shares.keys() & {source.name for source in able}:
        return None
    labels = [source.label for source in sorted(able, key=lambda source: -source.share)[:4]]
    listed = Text("、".join(label.zh for label in labels), ", ".join(label.en for label in labels))
    return _NO_SOURCE.fill(sources=listed)


def _a_service(around: Surroundings) -> Text | None:
    social = around.settings.value.social
    return None if social.feed.enabled or social.cover.enabled else _NO_SERVICE


BUILT_IN = {
    SEARCH: BuiltIn(("strategy", "tool")),
    BROWSE: BuiltIn(("strategy", "tool")),
    COMMENTS: BuiltIn(("strategy", "tool"), partial(_a_source_for, COMMENTS)),
    CREATORS: BuiltIn(("strategy", "tool"), partial(_a_source_for, CREATORS)),
    "video": BuiltIn(("tool",)),
    "archive": BuiltIn(("tool",)),
    SOCIAL: BuiltIn(("tool",), _a_service),
}


@cache
def manifest_of(name: str) -> Manifest:
    return read_manifest(Path(__file__).with_name(name), name)


def is_withheld(around: Surroundings, name: str) -> bool:
    return name in around.skills.value.off or bool(name in BUILT_IN and BUILT_IN[name].lacks(around))
