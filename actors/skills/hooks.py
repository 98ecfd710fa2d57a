"""A skill's strategy, evaluator, presentation and tools, in the forms that our actors take. All but tools fail open."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeVar

import attrs
import trio
from attrs import frozen

from actors.contracts.source import Searches
from actors.contracts.strategy import Outlook, Query, Scout, Strategy
from actors.contracts.world import DAY_S
from actors.skills.declaration import DeclaredTool
from actors.skills.items import shown
from actors.skills.process import plain
from actors.skills.runner import PREFIX, Call, Runner
from storage.records import How, Item, clean_text
from storage.wording import Cause, Refusal, Text

T = TypeVar("T")

PATIENCE_S = 10.0
TOOL_PATIENCE_S = 30.0
ITEMS_PER_CALL = 100
# Of a very large offer, what a skill has not reached by then goes without it.
LONGEST_PASS_S = 60.0
SEARCH_AGAIN_AFTER_S = 7 * DAY_S
MOST_TOLD = 30
REMARK_WIDTH = 80
TOOL_WIDTH = 4000

_TYPES = {"str": str, "int": int, "float": float, "bool": bool}


@frozen
class _Search:
    text: str
    interest: str


def strategy_of(runner: Runner, title: Text) -> Strategy:
    # As a scout it is asked only on its turn, so the hourly look at what is due starts no process.
    return Strategy(PREFIX + runner.name, title, (Searches,), partial(_propose, runner), scouts=True)


async def _propose(runner: Runner, outlook: Outlook, _: Scout) -> Sequence[Query]:
    leads = {liking.name: liking.evidence for liking in outlook.interests[:MOST_TOLD]}
    taste = {
        "platform": outlook.source.name,
        "language": outlook.source.language,
        "interests": list(leads),
        "creators": [creator.name for creator in outlook.creators[:MOST_TOLD]],
    }
    try:
        searches = await runner.ask(Call("strategy", taste, PATIENCE_S), list[_Search])
    except Refusal:
        return []
    queries = (
        Query(
            How.SEARCHED,
            text,
            lead=leads.get(one.interest),
            interest=one.interest if one.interest in leads else "",
        )
        for one in searches
        if (text := clean_text(one.text, 100))
    )
    return [query for query in queries if outlook.age_s(query.key) >= SEARCH_AGAIN_AFTER_S]


async def evaluate(runner: Runner, items: Sequence[Item]) -> Mapping[str, float]:
    answers = await _for_each(runner, "evaluator", items, list[float | None])
    return {key: -math.inf if n is None else n for key, n in answers.items() if n is None or 0 < abs(n) <= 1}


async def present(runner: Runner, items: Sequence[Item]) -> Mapping[str, str]:
    answers = await _for_each(runner, "presentation", items, list[str])
    return {key: remark for key, text in answers.items() if (remark := clean_text(text, REMARK_WIDTH))}


async def _for_each(runner: Runner, hook: str, items: Sequence[Item], shape: type[list[T]]) -> dict[str, T]:
    answers: dict[str, T] = {}
    ends_s = trio.current_time() + LONGEST_PASS_S
    with suppress(Refusal):
        for start in range(0, len(items), ITEMS_PER_CALL):
            some = items[start : start + ITEMS_PER_CALL]
            said = await runner.ask(Call(hook, list(map(shown, some)), PATIENCE_S), shape)
            answers.update(zip((item.key for item in some), said, strict=False))
            if trio.current_time() > ends_s:
                break
    return answers


@frozen(slots=False)
class SkillTool:
    _runner: Runner
    _declared: DeclaredTool

    @property
    def name(self) -> str:
        """No name of ours or of a skill has two underscores in it."""
        return f"{self._runner.name}__{self._declared.name}"

    @property
    def description(self) -> str:
        return self._declared.description

    @cached_property
    def arguments(self) -> type:
        fields = {
            one.name: attrs.field(type=_TYPES[one.kind], default=None if one.is_optional else attrs.NOTHING)
            for one in self._declared.parameters
        }
        return attrs.make_class("Arguments", fields, frozen=True, kw_only=True)

    async def use(self, arguments: Any) -> str:
        given = attrs.asdict(arguments, filter=lambda _, value: value is not None)
        call = Call(
            "tool", {"name": self._declared.name, "arguments": given}, TOOL_PATIENCE_S, tells_problems=True
        )
        try:
            return plain(await self._runner.ask(call, str), TOOL_WIDTH)
        except Refusal as refusal:
            # The agent repeats what failed upstream, and this tool may have done something.
            raise Refusal(refusal.text, Cause.CONFLICT) from refusal
