import gzip
import json

import pytest

from gateway.operations import table
from tests.in_process import event, product
from tests.running import run, run_json, write_catalogue
from tests.samples import about, videos
from tests.standins.network import EPOCH_S

VIDEOS = videos(150)
ITEMS = [{"id": v["id"], "title": v["title"], "tags": v["tags"], "author": None} for v in VIDEOS[:200]]


def ids(topic):
    return [video["id"] for video in about(topic, VIDEOS[:200])]


def person(name, topic, **fields):
    return {
        "user": name,
        "history": [{"item": liked, "kind": "like", "at": None} for liked in ids(topic)[:10]],
        "candidates": [*ids("美食")[20:23], *ids("天文")[20:23], *ids("篮球")[20:23]],
    } | fields


def rank(folder, people, items=ITEMS):
    files = write_catalogue(folder / "items.jsonl", items), write_catalogue(folder / "users.jsonl", people)
    return run(folder / "home", "rank", *files)


def rankings(finished):
    assert finished.returncode == 0, finished.stderr
    return {line["user"]: line["ranking"] for line in map(json.loads, finished.stdout.splitlines())}


def test_rank_puts_each_persons_taste_first_and_makes_no_home(tmp_path):
    people = [person("a", "天文"), person("b", "篮球"), person("new", "美食", history=[])]
    ranked = rankings(rank(tmp_path, people))
    assert set(ranked["a"][:3]) == set(ids("天文")[20:23])
    assert set(ranked["b"][:3]) == set(ids("篮球")[20:23])
    assert sorted(ranked["new"]) == sorted(people[2]["candidates"])
    assert not (tmp_path / "home").exists()


def test_rank_is_unmoved_by_labels_other_people_candidate_order_and_gzip(tmp_path):
    alone = person("a", "天文")
    expected = rankings(rank(tmp_path, [alone]))["a"]
    labelled = alone | {
        "relevant": ids("美食")[20:23],
        "disliked": 7,
        "candidates": alone["candidates"][::-1],
    }
    users = write_catalogue(tmp_path / "users.jsonl", [person("b", "篮球"), labelled])
    users.write_bytes(gzip.compress(users.read_bytes()))
    assert rankings(run(tmp_path / "home", "rank", tmp_path / "items.jsonl", users))["a"] == expected


@pytest.mark.parametrize(
    "line",
    [
        ["not an object"],
        person("a", "天文"),
        person("b", "天文", candidates=["unknown"]),
        person("b", "天文", candidates=None),
        person("b", "天文", history=[{"item": ITEMS[0]["id"], "kind": "adore"}]),
        person("b", "天文", history=[{"item": ITEMS[0]["id"], "kind": "view", "at": "yesterday"}]),
    ],
)
def test_rank_names_the_bad_line_before_printing_anything(tmp_path, line):
    finished = rank(tmp_path, [person("a", "天文"), line])
    assert (finished.returncode, finished.stdout) == (1, "")
    assert finished.stderr.startswith(f"{tmp_path / 'users.jsonl'}, line 2: ")
    assert finished.stderr.count("\n") == 1


def test_rank_names_a_bad_item_and_a_missing_file(tmp_path):
    bad = rank(tmp_path, [person("a", "天文")], [*ITEMS, {"id": "x", "popularity": "many"}])
    missing = run(tmp_path / "home", "rank", tmp_path / "absent.jsonl", tmp_path / "users.jsonl")
    assert bad.returncode == missing.returncode == 1
    assert "items.jsonl, line 201: " in bad.stderr
    assert "absent.jsonl" in missing.stderr


def hourly(kind, some):
    return [event(kind, one) | {"timestamp": int(EPOCH_S - 3600 * n) * 1000} for n, one in enumerate(some)]


@pytest.mark.parametrize(("kind", "predicted"), [("like", "liked"), ("view", "watched")])
async def test_evaluate_sets_the_ranker_beside_the_baselines(tmp_path, autojump_clock, kind, predicted):
    async with product(tmp_path) as app:
        await app.report(hourly(kind, about("天文", VIDEOS)[:50]))
        await app.stock(videos(500))
        result, in_chinese = await app(table.EVALUATE), await app(table.EVALUATE, "zh")
    assert (result["enough_data"], result["predicted"], result["trials"]) == (True, predicted, 40)
    auc = {method["name"]: method["auc"] for method in result["methods"]}
    assert list(auc) == ["ranker", "random", "newest", "popular"]
    assert auc["ranker"]["high"] >= auc["ranker"]["mean"] >= auc["ranker"]["low"] > auc["random"]["high"]
    assert in_chinese["methods"][0]["auc"] == auc["ranker"]
    assert "40 条" in in_chinese["summary"]


async def test_evaluate_says_what_it_lacks(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        await app.did("like", VIDEOS[:40])
        all_at_once = await app(table.EVALUATE)
        await app.report(hourly("like", VIDEOS[40:80]))
        no_source = await app(table.EVALUATE)
    assert not all_at_once["enough_data"] and "too little history" in all_at_once["summary"]
    assert not no_source["enough_data"] and "discover" in no_source["summary"]


def test_the_evaluate_command_before_and_after_there_is_history(tmp_path):
    assert run_json(tmp_path, "evaluate")["enough_data"] is False
    links = (
        f'<DT><A HREF="https://www.bilibili.com/video/{one["id"]}" ADD_DATE="{1_700_000_000 + n}">'
        f"{one['title']}</A>\n"
        for n, one in enumerate(about("天文", VIDEOS)[:30])
    )
    bookmarks = tmp_path / "b.html"
    bookmarks.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>{''.join(links)}</DL>", encoding="utf-8")
    run_json(tmp_path, "import", bookmarks)
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", VIDEOS))
    run_json(tmp_path, "discover")
    printed = run(tmp_path, "evaluate").stdout
    assert all(words in printed for words in ("last 20 things you liked", "ranker", "popular", "95%"))
