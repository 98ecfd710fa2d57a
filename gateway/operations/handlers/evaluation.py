"""How well the ranker would have predicted this user's own history."""

from collections.abc import Sequence
from functools import partial

from actors.contracts.news import Progress
from actors.journal.signals import WINDOW
from actors.taste.replay import (
    FEWEST_EARLIER,
    FEWEST_OFFERED,
    FEWEST_TARGETS,
    STAGES,
    TOP,
    Method,
    Replay,
    Result,
    Stage,
    with_interval,
)
from actors.taste.trials import RIVALS
from actors.tree import Tree
from gateway.operations import shapes
from storage import background, events
from storage.wording import Text

_LABELS = {
    Method.RANKER: Text("排序器", "ranker"),
    Method.RANDOM: Text("随机", "random"),
    Method.NEWEST: Text("最新", "newest"),
    Method.POPULAR: Text("最热", "popular"),
}
_WORKING = Text("正在回放你的历史…", "Replaying your history…")
_LITTLE_HISTORY = Text(
    "历史太少，无法评估：需要先有 {earlier} 条看过或喜欢的内容，之后再有 {later} 条。"
    "没有时间的记录算作同一时刻。",
    "There is too little history to evaluate: it takes {earlier} things watched or liked, "
    "and {later} more at later times. Records with no time count as one moment.",
).fill(earlier=FEWEST_EARLIER, later=FEWEST_TARGETS)
_LITTLE_OFFERED = Text(
    "可供对比的内容太少：现有 {count} 条，需要 {needed} 条。请先添加来源并运行 discover。",
    "There is too little to compare your history with: {count} other items, and it takes {needed}. "
    "Add a source and run discover first.",
)
_SUMMARY = Text(
    "把你最近{what}的 {count} 条内容各混入 {rivals} 条其他内容，只凭更早的历史来排序。",
    "Each of the last {count} things you {what} was ranked among {rivals} others, from earlier history alone.",
)
_LIMITS = Text(
    "对比的内容你多半没见过，其中也许有你会喜欢的；这里推荐过的内容则对排序器有利。"
    "区间假定各条记录彼此独立，实际的不确定性更大。",
    "You probably never saw the others and might like some, while likes of cards shown here favour the ranker. "
    "The intervals treat each item as independent, so the real uncertainty is wider.",
)
_MIXED_PLATFORMS = Text(
    "有些内容只能与其他平台的内容对比，更容易分辨，排序器的成绩因此偏高。",
    "Some items could only be compared with other platforms' items. That is easier, and flatters the ranker.",
)
_UNINFORMED = Text(
    "“{method}”在 {count} 次对比中没有可比的信息，按随机计。",
    "In {count} of the comparisons “{method}” had nothing to go by, which counts as chance.",
)


async def evaluate(tree: Tree, _: shapes.Nothing) -> shapes.Evaluation:
    around = tree.around
    with around.work.track() as report:
        report(Progress("evaluation", _WORKING, 0.0))
        stored = await around.database.read(lambda db: (events.latest(db, WINDOW), background.load(db)))
        replay = await around.world.blocking(partial(Replay.of, *stored), abandon_on_cancel=True)
        if len(replay.targets) < FEWEST_TARGETS:
            return shapes.Evaluation(False, _LITTLE_HISTORY)
        if len(replay.offered) < FEWEST_OFFERED:
            return shapes.Evaluation(
                False, _LITTLE_OFFERED.fill(count=len(replay.offered), needed=FEWEST_OFFERED)
            )
        pending, stages = replay.stages(), list[Stage]()
        while stage := await around.world.blocking(lambda: next(pending, None), abandon_on_cancel=True):
            stages.append(stage)
            report(Progress("evaluation", _WORKING, len(stages) / STAGES))
        return await around.world.blocking(partial(_evaluation, replay, stages), abandon_on_cancel=True)


def _evaluation(replay: Replay, stages: Sequence[Stage]) -> shapes.Evaluation:
    count = len(replay.targets)
    results = [result for stage in stages for result in stage.results]
    methods = [_figures(method, [r for r in results if r.method is method]) for method in Method]
    notes = [
        _UNINFORMED.fill(method=m.label, count=count - m.informed) for m in methods if m.informed < count
    ]
    if not all(stage.same_platform for stage in stages):
        notes.append(_MIXED_PLATFORMS)
    what = Text("喜欢", "liked") if replay.of_likes else Text("看过", "watched")
    return shapes.Evaluation(
        True,
        _SUMMARY.fill(count=count, what=what, rivals=RIVALS),
        "liked" if replay.of_likes else "watched",
        count,
        TOP,
        methods,
        [*notes, _LIMITS],
    )


def _figures(method: Method, results: Sequence[Result]) -> shapes.MethodFigures:
    return shapes.MethodFigures(
        method.value,
        _LABELS[method],
        _estimate([result.beaten for result in results]),
        _estimate([result.on_top for result in results]),
        sum(result.informed for result in results),
    )


def _estimate(values: Sequence[float]) -> shapes.Estimate:
    return shapes.Estimate(*(round(figure, 3) for figure in with_interval(values)))
