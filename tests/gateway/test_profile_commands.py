import json
from contextlib import nullcontext

import pytest
import trio
from trio_websocket import open_websocket_url

from tests.running import daemon, exported, run, run_json, write_bookmarks, write_catalogue
from tests.samples import about, videos

VIDEOS = videos(30)
SECRET = {**videos(1, first=9000)[0], "title": "黑洞 我的秘密日记"}


def set_up(home, outside):
    history = write_bookmarks(outside / "b.html", [*about("美食", VIDEOS)[:12], SECRET])
    run_json(home, "import", history)
    run_json(home, "sources", "add", write_catalogue(outside / "c.jsonl", VIDEOS))
    return history


def test_the_profile_is_shown_edited_and_undone_from_the_command_line(tmp_path):
    home = tmp_path / "home"
    assert "nothing about you" in run(home, "profile").stdout
    set_up(home, tmp_path)
    run_json(home, "discover")
    summary = run_json(home, "profile")
    assert summary["personality_portrait"] in run(home, "profile").stdout
    assert "Saved" in run(home, "profile", "evidence", *summary["likes"][0]["events"]).stdout
    assert run_json(home, "profile", "guess", summary["speculative_interests"][0]["domain"], "reject")["ok"]
    run_json(home, "profile", "edit", "surface.exploration_openness", "set", "0.8")
    assert run_json(home, "profile")["exploration_openness"] == 0.8
    run_json(home, "profile", "undo", run_json(home, "profile", "changes")["items"][0]["id"])
    assert run_json(home, "profile")["exploration_openness"] == summary["exploration_openness"]
    refused = run(home, "forget", "--since", "last week")
    assert (refused.returncode, "not a date" in refused.stderr) == (1, True)


@pytest.mark.parametrize("with_daemon", [False, True])
def test_forgotten_text_is_in_no_file_and_cannot_be_imported_again(tmp_path, with_daemon):
    def holding():
        return [
            path.name
            for path in home.iterdir()
            if path.is_file() and "秘密日记".encode() in path.read_bytes()
        ]

    home = tmp_path / "home"
    history = set_up(home, tmp_path)
    with daemon(home) if with_daemon else nullcontext():
        assert run_json(home, "forget", "--matching", "秘密日记")["events"] == 1
        assert holding()
        assert run_json(home, "forget", "--matching", "秘密日记", "--yes")["events"] == 1
        assert run_json(home, "import", history)["imported"] == 0
        assert (holding(), len(exported(home, "event"))) == ([], 12)


async def test_set_up_and_a_probe_are_told_on_the_stream(tmp_path):
    with daemon(tmp_path) as running:
        refused = running.http.post("/init")
        assert (refused.status_code, refused.json()["error"]) == (409, "no_sources_selected")
        async with open_websocket_url(f"{running.url.replace('http', 'ws')}/api/runtime-stream") as stream:
            assert running.http.post("/init", json={"sources": ["catalog"]}).status_code == 202
            running.http.post("/interests", json={"interests": ["美食, 天文, 篮球, 园艺, 吉他"]})
            run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", VIDEOS))
            frames = {}
            with trio.fail_after(60):
                while not {"init_completed", "interest.probe"} <= frames.keys():
                    frame = json.loads(await stream.get_message())
                    frames[frame["type"]] = frame
    assert (frames["init_completed"]["stage"], frames["init_completed"]["total"]) == (4, 4)
    assert frames["interest.probe"]["domain"] in frames["interest.probe"]["question"]
