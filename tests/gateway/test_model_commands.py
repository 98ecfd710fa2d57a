import json

from tests.running import daemon, run, run_json
from tests.standins.critic import Critic
from tests.standins.network import on_socket

KEY = "sk-the-right-key"


def test_a_model_is_added_checked_counted_and_removed(tmp_path):
    with on_socket(Critic(key=KEY)) as url, daemon(tmp_path):
        added = run(
            tmp_path, "models", "add", "main", "--model", "small", "--base-url", url, typed="sk-wrong\n"
        )
        assert added.returncode == 0, added.stderr
        checked = run(tmp_path, "doctor", "--json")
        failed = [check["name"] for check in json.loads(checked.stdout)["checks"] if not check["ok"]]
        assert (checked.returncode, failed) == (1, ["llm.main"])

        run(tmp_path, "models", "set", "main", "--key", typed=f"{KEY}\n")
        assert "Connected" in run(tmp_path, "models", "test", "main").stdout
        run_json(tmp_path, "config", "set", "llm.daily_tokens", "5000")
        said = [run(tmp_path, *command).stdout for command in (["usage"], ["traces", 2], ["config", "show"])]
        assert "of 5,000 tokens" in said[0] and "Chat and tests" in said[0]
        assert "Fixing a bicycle chain" in said[1]
        assert 'llm.instances.main.api_key = "****"' in said[2] and "default_chain" not in said[2]
    assert [path.name for path in tmp_path.iterdir() if KEY.encode() in path.read_bytes()] == ["secrets.json"]
    assert run_json(tmp_path, "models", "remove", "main")["config"]["llm"]["chain"] == []
