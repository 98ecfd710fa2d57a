"""What a skill says that it adds. It is stored when the user enables the skill, so starting runs none of its code."""

import keyword
import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

from attrs import field, frozen

from actors.contracts.platforms import split_web_url, under, web_url
from actors.contracts.source import Source
from storage.records import clean_text
from storage.wording import Language, Refusal, Text

Kind: TypeAlias = Literal["source", "strategy", "evaluator", "presentation", "tool"]
SiteHook: TypeAlias = Literal["search", "popular", "related", "uploads"]

MOST_TOOLS = MOST_PARAMETERS = MOST_HOSTS = 10

_WORD = re.compile(r"[a-zA-Z][a-zA-Z0-9_]{0,29}")
_HOST = re.compile(r"localhost|[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,6}")
_NOTHING = Text("它没有添加任何功能。", "It adds nothing.")
_BAD_SITE = Text(
    '它的来源需要名称、http(s) 地址和至少一个函数；hosts 要写成 ["example.com"] 这样。',
    'Its source needs a label, an http(s) address and at least one function, and hosts such as ["example.com"].',
)
_BAD_TOOLS = Text(
    "最多 10 个工具，每个最多 10 个参数，都要有文档字符串；名字用不超过 30 个英文字母、数字或下划线。",
    "It may have 10 tools of 10 parameters. Each needs a docstring, and names of up to 30 letters, digits or _.",
)
_HOST_TAKEN = Text("{host} 已经属于{source}。", "{host} belongs to {source} already.")


def _label(text: str) -> str:
    return clean_text(text, 40)


def _sentences(text: str) -> str:
    return clean_text(text, 500)


@frozen
class Parameter:
    name: str
    kind: Literal["str", "int", "float", "bool"]
    is_optional: bool


@frozen
class DeclaredTool:
    name: str
    description: str = field(converter=_sentences)
    parameters: tuple[Parameter, ...] = ()

    @property
    def is_sound(self) -> bool:
        names = (self.name, *(one.name for one in self.parameters))
        are_words = all(_WORD.fullmatch(name) and not keyword.iskeyword(name) for name in names)
        return are_words and bool(self.description) and len(self.parameters) <= MOST_PARAMETERS


@frozen
class Site:
    label: str = field(converter=_label)
    address: str = field(converter=web_url)
    hosts: tuple[str, ...] = ()
    language: Language | None = None

    @property
    def own_hosts(self) -> tuple[str, ...]:
        parts = split_web_url(self.address)
        named = self.hosts or ((parts and parts.hostname) or "",)
        return tuple(host.lower().removeprefix("www.") for host in named)

    @property
    def is_sound(self) -> bool:
        are_hosts = len(self.hosts) <= MOST_HOSTS and all(map(_HOST.fullmatch, self.own_hosts))
        return bool(are_hosts and self.label and self.address)


@frozen
class Declaration:
    hooks: tuple[SiteHook | Literal["strategy", "evaluator", "presentation"], ...]
    site: Site | None
    tools: tuple[DeclaredTool, ...]

    @property
    def kinds(self) -> list[Kind]:
        has: dict[Kind, object] = {
            "source": self.site,
            "strategy": "strategy" in self.hooks,
            "evaluator": "evaluator" in self.hooks,
            "presentation": "presentation" in self.hooks,
            "tool": self.tools,
        }
        return [kind for kind, there in has.items() if there]

    def check(self, others: Iterable[Source]) -> None:
        if not self.kinds:
            raise Refusal(_NOTHING)
        if len(self.tools) > MOST_TOOLS or not all(tool.is_sound for tool in self.tools):
            raise Refusal(_BAD_TOOLS)
        if self.site is None:
            return
        if not (self.site.is_sound and set(self.hooks) - set(self.kinds)):
            raise Refusal(_BAD_SITE)
        for other in others:
            theirs = (*other.hosts, *other.short_hosts, *other.cover_hosts)
            for host in self.site.own_hosts:
                if under(host, theirs) or any(under(one, [host]) for one in theirs):
                    raise Refusal(_HOST_TAKEN.fill(host=host, source=other.label))
