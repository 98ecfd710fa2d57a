"""`openbiliclaw bridge`, under the name that existing hosts run. `OPENBILICLAW_HOME` chooses the home."""

import sys
from collections.abc import Sequence

from gateway.cli import bridge_commands


def main(argv: Sequence[str] | None = None) -> int:
    return bridge_commands.main(None, sys.argv[1:] if argv is None else argv)


if __name__ == "__main__":
    sys.exit(main())
