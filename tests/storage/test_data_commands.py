"""Backup, restore and damage, as a user meets them."""

import json

from tests.running import daemon, run, run_json
from tests.storage.lived_in import rows_of


def test_from_a_running_daemon_through_damage_and_back(tmp_path):
    home, backup, export = tmp_path / "家", tmp_path / "备份.zip", tmp_path / "导出.jsonl"
    with daemon(home) as running:
        running.http.post("/interests", json={"interests": ["围棋"]}).raise_for_status()
        made = run(home, "backup", backup)
        assert made.returncode == 0 and "Logins and keys were left out" in made.stdout, made.stderr
        assert [run(home, "export", "--output", export).returncode for _ in range(2)] == [0, 0]
        assert "is not an export" in run(home, "export", "--output", backup).stderr
        refused = run(home, "restore", backup)
        assert refused.returncode == 1 and "openbiliclaw stop" in refused.stderr
    assert json.loads(export.read_bytes().splitlines()[-1])["type"] == "end"

    damaged = (home / "openbiliclaw.db").read_bytes()[:50_000]
    (home / "openbiliclaw.db").write_bytes(damaged)
    failed = run(home, "serve", "--port", 0, "--no-browser")
    assert (failed.returncode, failed.stderr.count("\n")) == (
        1,
        1,
    ) and "openbiliclaw restore" in failed.stderr

    kept = run_json(home, "restore", backup)["kept"]
    assert (home / kept / "openbiliclaw.db").read_bytes() == damaged
    assert "围棋" in str(rows_of(home)["events"]) and "围棋" in export.read_text(encoding="utf-8")
