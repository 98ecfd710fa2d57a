"""The whole pipeline against a real, very weak model. It shows that nothing breaks, not that anything is good."""

import sqlite3
from contextlib import closing

import pytest

from tests.real_model import SMALL, SMALLEST, real_model
from tests.running import exported, run_json, write_catalogue
from tests.standins.bilibili import video

TITLES = {
    "Astronomy": [
        "Astronomy for beginners: finding Saturn",
        "How astronomy measures the distance to a star",
        "Backyard astronomy with a cheap telescope",
        "天文入门：怎样用望远镜看土星环",
    ],
    "Cooking": ["Cooking dumplings from scratch", "Weeknight cooking: one pan noodles"],
}
SETTINGS = """
language = "{language}"
pool.target = 6
embedding.provider = "off"
llm.chain = ["main"]
[llm.instances.main]
provider = "llama.cpp"
base_url = "{url}"
model = "small"
context_tokens = 2048
"""


@pytest.mark.parametrize(("model", "language"), [(SMALLEST, "en"), (SMALLEST, "zh"), (SMALL, "en")])
def test_a_weak_model_is_used_where_it_can_be_and_the_feed_survives_it(tmp_path, model, language):
    titled = [(title, topic) for topic, titles in TITLES.items() for title in titles]
    offered = [video(number, *pair, f"Maker {number}") for number, pair in enumerate(titled, 1)]
    with real_model(model) as url:
        (tmp_path / "config.toml").write_text(SETTINGS.format(url=url, language=language), encoding="utf-8")
        run_json(tmp_path, "init", "--interest", "astronomy, 天文, cooking")
        run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", offered))
        cards = run_json(tmp_path, "recommend", "--refresh")["items"]
    with closing(sqlite3.connect(tmp_path / "openbiliclaw.db")) as db:
        [(judged, failed)] = db.execute("SELECT count(*), total(score < 0.6) FROM judged")
        [(spent,)] = db.execute("SELECT sum(input_tokens + output_tokens) FROM model_usage")
    assert failed < judged <= 4 or judged == 0
    assert len(cards) == len(exported(tmp_path, "recommendation")) == len(offered) - failed
    assert all(8 <= len(card["expression"]) <= 220 for card in cards)
    assert 0 < spent < 8000


def test_whatever_a_weak_model_thinks_the_profile_cites_events(tmp_path):
    with real_model(SMALLEST, window=4096) as url:
        settings = SETTINGS.format(url=url, language="en").replace("2048", "4096")
        (tmp_path / "config.toml").write_text(settings, encoding="utf-8")
        run_json(tmp_path, "init", "--interest", "astronomy, cooking, jazz, chess, hiking, pottery")
        summary = run_json(tmp_path, "profile", "--refresh")
    events = {event["position"] for event in exported(tmp_path, "event")}
    assert summary["personality_portrait"] and run_json(tmp_path, "usage")["total"]["calls"]
    assert all(set() < set(record["claim"]["cited"]) <= events for record in exported(tmp_path, "claim"))
