"""The `openbiliclaw` command."""

import os
import sys
from pathlib import Path

__all__ = ["main"]


def main() -> None:
    _leave_ascii()
    # A host runs the bridge for every step, and typer alone would take all the time that `capabilities` has.
    match sys.argv[1:]:
        case ["bridge", *words]:
            _bridge(None, words)
        case ["--home", home, "bridge", *words]:
            _bridge(Path(home), words)
        case _:
            from gateway.cli import app

            app.main()


def _leave_ascii() -> None:
    """In a bare C locale Python can read no Chinese argument or file name, and only a new start mends that."""
    if sys.getfilesystemencoding() == "ascii":
        # The variable is for our child processes. The flag is for a Python that ignores variables.
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})


def _bridge(home: Path | None, words: list[str]) -> None:
    from gateway.cli import bridge_commands

    sys.exit(bridge_commands.main(home, words))


if __name__ == "__main__":
    # -m puts the working folder first, where a `storage` or a `gateway` of the user's would hide ours.
    if Path(sys.path[0]) == Path.cwd() != Path(__file__).parents[1]:
        del sys.path[0]
    main()
