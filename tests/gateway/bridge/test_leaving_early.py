"""A host that stops reading before it has its answer."""

import json
import os
import subprocess
import sys

import pytest

from tests.running import COMMAND

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")


def unread(home, *words, typed=b""):
    """The exit code and stderr."""
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as output:
        command = [*COMMAND, "--home", str(home), *words]
        ended = subprocess.run(command, input=typed, stdout=output, stderr=subprocess.PIPE, timeout=60)
    return ended.returncode, ended.stderr.decode()


@pytest.mark.parametrize(
    ("command", "code"),
    [("capabilities", 0), ("emit-skill-descriptors", 0), ("--help", 0), ("get-profile", 1)],
)
def test_the_bridge_ends_quietly_with_the_code_of_its_answer(tmp_path, command, code):
    assert unread(tmp_path, "bridge", command) == (code, "")


def test_the_mcp_server_ends_quietly(tmp_path):
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    assert unread(tmp_path, "mcp", typed=f"{json.dumps(hello)}\n".encode()) == (0, "")
