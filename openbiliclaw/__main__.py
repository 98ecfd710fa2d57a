"""The `openbiliclaw` command."""

import sys
from pathlib import Path

__all__ = ["main"]


def main() -> None:
    # A host runs the bridge for every step, and typer alone would take all the time that `capabilities` has.
    match sys.argv[1:]:
        case ["bridge", *words]:
            _bridge(None, words)
        case ["--home", home, "bridge", *words]:
            _bridge(Path(home), words)
        case _:
            from gateway.cli import app

            app.main()


def _bridge(home: Path | None, words: list[str]) -> None:
    from gateway.cli import bridge_commands

    sys.exit(bridge_commands.main(home, words))


if __name__ == "__main__":
    main()
