"""Listing, switching and making skills."""

from attrs import evolve

from actors.skills.declaration import Kind
from actors.skills.listing import Listed, State
from actors.tree import Tree
from gateway.operations import skill_shapes as shapes
from gateway.operations.shapes import Nothing
from storage.wording import Text

_STATES: dict[State, Text] = {
    "off": Text("已停用", "off"),
    "on": Text("已启用", "on"),
    "parked": Text("暂停中", "paused"),
    "unavailable": Text("暂不可用", "not available yet"),
    "unusable": Text("无法使用", "cannot be used"),
}
_KINDS: dict[Kind, Text] = {
    "source": Text("内容来源", "a source"),
    "strategy": Text("找内容的方法", "a way to find things"),
    "evaluator": Text("筛选内容", "a filter on finds"),
    "presentation": Text("卡片上的备注", "notes on cards"),
    "tool": Text("聊天工具", "tools for chat"),
}


async def listing(tree: Tree, _: Nothing) -> shapes.Skills:
    return shapes.Skills([_view(one) for one in await tree.skills.listing()], str(tree.home.skills))


async def switch(tree: Tree, request: shapes.SwitchRequest) -> shapes.Skill:
    before = await tree.skills.named(request.name)
    await tree.skills.switch(request.name, on=request.enabled)
    if request.enabled:
        for supply in tree.supplies.values():
            supply.producer.prompt()
    # One whose folder has gone leaves the list as it is disabled.
    gone = evolve(before, is_enabled=False, state="off", problem=None)
    return _view(next((one for one in await tree.skills.listing() if one.found.name == request.name), gone))


async def new(tree: Tree, request: shapes.NewRequest) -> shapes.Skill:
    return _view(await tree.skills.create(request.name))


def _view(skill: Listed) -> shapes.Skill:
    found, kinds = skill.found, [_KINDS[kind] for kind in skill.kinds]
    return shapes.Skill(
        found.name,
        found.manifest.title,
        found.manifest.description,
        "built_in" if skill.is_built_in else "package" if found.package else "folder",
        found.package or str(found.folder or ""),
        skill.is_enabled,
        skill.state,
        _STATES[skill.state],
        list(skill.kinds),
        Text.joined(kinds, "、", ", "),
        skill.problem,
        skill.details,
    )
