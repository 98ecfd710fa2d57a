"""Schemathesis against a real daemon. For a long run, set FUZZ_EXAMPLES and FUZZ_SEED."""

import json
import os
import subprocess
import sys

import pytest

import tests.running
from gateway.operations import table
from gateway.operations.operation import Access
from tests.gateway.test_openapi import described
from tests.running import daemon, write_catalogue
from tests.samples import videos

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# They name this computer's files, or change what it runs or who can get in.
NOT_FUZZED = [
    one.name
    for one in table.OPERATIONS.values()
    if one.access in (Access.LOCAL, Access.OWN_PAGE, Access.OWNER) and one not in (table.INIT, table.EXPORT)
]
# Asking for a task says that a browser is there, and a login would then wait minutes for it.
NOT_FUZZED.append(table.NEXT_TASK.name)
# A 502 or a 503 is an answer: another server failed, or a part is restarting.
SETTINGS = '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "502", "503"]\n'


@pytest.mark.skipif(sys.platform == "win32", reason="there trio connects to itself, which the seal refuses")
def test_schemathesis_finds_no_500_and_no_answer_of_the_wrong_shape(tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tests.running, "COMMAND", [sys.executable, "-m", "tests.gateway.sealed"])
    (tmp_path / "schemathesis.toml").write_text(SETTINGS, encoding="utf-8")
    with daemon(home) as running:
        token = json.loads((home / "daemon.json").read_bytes())["token"]
        running.http.headers["Authorization"] = f"Bearer {token}"
        catalogue = write_catalogue(tmp_path / "catalogue.jsonl", videos(30))
        running.http.post("/interests", json={"interests": ["天文"]}).raise_for_status()
        running.http.post("/subscriptions/file", json={"address": str(catalogue)}).raise_for_status()
        running.http.post("/discover").raise_for_status()
        assert running.http.get("/recommendations").json()["items"]
        examples = os.environ.get("FUZZ_EXAMPLES")
        fuzzed = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{running.url}/api/openapi.json"),
                *("--checks", CHECKS, "--header", f"Authorization: Bearer {token}", "--max-redirects", "0"),
                *("--seed", os.environ.get("FUZZ_SEED", "1"), "--max-examples", examples or "5"),
                *("--phases", "coverage,fuzzing" if examples else "fuzzing", "--generation-database", "none"),
                *("--request-timeout", "60"),
                *("--suppress-health-check", "all", "--warnings", "off", "--no-shrink", "--no-color"),
                *(f"--exclude-operation-id={name}" for name in NOT_FUZZED),
            ],
            cwd=tmp_path,
            env=os.environ | {"no_proxy": "*"},
            capture_output=True,
            encoding="utf-8",
        )
        assert fuzzed.returncode == 0, fuzzed.stdout + fuzzed.stderr
        assert f"Tested: {len(described()) - len(NOT_FUZZED) - 1}" in fuzzed.stdout, fuzzed.stdout
        assert [one for one in running.http.get("/actors").json()["items"] if one["restarts"]] == []
