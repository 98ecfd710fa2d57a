"""The command line with no daemon, as real processes."""

import gzip
import json
import random
import subprocess
import sys

import pytest

from tests.running import exported, run, run_json, write_bookmarks, write_catalogue
from tests.samples import about, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.feeds import StandInSite
from tests.standins.network import on_socket

VIDEOS = videos(30)


def test_from_a_history_and_a_catalogue_to_cards_feedback_and_an_export(tmp_path):
    home, bookmarks = tmp_path / "home", write_bookmarks(tmp_path / "书签.html", about("园艺", VIDEOS)[:8])
    counts = [run_json(home, "import", bookmarks) for _ in range(2)]
    assert [(c["imported"], c["duplicates"], c["status"]) for c in counts] == [
        (8, 0, "complete"),
        (0, 8, "complete"),
    ]
    run_json(home, "sources", "add", write_catalogue(tmp_path / "c.jsonl", VIDEOS), "--platform", "bilibili")
    assert run_json(home, "discover")["found"] == 120
    cards = run_json(home, "recommend", "--limit", 5)["items"]
    assert [card["topic_label"] for card in cards] == ["园艺"] * 5
    run_json(home, "feedback", cards[0]["id"], "like")
    assert [record["verdict"] for record in exported(home, "recommendation")] == [
        "like",
        None,
        None,
        None,
        None,
    ]
    assert cards[0]["title"] in run(home, "export").stdout


@pytest.mark.parametrize(
    ("categories", "fitting"),
    [
        (["美食制作"], "美食"),
        (["喵星人"], "喵星人"),
        (["篮球"], "篮球"),
        (["人文历史", "健身"], "人文历史 健身"),
    ],
)
def test_forty_real_bookmarks_bring_cards_of_the_same_taste(tmp_path, shared, categories, fitting):
    catalogue = shared / "catalog" / "bilibili.jsonl.gz"
    with gzip.open(catalogue, "rt", encoding="utf-8") as lines:
        history = random.Random(2).sample(
            [v for v in map(json.loads, lines) if v["category"] in categories], 40
        )
    run_json(tmp_path, "import", write_bookmarks(tmp_path / "b.html", history))
    run_json(tmp_path, "sources", "add", catalogue)
    cards = run_json(tmp_path, "recommend", "--limit", 20)["items"]
    assert sum(any(word in card["topic_label"] for word in fitting.split()) for card in cards) >= 12
    assert not {card["bvid"] for card in cards} & {video["id"] for video in history}
    titles = {" ".join(video["title"].split()) for video in history}
    assert all(
        c["evidence"]["subject"] in titles and c["evidence"]["subject"][:20] in c["expression"] for c in cards
    )


def test_guided_set_up_with_a_feed(tmp_path):
    site = StandInSite("A blog")
    site.publish("Baking sourdough in winter")
    with on_socket(site) as url:
        guided = run(tmp_path, "init", typed=f"sourdough, cats\nmissing.html\n\n\n{url}\n")
        assert (guided.returncode, "missing.html" in guided.stderr) == (0, True)
        [card] = run_json(tmp_path, "recommend")["items"]
    assert (card["title"], card["evidence"]["subject"]) == ("Baking sourdough in winter", "sourdough")


def test_a_pasted_cookie_logs_in_and_is_kept_only_in_the_private_file(tmp_path):
    site = StandInBilibili(VIDEOS)
    site.history = VIDEOS[:3]
    with on_socket(site) as url:
        (tmp_path / "config.toml").write_text(f'sources.bilibili.base_url = "{url}"', encoding="utf-8")
        login = run(tmp_path, "sources", "login", "bilibili", "--cookie", "--json", typed=site.cookie)
        assert json.loads(login.stdout)["imported"] == 3
    secret = site.cookie.partition("SESSDATA=")[2].partition("%2C")[0]
    said = [
        login,
        run(tmp_path, "export"),
        run(tmp_path, "sources", "list", "--json"),
        run(tmp_path, "doctor"),
    ]
    assert not any(secret in one.stdout + one.stderr for one in said)
    assert [path.name for path in tmp_path.iterdir() if secret.encode() in path.read_bytes()] == [
        "secrets.json"
    ]


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        (["discover"], 1, "No source is on"),
        (["import", "missing.json"], 1, "missing.json"),
        (["sources", "add", "missing.jsonl"], 1, "missing.jsonl"),
        (["sources", "enable", "myspace"], 1, "bilibili"),
        (["recommend", "--limit", "0"], 2, "--limit"),
    ],
)
def test_a_failure_is_a_sentence_and_an_exit_code(tmp_path, arguments, code, named):
    failed = run(tmp_path, *arguments)
    assert (failed.returncode, failed.stdout) == (code, "")
    assert named in failed.stderr
    assert "Traceback" not in failed.stderr


def test_doctor_reports_broken_settings_and_messages_follow_the_language(tmp_path):
    (tmp_path / "config.toml").write_text("[pool]\ntarget = 0\n", encoding="utf-8")
    failed = run(tmp_path, "doctor", "--json")
    [problem] = [check for check in json.loads(failed.stdout)["checks"] if not check["ok"]]
    assert (failed.returncode, problem["name"], "line 2: pool.target" in problem["detail"]) == (
        1,
        "settings",
        True,
    )
    (tmp_path / "config.toml").write_text('language = "zh"\n', encoding="utf-8")
    assert "还没有打开任何来源" in run(tmp_path, "discover").stderr


def test_help_and_the_operation_table_load_no_actor():
    loading = "import sys, gateway.cli.app, gateway.operations.table; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", loading], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"actors", "trio", "numpy", "quart"} & set(loaded)
