"""Editing the profile, judging its claims and undoing its changes."""

import math
from contextlib import suppress
from functools import partial
from typing import Any

import trio

from actors.soul import edits
from actors.soul.preferences import Branch
from actors.soul.profile import Profile
from actors.soul.statements import LISTS, SCALARS, TEXTS, edits_of, inferred, stated
from actors.taste.fields import fields
from actors.tree import Tree
from gateway.operations import soul_shapes as shapes
from gateway.operations.shapes import Done, Nothing, RowId
from storage.wording import Text

# How long a command waits for a reflection that is due, and that the user did not ask for.
REFLECTION_PATIENCE_S = 60.0


async def edit_state(tree: Tree, _: Nothing) -> shapes.EditState:
    profile = tree.profiler.profile.value
    states = {target: _single(profile, target) for target in (*TEXTS, *SCALARS)}
    states |= {target: _list(profile, target) for target in LISTS}
    states |= {
        "likes": _tree(profile, "likes", profile.likes),
        "dislikes": _tree(profile, "dislikes", profile.dislikes),
    }
    return shapes.EditState(tree.is_set_up, states)


async def edit(tree: Tree, request: shapes.EditRequest) -> shapes.Edited:
    value = request.value
    if request.target in SCALARS and isinstance(value, str):
        # A command line has only text.
        with suppress(ValueError):
            value = float(value)
    wanted = edits.Edit(request.target, request.op, value, request.parent, request.weight)
    await tree.profiler.write(partial(edits.apply_edit, profile=tree.profiler.profile.value, edit=wanted))
    await tree.follow_edit()
    return shapes.Edited(request.target, request.op, await edit_state(tree, Nothing()))


async def give_verdict(tree: Tree, request: shapes.VerdictRequest) -> Done:
    await tree.profiler.write(partial(edits.give_verdict, number=request.claim, agrees=request.agrees))
    return Done()


async def undo(tree: Tree, request: RowId) -> Done:
    await tree.profiler.write(partial(edits.undo, change=request.id))
    await tree.follow_edit()
    return Done()


async def reflect(tree: Tree, request: shapes.ReflectRequest) -> shapes.Reflected:
    await tree.profiler.current()
    await tree.tender.catch_up()
    with trio.move_on_after(math.inf if request.again else REFLECTION_PATIENCE_S):
        await tree.reflector.catch_up(again=request.again)
    return shapes.Reflected(tree.model_problems)


def _single(profile: Profile, target: str) -> dict[str, Any]:
    is_text = target in TEXTS
    values = [
        next(((one.text if is_text else round(one.degree, 2)) for one in said(profile, target)), None)
        for said in (stated, inferred)
    ]
    return {
        "type": "text" if is_text else "scalar",
        "value": values[0] or ("" if is_text else 0.0),
        "pinned": bool(edits_of(profile, target, "set")),
        "ai_suggestion": values[1] or "" if is_text else values[1],
    }


def _list(profile: Profile, target: str) -> dict[str, Any]:
    added, removed = ([claim.text for claim in edits_of(profile, target, op)] for op in ("add", "remove"))
    return {
        "type": "list",
        "items": [one.text for one in stated(profile, target)],
        "added": added,
        "removed": removed,
    }


def _tree(profile: Profile, target: str, branches: tuple[Branch, ...]) -> dict[str, Any]:
    specific_edits: dict[str, dict[str, list[str]]] = {}
    removed: list[Text] = []
    for op, heading in (("add", "added"), ("remove", "removed")):
        for edit in (claim.details for claim in edits_of(profile, target, op)):
            if edit["name"]:
                specific_edits.setdefault(edit["field"], {"added": [], "removed": []})[heading].append(
                    edit["name"]
                )
            elif op == "remove":
                removed.append(fields()[edit["field"]].label)
    domains = [
        {
            "domain": fields()[branch.field].label,
            "weight": round(branch.weight, 2),
            "specifics": [leaf.name for leaf in branch.specifics],
            "user_added": branch.by_user,
        }
        for branch in branches
    ]
    return {
        "type": "interest",
        "domains": domains,
        "removed_domains": removed,
        "specific_edits": specific_edits,
    }
