"""`usage` and `traces`."""

import re
from collections.abc import Mapping

from gateway.cli.columns import aligned
from gateway.cli.lesson_commands import line_of
from gateway.cli.local_time import local_time
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from storage.wording import Text

_HEADINGS = Text("日期|用途|次数|输入|其中缓存|输出|费用", "Day|Job|Calls|Input|Cached|Output|Cost")
_MEASURES = {
    "since": Text("从", "From"),
    "until": Text("到", "To"),
    "runs": Text("运行次数", "Runs"),
    "failures": Text("失败", "Failed"),
    "stalls": Text("停滞", "Stalled"),
    "trimmed": Text("上下文被裁剪", "Context trimmed"),
    "tool_failures": Text("工具出错", "A tool failed"),
    "tokens": Text("token 合计", "Tokens in all"),
    "tokens_a_run": Text("每次 token 中位数", "Median tokens a run"),
    "median_s": Text("用时中位数（秒）", "Median seconds"),
    "lesson_hits": Text("用到的经验", "Lessons given"),
    "lesson_characters": Text("经验占的字数", "Characters that they added"),
    "plans": Text("规划搜索的次数", "Runs of the planner"),
    "plan_lesson_hits": Text("规划用到的经验", "Lessons given to it"),
    "plan_lesson_characters": Text("规划时经验占的字数", "Characters that those added"),
    "unreadable_files": Text("无法读取的文件", "Unreadable files"),
}
# A reply is a stranger's text, which must not steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


async def usage(session: Session, days: int) -> Outcome:
    result, said = await session.call(table.USAGE, days=days), session.terminal.said
    rows = [
        said(_HEADINGS).split("|"),
        *([row["day"], row["job_label"], *_figures(row["spent"])] for row in result["items"]),
        [said(Text("合计", "Total")), "", *_figures(result["total"])],
    ]
    return Outcome(result, [result["summary"], *(["", *aligned(rows, 2)] if result["items"] else [])])


async def latest_calls(session: Session, limit: int) -> Outcome:
    result = await session.call(table.TRACES, limit=limit)
    none_yet = Text("还没有向模型发送过任何内容。", "Nothing has been sent to a model yet.")
    return Outcome(result, aligned([_call(call) for call in result["items"]], 5) or [none_yet])


async def one_call(session: Session, number: int) -> Outcome:
    result, said = await session.call(table.TRACE, id=number), session.terminal.said
    lines = ["  ".join(_call(result["call"])), *filter(None, [result["problem"]])]
    lines += [trimmed["message"] for trimmed in result["trimmed"]]
    for section in result["sections"]:
        lines += ["", f"── {section['name']} ──", section["text"]]
    lines += ["", f"── {said(Text('回答', 'reply'))} ──", result["reply"]]
    return Outcome(result, [_CONTROLS.sub("\ufffd", line) for line in lines])


async def report(session: Session, days: Mapping[str, str], strict: bool) -> Outcome:
    result, said = await session.call(table.RUNS_REPORT, **days), session.terminal.said
    rows = [
        ["", said(Text("本期", "This period")), said(Text("对照期", "Against"))],
        *(
            [said(label), str(result["period"][name]), str(result["against"][name])]
            for name, label in _MEASURES.items()
        ),
    ]
    verdict = result["verdict"]
    has_failed = verdict == "FAIL" or (strict and verdict != "PASS")
    failure = Text(f"未通过：结论是 {verdict}。", f"Not passed: the verdict is {verdict}.")
    lines = [*aligned(rows, 1), "", verdict, *result["reasons"]]
    if result["lessons"]:
        lines += [
            "",
            said(Text("本期的教训：", "What failed in this period:")),
            *map(line_of, result["lessons"]),
        ]
    return Outcome(result, lines, failure if has_failed else None)


def _call(call: Json) -> list[str]:
    return [
        f"{call['id']}.",
        local_time(call["at"], "%Y-%m-%d %H:%M:%S"),
        call["job_label"],
        f"{call['instance']}/{call['model']}",
        call["outcome_label"],
        f"{call['spent']['input_tokens'] + call['spent']['output_tokens']:,} tokens",
        f"{call['seconds']} s",
    ]


def _figures(spent: Json) -> list[str]:
    counts = (spent[name] for name in ("calls", "input_tokens", "cached_tokens", "output_tokens"))
    return [*(f"{count:,}" for count in counts), f"{spent['cost']:.4f}" if spent["cost"] else "-"]
