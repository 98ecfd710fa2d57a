"""The `completion` command. It prints a script, since typer's installer lifts PowerShell's execution policy."""

import os
from typing import Literal

import typer

from gateway.cli.declaring import help_text

_ASKING = "_OPENBILICLAW_COMPLETE"
# Typer's own takes over the Tab key, and its Chinese hints are garbled where PowerShell expects GBK.
_POWERSHELL = """\
Register-ArgumentCompleter -Native -CommandName openbiliclaw -ScriptBlock {
    param($word, $command, $cursor)
    $before = @($command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor })
    $env:COMP_WORDS = (@($before.Extent.Text) + $word) -join " "
    $env:COMP_CWORD = $before.Count
    $env:_OPENBILICLAW_COMPLETE = "complete_bash"
    try { openbiliclaw | Where-Object { $_ -and $_ -ne $word } }
    finally { Remove-Item Env:COMP_WORDS, Env:COMP_CWORD, Env:_OPENBILICLAW_COMPLETE }
}"""

top_level = typer.Typer()


@top_level.command(help=help_text("输出命令补全脚本。", "Print a script for Tab completion."))
def completion(shell: Literal["bash", "zsh", "fish", "powershell"]) -> None:
    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    if shell == "powershell":
        print(_POWERSHELL)
    else:
        print(get_completion_script(prog_name="openbiliclaw", complete_var=_ASKING, shell=shell))


def listen_for_tab() -> None:
    """The script runs the program with a variable set, and typer then answers in place of any command."""
    if os.environ.get(_ASKING):
        # Imported late: typer does not promise these names, and losing them must not stop other commands.
        from typer.completion import completion_init  # type: ignore[attr-defined]

        completion_init()
