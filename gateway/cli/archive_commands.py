"""`archive`, and the `archives` commands."""

import sys
from pathlib import Path

from gateway.cli import phrases
from gateway.cli.session import Session, in_session
from gateway.cli.terminal import Json, Outcome, Terminal, harmless
from gateway.operations import table
from storage.decoding import decode
from storage.home import Home, cannot_read
from storage.wording import Refusal, Text

_HOW_TO_PASTE = Text(
    "补正文：openbiliclaw archives paste {id} 文件", "To supply it: openbiliclaw archives paste {id} FILE"
)
_HOW_TO_SWITCH = Text(
    "打开 Chromium：openbiliclaw config set library.use_chromium true",
    "To turn Chromium on: openbiliclaw config set library.use_chromium true",
)
_HOW_TO_END = Text(
    "请粘贴正文，然后另起一行按 Ctrl+D（Windows 上是 Ctrl+Z 再回车）。",
    "Paste the text, then press Ctrl+D on a new line (on Windows, Ctrl+Z and Enter).",
)
_NO_TEXT = Text(
    "{file} 不是文本文件。请把其中的文字另存为 .txt。", "{file} is not a text file. Save its words as .txt."
)


async def add(session: Session, link: str) -> Outcome:
    return _ending(session, await session.call_with_progress(table.ARCHIVE, link=link, wait=True))


async def retry(session: Session, number: int) -> Outcome:
    return _ending(session, await session.call_with_progress(table.RETRY_ARCHIVE, id=number, wait=True))


async def listing(session: Session, status: str, query: str, limit: int, offset: int) -> Outcome:
    result = await session.call(table.ARCHIVES, status=status, query=query, limit=limit, offset=offset)
    lines: list[str | Text] = []
    for task in result["items"]:
        lines += [
            _heading(task),
            *(f"  {line}" for line in (task["title"] and task["url"], task["note"]) if line),
        ]
    lines += phrases.next_page(result, offset)
    return Outcome(result, lines or [Text("没有这样的存档。", "There are none.")])


async def status(session: Session, number: int) -> Outcome:
    return _told(session, (await session.call(table.ARCHIVED, id=number))["task"])


async def read(session: Session, number: int) -> Outcome:
    page = await session.call(table.ARCHIVED, id=number)
    task = page["task"]
    if task["status"] != "archived":
        raise Refusal(Text.verbatim(task["note"] or task["status_label"]))
    # A listing of code is kept as it came, control characters and all.
    lines = [task["title"], task["url"], "", harmless(page["markdown"])]
    return Outcome(task | {"markdown": page["markdown"]}, lines)


def paste(chosen_home: Path | None, as_json: bool, number: int, file: Path | None, title: str) -> None:
    """The text is read first, so that the home is not held while someone types."""
    terminal = Terminal(Home.locate(chosen_home), as_json)

    async def supply(session: Session) -> Outcome:
        return _told(
            session, await session.call_with_progress(table.SUPPLY_TEXT, id=number, text=text, title=title)
        )

    with terminal.reporting_failure():
        text = _text_of(terminal, file)
        outcome = in_session(terminal, supply)
    terminal.finish(outcome)


async def remove(session: Session, number: int) -> Outcome:
    return Outcome(await session.call(table.REMOVE_ARCHIVE, id=number), [phrases.REMOVED])


def _text_of(terminal: Terminal, file: Path | None) -> str:
    is_piped = file is None or str(file) == "-"
    if is_piped and sys.stdin.isatty():
        terminal.tell(_HOW_TO_END)
    try:
        data = file.expanduser().read_bytes() if file and not is_piped else sys.stdin.buffer.read()
    except OSError as error:
        raise cannot_read(file or "-", error) from error
    if "\0" in (text := decode(data)) or text.startswith("%PDF-"):
        raise Refusal(_NO_TEXT.fill(file=file or "-"))
    return text


def _ending(session: Session, task: Json) -> Outcome:
    """A link that waits for its text has been kept, which is no failure."""
    told = _told(session, task)
    if task["status"] in ("archived", "awaiting_manual_input"):
        return told
    return Outcome(told.result, [_heading(task)], task["note"] or task["status_label"])


def _told(session: Session, task: Json) -> Outcome:
    # Only here is a local path known: the operations give none.
    path = str(session.terminal.home.archive / task["folder"] / task["files"][0]) if task["files"] else None
    facts = " · ".join(filter(None, (task["topic"], task["author"], task["date"])))
    lines: list[str | Text] = [f"  {line}" for line in (facts, task["summary"], path, task["note"]) if line]
    if task["wants_chromium"]:
        lines.append(_HOW_TO_SWITCH)
    if task["status"] == "awaiting_manual_input":
        lines.append(_HOW_TO_PASTE.fill(id=task["id"]))
    return Outcome(
        {"status": task["status"], "title": task["title"], "path": path} | task, [_heading(task), *lines]
    )


def _heading(task: Json) -> str:
    return f"#{task['id']} [{task['status_label']}] {task['title'] or task['url']}"
