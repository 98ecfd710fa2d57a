"""One command of the bridge. Those that need no home load nothing that a home would."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from gateway.bridge import envelope, flags, negotiation
from gateway.bridge.declaring import Json, Skill
from gateway.cli.bridge_output import write
from gateway.cli.process import prepare_process
from storage.wording import system_language

INTERRUPTED = 130


def main(chosen_home: Path | None, words: Sequence[str]) -> int:
    """The exit code."""
    prepare_process()
    try:
        command, given = flags.parse(words, system_language(), offers_help=True)
    except flags.BadUsage as mistake:
        print(f"{mistake.usage}{flags.PROGRAM}: error: {mistake}", file=sys.stderr)
        return 2
    except SystemExit:
        # The help is still in the buffer.
        write("")
        raise
    if command == flags.LISTEN:
        from gateway.cli.bridge_listening import listen

        return listen(chosen_home, given["ws_url"] or "", given["events"] or "")
    if command in negotiation.BY_COMMAND:
        answer = envelope.success(negotiation.BY_COMMAND[command]())
    else:
        try:
            answer = _at_home(chosen_home, flags.BY_COMMAND[command], given)
        except KeyboardInterrupt:
            return INTERRUPTED
    write(f"{envelope.line_of(answer)}\n")
    return 0 if answer["ok"] else 1


def _at_home(chosen_home: Path | None, skill: Skill, given: Json) -> Json:
    import trio

    from gateway.cli.bridge_session import envelope_at
    from storage.home import Home

    # A library or a third party's skill may print.
    with redirect_stdout(sys.stderr):
        return trio.run(
            envelope_at,
            Home.locate(chosen_home),
            skill,
            given,
            restrict_keyboard_interrupt_to_checkpoints=True,
        )
