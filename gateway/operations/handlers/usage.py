"""What models have cost, and exactly what was sent to them."""

from collections.abc import Sequence
from datetime import date, timedelta

from attrs import astuple

from actors.llm.budget import allowance
from actors.llm.calls import Job, Priority
from actors.tree import Tree
from gateway.operations import usage_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import RowId
from storage import traces, usage
from storage.local_time import local_day
from storage.wording import Cause, Refusal, Text

JOB_LABELS: dict[str, Text] = {
    Job.EVALUATION: Text("挑选内容", "Judging finds"),
    Job.EXPRESSION: Text("写推荐语", "Writing reasons"),
    Job.SOUL: Text("了解你", "Learning about you"),
    Job.DISCOVERY: Text("构思搜索", "Planning searches"),
    Job.DIALOGUE: Text("对话和测试", "Chat and tests"),
}
_OUTCOMES = {"ok": Text("成功", "Answered"), "unfinished": Text("未完成", "Unfinished")}
_FAILED = Text("失败", "Failed")
_TODAY = Text(
    "今天已用 {used:,} token，上限 {cap:,}。后台工作用到 {background:,} 就停，之后以本地模式继续。",
    "{used:,} of {cap:,} tokens used today. Background work stops at {background:,}, and local mode carries on.",
)
_TRIMMED = Text(
    "{name}：有 {count} 项（约 {tokens} token）没有发送，因为{why}。",
    "{name}: {count} left out (about {tokens} tokens), because {why}.",
)
_WHY_TRIMMED = {
    "budget": Text("超出了这一部分的长度限额", "the section was over its allowance"),
    "window": Text("模型的上下文放不下", "the model's window was too small"),
    "no_vision": Text("这个模型没有设为可以看图", "this model is not set to read images"),
}


async def by_day(tree: Tree, request: shapes.UsageRequest) -> shapes.Usage:
    today = local_day(tree.around.world.now())
    since = (date.fromisoformat(today) - timedelta(days=request.days - 1)).isoformat()
    rows = await tree.around.database.read(lambda db: usage.by_day_and_job(db, since))
    used = sum(row.spending.tokens for row in rows if row.day == today)
    cap = tree.around.settings.value.llm.daily_tokens
    background = allowance(cap, Priority.MAINTENANCE)
    return shapes.Usage(
        used,
        cap,
        background,
        _TODAY.fill(used=used, cap=cap, background=background),
        _spent([row.spending for row in rows]),
        [shapes.UsageRow(row.day, row.job, JOB_LABELS[row.job], _spent([row.spending])) for row in rows],
    )


async def latest_calls(tree: Tree, request: shapes.TracesRequest) -> shapes.Traces:
    found = await tree.around.database.read(lambda db: traces.latest(db, request.limit))
    return shapes.Traces([_call(number, trace) for number, trace in found.items()])


async def one_call(tree: Tree, request: RowId) -> shapes.Trace:
    trace = await tree.around.database.read(lambda db: traces.get(db, request.id))
    if trace is None:
        missing = Text(
            f"没有编号为 {request.id} 的调用。只保留最近 {traces.KEPT} 次。",
            f"There is no call {request.id}. Only the latest {traces.KEPT} are kept.",
        )
        raise Refusal(missing, Cause.MISSING)
    return shapes.Trace(
        _call(request.id, trace),
        [shapes.Section(part.name, part.text, part.tokens) for part in trace.parts],
        [_trimmed(trim) for trim in trace.trims],
        trace.reply,
        trace.problem,
    )


def _call(number: int, trace: traces.Trace) -> shapes.Call:
    return shapes.Call(
        number,
        timestamp(trace.at_s),
        trace.job,
        JOB_LABELS[trace.job],
        trace.instance,
        trace.model,
        trace.outcome,
        _OUTCOMES.get(trace.outcome, _FAILED),
        round(trace.took_s, 1),
        _spent([trace.spending]),
    )


def _trimmed(trim: traces.Trim) -> shapes.Trimmed:
    told = _TRIMMED.fill(name=trim.name, count=trim.count, tokens=trim.tokens, why=_WHY_TRIMMED[trim.why])
    return shapes.Trimmed(trim.name, trim.why, trim.count, trim.tokens, told)


def _spent(spendings: Sequence[usage.Spending]) -> shapes.Spent:
    columns = zip(*map(astuple, [usage.Spending(), *spendings]), strict=True)
    return shapes.Spent(*(round(sum(column), 9) for column in columns))
