"""List, teach, retire and remove lessons, and say how sharing them stands."""

from typing import Literal

from actors.tree import Tree
from gateway.operations import lesson_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Done, Nothing, RowId
from storage.lessons import Lesson, State
from storage.wording import Refusal, Text

_WHY_RETIRED = {
    State.OUTDATED: Text(
        "学到它之后，版本、模型、技能或来源变了。",
        "The version, the model, the skill or the source has changed since.",
    ),
    State.EXPIRED: Text("太久没有再出现。", "It has not happened again for too long."),
    State.DISPROVED: Text("后来的结果不是这样。", "Things have gone otherwise since."),
    State.REPORTED: Text("已标记为不再适用。", "It was marked as no longer true."),
}
_WHICH = Text("请给出 id 或 uri 中的一个。", "Give either an id or a uri.")
_OFF = Text(
    "没有连接 OpenViking，经验只保存在这台电脑上。",
    "OpenViking is not set up, so lessons stay on this computer.",
)
_CONNECTED = Text("已连接，经验只写入你自己的空间。", "Connected. Lessons go to your own space only.")
_WITH_TEAM = Text(
    "已连接。与你无关的经验分享给“{team}”，其余的只写入你自己的空间。",
    "Connected. Lessons that say nothing about you are shared with “{team}”; the rest go to your own space only.",
)
_OWED = Text(
    "还有 {count} 条副本等着从 OpenViking 删除，会自动重试。",
    "Copies still to be deleted from OpenViking: {count}. That will be tried again.",
)


async def listing(tree: Tree, request: shapes.ListRequest) -> shapes.Lessons:
    await tree.lessons.review()
    if request.query.strip():
        hits = await tree.lessons.find(request.query)
        return shapes.Lessons([view(hit.lesson, round(hit.score, 2)) for hit in hits[: request.limit]])
    shown = [one for one in await tree.lessons.every() if request.retired or one.state is State.LIVE]
    return shapes.Lessons([*map(view, shown[: request.limit])])


async def teach(tree: Tree, request: shapes.TeachRequest) -> shapes.Lesson:
    return view(
        await tree.lessons.teach(request.text, request.kind, request.about, personal=request.personal)
    )


async def report_stale(tree: Tree, request: shapes.StaleRequest) -> shapes.Lesson:
    if bool(request.id) == bool(request.uri):
        raise Refusal(_WHICH)
    return view(
        await (tree.lessons.retire(request.id) if request.id else tree.lessons.retire_found(request.uri))
    )


async def remove(tree: Tree, request: RowId) -> Done:
    await tree.lessons.remove(request.id)
    return Done()


async def sharing(tree: Tree, _: Nothing) -> shapes.Sharing:
    standing, team = await tree.lessons.sharing.standing(), tree.around.settings.value.openviking.namespace
    state: Literal["off", "connected", "failing"] = "connected" if standing.is_on else "off"
    lines = [(_WITH_TEAM.fill(team=team) if team else _CONNECTED) if standing.is_on else _OFF]
    if standing.problems:
        state, lines = "failing", list(standing.problems)
        lines += [_OWED.fill(count=standing.to_delete)] if standing.to_delete else []
    return shapes.Sharing(state, Text.lines(lines), team, standing.sent, standing.to_send, standing.to_delete)


def view(lesson: Lesson, score: float | None = None) -> shapes.Lesson:
    return shapes.Lesson(
        lesson.id,
        lesson.text,
        lesson.kind,
        lesson.about,
        lesson.teacher,
        lesson.times,
        timestamp(lesson.at_s or None),
        dict(lesson.fingerprint),
        lesson.personal,
        _WHY_RETIRED.get(lesson.state),
        score,
        lesson.uri,
    )
