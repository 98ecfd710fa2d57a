"""What to paste into another agent, so that it finds this installation and this home."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from attrs import frozen

from gateway.bridge.negotiation import SKILL_PACK


@frozen
class Snippets:
    mcp_settings: str
    mcp_command: str
    bridge_command: str
    skill_pack: str


def snippets_for(
    home: Path, interpreter: Path = Path(sys.executable), system: str = sys.platform
) -> Snippets:
    # Started at login on Windows, we are pythonw, which has no streams to talk over.
    program = str(interpreter.with_name(interpreter.name.replace("pythonw", "python")))
    # -P, so that nothing in the agent's own folder is taken for one of our modules.
    words = ["-P", "-m", "openbiliclaw", "--home", str(home)]
    line = subprocess.list2cmdline if system == "win32" else shlex.join
    servers = {"mcpServers": {"openbiliclaw": {"command": program, "args": [*words, "mcp"]}}}
    return Snippets(
        json.dumps(servers, ensure_ascii=False, indent=2),
        line([program, *words, "mcp"]),
        line([program, *words, "bridge"]),
        str(SKILL_PACK),
    )
