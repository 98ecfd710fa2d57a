"""The trace of each run of the agent: private files in a folder for each day, which has an index."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import asdict, frozen
from cattrs import BaseValidationError

from storage.home import cannot_write, write_private
from storage.local_time import local_time
from storage.packing import encodable, unpack
from storage.records import clean_text
from storage.traces import Trim

KEPT_DAYS = 90
INDEXED_CHARACTERS = 80

Moment: TypeAlias = Literal["first_step", "skill", "review", "on_demand"]


@frozen
class Offered:
    """Lessons that were put in the prompt."""

    moment: Moment
    hits: int
    characters: int


@frozen
class Step:
    tool: str
    arguments: str
    observation: str
    status: Literal["ok", "failed", "stalled", "offered"]
    # What the watchdog did about it: retry, replan, ask_user or stop.
    watchdog: str = ""
    took_s: float = 0.0
    # Why it failed, if not for anything about this one request.
    fault: Literal["", "arguments", "outage"] = ""


@frozen
class Run:
    turn_id: str
    at_s: float
    session: str
    message: str
    outcome: Literal["answered", "asked_user", "stopped", "failed"]
    reply: str = ""
    problem: str = ""
    plans: tuple[tuple[str, ...], ...] = ()
    steps: tuple[Step, ...] = ()
    trims: tuple[Trim, ...] = ()
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    took_s: float = 0.0
    lessons: tuple[Offered, ...] = ()

    @property
    def lesson_hits(self) -> int:
        return sum(offered.hits for offered in self.lessons)

    @property
    def lesson_characters(self) -> int:
        return sum(offered.characters for offered in self.lessons)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def save(folder: Path, run: Run) -> None:
    """Blocks. One caller at a time."""
    at = local_time(run.at_s)
    day = folder / at.date().isoformat()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        day.mkdir(mode=0o700, exist_ok=True)
        # A client makes the turn's id, and a turn may run twice.
        stem = f"{at:%H%M%S}-{hashlib.sha256(run.turn_id.encode('utf-8', 'replace')).hexdigest()[:8]}"
        name = next(
            name for number in count(1) if not (day / f"{(name := f'{stem}-{number}')}.json").exists()
        )
        _write(day / f"{name}.json", json.dumps(asdict(run), ensure_ascii=False, indent=2))
        _write(day / f"{name}.md", "\n\n".join(_as_markdown(run)))
        _index(day)
    except OSError as error:
        raise cannot_write(day, error) from error
    prune(folder, run.at_s)


def prune(folder: Path, now_s: float) -> None:
    for its_date, old in _days(folder):
        if its_date < local_time(now_s).date() - timedelta(days=KEPT_DAYS):
            # If a file there is open, the next run tries again.
            shutil.rmtree(old, ignore_errors=True)


def load(folder: Path, first: date, last: date) -> tuple[list[Run], int]:
    """The runs of these local days, oldest first, and how many files could not be read."""
    found = [
        run for its_date, day in _days(folder) if first <= its_date <= last for run in _read(day).values()
    ]
    return sorted(filter(None, found), key=lambda run: run.at_s), found.count(None)


def wipe(folder: Path) -> None:
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise cannot_write(Path(error.filename or folder), error) from error


def _days(folder: Path) -> Iterator[tuple[date, Path]]:
    for day in folder.glob("????-??-??"):
        with suppress(ValueError):
            yield date.fromisoformat(day.name), day


def _read(day: Path) -> dict[str, Run | None]:
    found: dict[str, Run | None] = {}
    for path in sorted(day.glob("[0-9]*.json")):
        try:
            found[path.stem] = run = unpack(path.read_text(encoding="utf-8-sig"), Run)
            local_time(run.at_s)
        except (OSError, ValueError, TypeError, OverflowError, BaseValidationError):
            found[path.stem] = None
    return found


def _write(path: Path, text: str) -> None:
    # A model's reply may hold half of a surrogate pair.
    write_private(path, encodable(text) + "\n")


def _index(day: Path) -> None:
    """Made afresh from the runs, so that a crash between two files leaves no lasting gap."""
    rows = [_summary(name, run) for name, run in _read(day).items() if run]
    _write(day / "index.jsonl", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
    heading = "| 时间 Time | 结果 Outcome | 步数 Steps | Tokens | 秒 Seconds | 消息 Message |"
    _write(
        day / "index.md", "\n".join([f"# {day.name}\n", heading, "|---" * 6 + "|", *map(_table_row, rows)])
    )


def _summary(name: str, run: Run) -> dict[str, object]:
    return {
        "name": name,
        "turn_id": run.turn_id,
        "time": f"{local_time(run.at_s):%H:%M:%S}",
        "outcome": run.outcome,
        "steps": len(run.steps),
        "tokens": run.tokens,
        "took_s": round(run.took_s, 1),
        "message": clean_text(run.message, INDEXED_CHARACTERS),
    }


def _table_row(row: Mapping[str, object]) -> str:
    cells = [f"[{row['time']}]({row['name']}.md)", row["outcome"], row["steps"], row["tokens"], row["took_s"]]
    return f"| {' | '.join(map(str, cells))} | {_inline(str(row['message']))} |"


def _as_markdown(run: Run) -> Iterator[str]:
    yield f"# {local_time(run.at_s):%Y-%m-%d %H:%M:%S} {run.outcome}"
    yield (
        f"- 对话 Turn: {_inline(run.turn_id)}\n- 会话 Session: {_inline(run.session)}\n"
        f"- 模型调用 Model calls: {run.calls}\n- Tokens: {run.input_tokens} + {run.output_tokens}\n"
        f"- 经验 Lessons: {run.lesson_hits} ({run.lesson_characters} characters)\n"
        f"- 用时 Time: {run.took_s:.1f} s"
    )
    yield from ("## 消息 Message", _block(run.message))
    for number, plan in enumerate(run.plans, 1):
        yield from (f"## 计划 Plan {number}", _block("\n".join(plan)))
    for number, step in enumerate(run.steps, 1):
        verdict = f"{step.status} → {_inline(step.watchdog)}" if step.watchdog else step.status
        yield f"## 步骤 Step {number}: {_inline(step.tool)} ({verdict}, {step.took_s:.1f} s)"
        yield from map(_block, filter(None, (step.arguments, step.observation)))
    if run.trims:
        yield "## 未发送 Trimmed"
        yield "\n".join(f"- {_inline(t.name)}: {t.count} ({t.tokens} tokens, {t.why})" for t in run.trims)
    for heading, text in (("## 问题 Problem", run.problem), ("## 回答 Reply", run.reply)):
        if text:
            yield from (heading, _block(text))


def _inline(text: str) -> str:
    """No link, picture, tag or table cell can be made of it."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", clean_text(text, 200))


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
