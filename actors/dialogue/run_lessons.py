"""The lessons that one run leaves. None ever repeats what a tool said."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from attrs import evolve

from actors.contracts.world import DAY_S
from actors.dialogue.toolbox import Toolbox
from actors.memory.lessons.book import USUAL_LIFE_S, quotable
from actors.memory.lessons.environment import CHAT_MODEL, VERSION, fingerprint, of_skill
from actors.taste.words import folded
from storage.lessons import Lesson, State, digest
from storage.runs import Run, Step
from storage.wording import Text

# Outages pass.
OUTAGE_LIFE_S = DAY_S

_WORKED = Text("说“{words}”时，用 {tools} 办成了。", "For “{words}”, calling {tools} worked.")
_GOT_NOWHERE = Text("说“{words}”时，用 {tools} 没有结果。", "For “{words}”, calling {tools} got nowhere.")
_SKILL_WORKED = Text(
    "技能 {skill}：调用 {tools} 办成过事。", "With the skill {skill}, calling {tools} has worked."
)
_FAULTS = {
    "outage": Text(
        "工具 {tool} 最近重试后仍然失败。再失败就换个办法，或者直说。",
        "The tool {tool} lately failed even when tried again. If it fails again, try another way or say so.",
    ),
    "arguments": Text(
        "调用工具 {tool} 时写错过参数，要严格按它的格式来写。",
        "The tool {tool} was called with the wrong arguments. Keep exactly to its schema.",
    ),
}


def lessons_of(run: Run, toolbox: Toolbox, environment: Mapping[str, str]) -> Iterator[Lesson]:
    # A model can make up a tool's name, or take one from what it fetched.
    steps = [step for step in run.steps if toolbox.has(step.tool)]
    for tool in dict.fromkeys(step.tool for step in steps):
        own = [step for step in steps if step.tool == tool]
        yield from _of_tool(run, own, toolbox.skill_of(tool), environment)
    if run.outcome != "failed" and steps:
        yield from _of_method(run, steps, toolbox, environment)


def _of_tool(run: Run, steps: Sequence[Step], skill: str, environment: Mapping[str, str]) -> Iterator[Lesson]:
    tool = steps[0].tool
    for fault, text in _FAULTS.items():
        is_outage = fault == "outage"
        has_happened = steps[-1].fault == fault if is_outage else any(step.fault == fault for step in steps)
        if has_happened or (is_outage and steps[-1].status == "ok"):
            yield Lesson(
                digest(fault, skill, tool),
                text.fill(tool=tool),
                "failed",
                "agent",
                run.at_s,
                about=skill or tool,
                personal=False,
                fingerprint=fingerprint(
                    environment, [VERSION, of_skill(skill), "" if is_outage else CHAT_MODEL]
                ),
                lasts_s=OUTAGE_LIFE_S if is_outage else USUAL_LIFE_S,
                state=State.LIVE if has_happened else State.DISPROVED,
            )


def _of_method(
    run: Run, steps: Sequence[Step], toolbox: Toolbox, environment: Mapping[str, str]
) -> Iterator[Lesson]:
    useful = [step for step in steps if step.status == "ok"]
    has_worked = run.outcome == "answered" and steps[-1].status == "ok"
    skills = sorted({toolbox.skill_of(step.tool) for step in steps} - {""})
    under = fingerprint(environment, [VERSION, CHAT_MODEL, *map(of_skill, skills)])
    learned = Lesson("", _WORKED, "worked", "agent", run.at_s, fingerprint=under, lasts_s=USUAL_LIFE_S)
    for skill in skills if has_worked else ():
        tools = _in_order([step for step in useful if toolbox.skill_of(step.tool) == skill])
        # That the skill "search" is used by calling `search` is no news.
        if tools not in ("", skill):
            text = _SKILL_WORKED.fill(skill=skill, tools=tools)
            yield evolve(
                learned, subject=digest("skill", skill, tools), text=text, about=skill, personal=False
            )
    if not (words := quotable(run.message)):
        return
    learned = evolve(learned, subject=digest("request", folded(words)), cue=words)
    # An outage says nothing of the method, and an offer waits for the user's word.
    is_in_vain = all(step.status in ("failed", "stalled") and not step.fault for step in steps)
    if has_worked:
        # One call of a tool that is always at hand is nothing to remember, but it refutes a failure.
        state = State.LIVE if skills or len(steps) > 1 else State.DISPROVED
        yield evolve(learned, text=_WORKED.fill(words=words, tools=_in_order(useful)), state=state)
    elif is_in_vain or run.outcome != "answered":
        yield evolve(learned, text=_GOT_NOWHERE.fill(words=words, tools=_in_order(steps)), kind="failed")


def _in_order(steps: Sequence[Step]) -> str:
    return " → ".join(tool for tool, _ in groupby(step.tool for step in steps))
