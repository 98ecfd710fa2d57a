"""The saved lists and recall from the command line, with and without a daemon."""

import sys
from datetime import datetime, timedelta, timezone

import pytest

from tests.running import daemon, exported, run, run_json

URL = "https://example.com/coffee"


def test_what_is_saved_with_no_daemon_is_listed_found_and_exported(tmp_path):
    added = run(tmp_path, "saved", "add", URL, "--later", "--title", "手冲咖啡", "--note", "周末试试")
    assert added.stdout == "Added to Watch later.\n"
    listed = run(tmp_path, "saved", "list", "--later").stdout
    assert listed == f"Watch later: 1 in all\n- 手冲咖啡\n  {URL}\n  周末试试\n"
    [hit] = run_json(tmp_path, "memory", "search", "咖啡", "周末")["items"]
    assert (hit["text"], hit["events"], hit["url"]) == ("Saved for later “手冲咖啡”: 周末试试", [1], URL)
    assert [(one["kind"], one["note"]) for one in exported(tmp_path, "saved")] == [
        ("watch_later", "周末试试")
    ]


def test_commands_and_routes_share_the_lists_of_a_daemon(tmp_path):
    with daemon(tmp_path) as running:
        sent = {"source_platform": "web", "content_url": URL, "title": "手冲咖啡"}
        key = running.http.post("/saved/favorite", json=sent).json()["item_key"]
        assert running.http.get("/saved/favorite/status", params={"item_key": key}).json()["saved"]
        assert running.http.get("/saved/liked").status_code == 422
        assert running.http.get("/memory/search", params={"text": " "}).status_code == 422
        assert "Saved “手冲咖啡”" in run(tmp_path, "memory", "search", "那个咖啡视频呢", "--any-word").stdout
        assert run(tmp_path, "saved", "remove", URL).stdout == "Removed.\n"
        again = run(tmp_path, "saved", "remove", URL)
        assert (again.returncode, again.stderr) == (1, "That is not in Favourites.\n")
        assert running.http.get("/saved/favorite").json() == {"total": 0, "items": []}


@pytest.mark.skipif(sys.platform == "win32", reason="TZ does not choose the zone there")
@pytest.mark.parametrize("hours", [14, -12])
def test_memory_commands_tell_local_time_and_take_the_day_back(tmp_path, monkeypatch, hours):
    """At any moment, one of these zones has another date than UTC."""
    monkeypatch.setenv("TZ", f"ZONE{-hours:+}")

    def local(at):
        return datetime.fromisoformat(at).astimezone(timezone(timedelta(hours=hours)))

    day = f"{local(run_json(tmp_path, 'memory', 'remember', '喜欢猫')['item']['at']):%Y-%m-%d}"
    found = run(tmp_path, "memory", "search", "猫", "--mode", "lexical", "--time", "as_of", "--as-of", day)
    assert found.stdout.startswith(f"{day}  You asked me to remember"), found.stderr
    [search] = run_json(tmp_path, "memory", "log")["items"]
    assert run(tmp_path, "memory", "log").stdout.startswith(f"{local(search['at']):%Y-%m-%d %H:%M}  search")
    run(tmp_path, "saved", "add", URL, "--title", "手冲咖啡")
    opened = run_json(tmp_path, "memory", "open", "event:2")
    assert f"{local(opened['item']['at']):%Y-%m-%d} Saved" in opened["text"]


def test_an_empty_memory_tells_of_no_backlog_and_of_where_the_numbers_are(tmp_path):
    assert run(tmp_path, "memory", "status").stdout.startswith("By words: 0 texts can be searched.\n")
    assert "openbiliclaw memory list" in run(tmp_path, "memory", "forget", "7").stderr


def test_a_query_too_long_for_an_address_is_refused_in_words(tmp_path):
    with daemon(tmp_path):
        refused = run(tmp_path, "memory", "search", "猫" * 9000)
    assert refused.returncode and "too long" in refused.stderr and "Traceback" not in refused.stderr
