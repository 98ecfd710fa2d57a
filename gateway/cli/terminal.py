"""What a command prints: results on stdout, and progress and failures on stderr."""

import io
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any, TypeAlias

import typer
from attrs import frozen

from gateway.operations.wire import encode
from storage.home import Home
from storage.settings_file import load_settings
from storage.wording import Language, Refusal, Text, system_language
from supervision.supervisor import GaveUp

Json: TypeAlias = dict[str, Any]

# Every control but the tab and the line end, and the marks that make text read in another order.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@frozen
class Outcome:
    # What `--json` prints, and what people read instead.
    result: Json
    lines: Sequence[str | Text] = ()
    failure: str | Text | None = None


class Terminal:
    def __init__(self, home: Home, as_json: bool = False) -> None:
        self.home, self._as_json = home, as_json
        self.language: Language = system_language()
        # The command reports a mistake when it needs the settings.
        with suppress(Refusal):
            self.language = load_settings(home).language_or(self.language)

    def said(self, line: str | Text) -> str:
        return line.say(self.language) if isinstance(line, Text) else line

    def tell(self, line: str | Text) -> None:
        print(self.said(line), file=sys.stderr, flush=True)

    def finish(self, outcome: Outcome) -> None:
        for line in [encode(outcome.result).decode()] if self._as_json else outcome.lines:
            print(self.said(line), flush=True)
        if outcome.failure:
            self.tell(outcome.failure)
            raise typer.Exit(1)

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except (Refusal, GaveUp) as error:
            why = error.text if isinstance(error, Refusal) else stopped_by(error, self.home)
            self.finish(Outcome({"ok": False, "error": self.said(why)}, failure=why))


def harmless(text: str) -> str:
    """What a model or a platform wrote can then not steer the terminal."""
    return _CONTROLS.sub("", text)


def qr_drawing(url: str) -> str:
    import segno

    segno.make_qr(url).terminal(drawn := io.StringIO(), compact=True)
    return drawn.getvalue()


def named_path(typed: Path) -> Path:
    """Windows' shells leave ~ as it is, and the daemon has another current folder."""
    return typed.expanduser().absolute()


def stopped_by(error: GaveUp, home: Home) -> Text:
    stopped = Text("因故障停止（{error}）。详情见 {log}。", "Stopped by a fault ({error}). See {log}.")
    return stopped.fill(error=error, log=home.log)


def keep_log(home: Home) -> None:
    logging.basicConfig(handlers=[_log_file(home)], force=True)
    # Only our own notes below a warning: libraries log addresses, which may hold keys.
    logging.getLogger("actors").setLevel(logging.INFO)


@contextmanager
def keeping_log(home: Home) -> Iterator[None]:
    """In a process that outlives its hold on the home, and whose other logging may be someone else's."""
    ours = [logging.getLogger(package) for package in ("gateway", "actors", "storage", "supervision")]
    with closing(_log_file(home)) as handler:
        for logger in ours:
            logger.addHandler(handler)
        try:
            yield
        finally:
            for logger in ours:
                logger.removeHandler(handler)


def _log_file(home: Home) -> logging.Handler:
    handler = RotatingFileHandler(home.log, maxBytes=2**20, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    return handler


@contextmanager
def progress_display() -> Iterator[Callable[[Sequence[Json]], None]]:
    """Yield a function that shows the daemon's current work: as bars in a terminal, else as lines."""
    if not sys.stderr.isatty():
        yield _line_printer()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, TaskID] = {}

        def show(work: Sequence[Json]) -> None:
            fractions = {line["message"]: line["fraction"] for line in work}
            for message in tasks.keys() - fractions.keys():
                bars.remove_task(tasks.pop(message))
            for message, fraction in fractions.items():
                if message not in tasks:
                    tasks[message] = bars.add_task(message, total=None if fraction is None else 1)
                bars.update(tasks[message], completed=fraction)

        yield show


def _line_printer() -> Callable[[Sequence[Json]], None]:
    printed: set[str] = set()

    def show(work: Sequence[Json]) -> None:
        for line in work:
            text = line["message"] + (f" {int(line['fraction'] * 10) * 10}%" if line["fraction"] else "")
            if text not in printed:
                printed.add(text)
                print(text, file=sys.stderr, flush=True)

    return show
