"""What every module that declares commands needs. It must stay quick to import, for `--help`."""

from typing import Annotated

import typer

from storage.wording import Text, system_language


def help_text(zh: str, en: str) -> str:
    return Text(zh, en).say(system_language())


def group(zh: str, en: str) -> typer.Typer:
    # Typer's own tracebacks print local variables, which may hold secrets.
    return typer.Typer(
        help=help_text(zh, en), add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


AsJson = Annotated[
    bool, typer.Option("--json", help=help_text("只输出一个 JSON 对象。", "Print one JSON object."))
]
