"""Sums up a period's runs, and says whether it went worse than another by more than chance would."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Literal, TypeAlias

import numpy as np
from attrs import frozen

from storage.runs import Run
from storage.wording import Text

FEWEST_RUNS = 10
# How rarely chance alone may give so large a change. They are strict because six things are compared.
WARN_CHANCE, FAIL_CHANCE = 0.01, 0.002
# The rise in the share of runs.
WARN_RISE, FAIL_RISE = 0.05, 0.15
# The growth of the median.
WARN_GROWTH, FAIL_GROWTH = 1.5, 2.0
NOTICEABLE_S = 2.0

Verdict: TypeAlias = Literal["PASS", "WARN", "FAIL", "N/A"]

_TOO_FEW = Text(
    "运行次数太少，无法比较：本期 {now} 次，对照期 {before} 次，各需至少 {fewest} 次。",
    "Too few runs to compare: {now} against {before}, and each period needs {fewest}.",
)
_ROSE = Text(
    "{what}的运行从 {before:.0%} 升到 {now:.0%}。", "Runs that {what} rose from {before:.0%} to {now:.0%}."
)
_MORE_TOKENS = Text(
    "每次运行的 token 中位数从 {before:,.0f} 升到 {now:,.0f}。",
    "The median of tokens a run rose from {before:,.0f} to {now:,.0f}.",
)
_SLOWER = Text(
    "用时中位数从 {before:.1f} 秒升到 {now:.1f} 秒。",
    "The median time rose from {before:.1f} s to {now:.1f} s.",
)


@frozen
class Summary:
    runs: int
    # These four count runs, since one bad run repeats its fault.
    failures: int
    stalls: int
    trimmed: int
    tool_failures: int
    tokens: int
    # Medians. That of tokens is over the runs that used a model.
    tokens_a_run: int
    median_s: float
    lesson_hits: int
    lesson_characters: int


@frozen
class Comparison:
    verdict: Verdict
    reasons: tuple[Text, ...] = ()


def sum_up(runs: Sequence[Run]) -> Summary:
    return Summary(
        len(runs),
        sum(map(_failed, runs)),
        sum(map(_stalled, runs)),
        sum(map(_was_trimmed, runs)),
        sum(map(_had_tool_fail, runs)),
        sum(run.tokens for run in runs),
        round(median(_tokens(runs) or [0])),
        round(median([run.took_s for run in runs] or [0.0]), 1),
        sum(run.lesson_hits for run in runs),
        sum(run.lesson_characters for run in runs),
    )


def compare(now: Sequence[Run], before: Sequence[Run]) -> Comparison:
    if min(len(now), len(before)) < FEWEST_RUNS:
        return Comparison("N/A", (_TOO_FEW.fill(now=len(now), before=len(before), fewest=FEWEST_RUNS),))
    worse = [*_worse_shares(now, before), *_worse_medians(now, before)]
    verdict: Verdict = "FAIL" if any(is_grave for is_grave, _ in worse) else "WARN" if worse else "PASS"
    return Comparison(verdict, tuple(reason for _, reason in worse))


def _failed(run: Run) -> bool:
    return run.outcome in ("failed", "stopped")


def _stalled(run: Run) -> bool:
    return any(step.status == "stalled" for step in run.steps)


def _was_trimmed(run: Run) -> bool:
    return bool(run.trims)


def _had_tool_fail(run: Run) -> bool:
    return any(step.status == "failed" for step in run.steps)


def _tokens(runs: Sequence[Run]) -> list[float]:
    return [run.tokens for run in runs if run.tokens]


# Each with whether it can fail a period. The others may be a platform's doing, or a long conversation's.
_SHARES: Sequence[tuple[Callable[[Run], bool], bool, Text]] = (
    (_failed, True, Text("失败", "failed")),
    (_stalled, True, Text("停滞", "stalled")),
    (_was_trimmed, False, Text("上下文被裁剪", "had context trimmed")),
    (_had_tool_fail, False, Text("工具出错", "had a tool fail")),
)


def _worse_shares(now: Sequence[Run], before: Sequence[Run]) -> Iterator[tuple[bool, Text]]:
    """Whether each is grave, and the reason."""
    from scipy.stats import fisher_exact

    for happened, can_fail, what in _SHARES:
        here, there = sum(map(happened, now)), sum(map(happened, before))
        rise = here / len(now) - there / len(before)
        counts = np.array([[here, len(now) - here], [there, len(before) - there]])
        chance = fisher_exact(counts, alternative="greater").pvalue
        if rise >= WARN_RISE and chance < WARN_CHANCE:
            is_grave = can_fail and rise >= FAIL_RISE and bool(chance < FAIL_CHANCE)
            yield is_grave, _ROSE.fill(what=what, now=here / len(now), before=there / len(before))


def _worse_medians(now: Sequence[Run], before: Sequence[Run]) -> Iterator[tuple[bool, Text]]:
    here, there = _tokens(now), _tokens(before)
    if _grew(here, there, WARN_GROWTH, WARN_CHANCE):
        is_grave = _grew(here, there, FAIL_GROWTH, FAIL_CHANCE)
        yield is_grave, _MORE_TOKENS.fill(now=median(here), before=median(there))
    here, there = [run.took_s for run in now], [run.took_s for run in before]
    if median(here) - median(there) >= NOTICEABLE_S and _grew(here, there, WARN_GROWTH, WARN_CHANCE):
        yield False, _SLOWER.fill(now=median(here), before=median(there))


def _grew(now: Sequence[float], before: Sequence[float], growth: float, chance: float) -> bool:
    from scipy.stats import mannwhitneyu

    return (
        min(len(now), len(before)) >= FEWEST_RUNS
        and median(now) >= growth * median(before)
        and bool(mannwhitneyu(now, before, alternative="greater").pvalue < chance)
    )
