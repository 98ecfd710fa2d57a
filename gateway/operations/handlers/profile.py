"""The user's interests: those that they type, and those that we have gathered."""

import re
from collections.abc import Iterable

from actors.soul.interests import Interest
from actors.tree import Tree
from gateway.operations import shapes
from gateway.operations.handlers.cards import cited
from storage.records import Event, EventKind, Verdict, clean_text
from storage.wording import Cause, Refusal, Text

LONGEST_INTEREST = 80


async def interests(tree: Tree, _: shapes.Nothing) -> shapes.Interests:
    profile = await tree.profiler.current()
    return shapes.Interests(_views(profile.interests), _views(profile.creators))


async def add_interests(tree: Tree, request: shapes.InterestsRequest) -> shapes.Interests:
    parts = (
        clean_text(part, 1000) for typed in request.interests for part in re.split("[,，、;；\n]", typed)
    )
    names = list(dict.fromkeys(filter(None, parts)))
    if not names:
        raise Refusal(Text("请至少写一个兴趣。", "Type at least one interest."))
    if any(len(name) > LONGEST_INTEREST for name in names):
        raise Refusal(
            Text(
                f"每个兴趣最多 {LONGEST_INTEREST} 个字，多个兴趣请用逗号分开。",
                f"An interest can have up to {LONGEST_INTEREST} characters. Separate several with commas.",
            )
        )
    return await _record(tree, names, None)


async def remove_interests(tree: Tree, request: shapes.InterestsRequest) -> shapes.Interests:
    typed = {i.name.casefold() for i in (await tree.profiler.current()).interests if i.typed}
    for name in request.interests:
        if name.casefold() not in typed:
            unknown = Text("“{name}”不是你填写过的兴趣。", "“{name}” is not an interest that you typed.")
            raise Refusal(unknown.fill(name=clean_text(name, LONGEST_INTEREST)), Cause.MISSING)
    return await _record(tree, request.interests, Verdict.RETRACTION)


async def _record(tree: Tree, names: Iterable[str], verdict: Verdict | None) -> shapes.Interests:
    world = tree.around.world
    events = [
        Event(f"interest:{world.new_id()}", EventKind.INTEREST, "typed", world.now(), None, name, verdict)
        for name in names
    ]
    await tree.journal.record(events, urgent=True)
    learned = await interests(tree, shapes.Nothing())
    await tree.keeper.restock()
    return learned


def _views(found: Iterable[Interest]) -> list[shapes.InterestView]:
    return [
        shapes.InterestView(i.name, round(i.weight, 3), i.typed, i.support, cited(i.evidence)) for i in found
    ]
