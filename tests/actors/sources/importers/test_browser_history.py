import random
import sqlite3
import tempfile
from contextlib import closing, suppress

import pytest

from actors.sources.importers import browser_history, content_pages
from actors.sources.importers.content_pages import content_at
from actors.sources.importers.files import read_file
from storage.wording import Cause, Refusal
from tests.actors.sources.importers.exports import PLATFORMS, WATCH, read_path, refusal_of

OWL, MOSS, AT_S = f"{WATCH}owl00000001", "https://moss.example/a", 1_700_000_000
CHROMIUM_US = (AT_S + 11_644_473_600) * 10**6
# Each holds a visit to a video, two that nobody chose, and one to an article.
BROWSERS = {
    "chromium": f"""
        CREATE TABLE urls (id INTEGER PRIMARY KEY, title, url);
        CREATE TABLE visits (id INTEGER PRIMARY KEY, url, visit_time, transition, visit_duration);
        INSERT INTO urls VALUES (1, '猫头鹰 - YouTube', '{OWL}&t=3'), (2, 'Moss', '{MOSS}');
        INSERT INTO visits VALUES (1, 1, {CHROMIUM_US}, 0x30000001, 0), (2, 2, {CHROMIUM_US} + 1e6, 0x10000000, 0),
            (3, 1, {CHROMIUM_US} + 2e6, 0x30000008, 0), (4, 2, {CHROMIUM_US} + 3e6, -0x60000000, 0);""",
    "firefox": f"""
        CREATE TABLE moz_places (id INTEGER PRIMARY KEY, url, title, hidden);
        CREATE TABLE moz_historyvisits (id INTEGER PRIMARY KEY, place_id, visit_date, visit_type);
        INSERT INTO moz_places VALUES (1, '{OWL}', '猫头鹰 - YouTube', 0), (2, '{MOSS}', 'Moss', 0),
            (3, '{MOSS}/old', 'Moved', 1);
        INSERT INTO moz_historyvisits VALUES (1, 1, {AT_S}e6, 1), (2, 3, {AT_S + 1}e6, 1), (3, 1, {AT_S + 2}e6, 9),
            (4, 2, {AT_S + 3}e6, 5);""",
    "safari": f"""
        CREATE TABLE history_items (id INTEGER PRIMARY KEY, url);
        CREATE TABLE history_visits (history_item, visit_time, title, load_successful, redirect_destination);
        INSERT INTO history_items VALUES (1, '{OWL}'), (2, '{MOSS}');
        INSERT INTO history_visits VALUES (1, 721692800, '猫头鹰 - YouTube', 1, NULL), (2, 721692801, 'Moss', 1, 4),
            (1, 721692802, 'Failed', 0, NULL), (2, 721692803, 'Moss', 1, NULL);""",
}
VISITS = [("view", OWL, "猫头鹰", AT_S), ("view", MOSS, "Moss", AT_S + 3)]


@pytest.fixture
def database(tmp_path):
    def database(script):
        with closing(sqlite3.connect(tmp_path / "History")) as db:
            db.executescript(script)
        return tmp_path / "History"

    return database


def visits(imported):
    return [(e.kind, e.item.identity.url, e.item.title, e.at_s) for e in imported.events]


@pytest.mark.parametrize("browser", BROWSERS)
def test_chosen_visits_become_views(database, browser):
    imported = read_path(database(BROWSERS[browser]))
    assert visits(imported) == VISITS
    assert imported.skipped == {"redirect, reload, download or embedded page": 2}


@pytest.mark.parametrize("journal", ["WAL", "TRUNCATE"])
def test_a_history_is_read_untouched_while_the_browser_holds_it(tmp_path, journal):
    with closing(sqlite3.connect(tmp_path / "places.sqlite")) as browser:
        browser.executescript(f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = {journal}")
        browser.executescript(BROWSERS["firefox"])
        browser.execute("DELETE FROM moz_places")
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        assert visits(read_path(tmp_path / "places.sqlite")) == VISITS
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_copy_is_gone_before_the_first_record(database, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    reading = read_file(database(BROWSERS["chromium"]), "History", PLATFORMS)
    next(reading)
    assert list(scratch.iterdir()) == []


def test_a_long_history_gives_its_newest_visits_and_says_so(database, monkeypatch):
    monkeypatch.setattr(browser_history, "MAX_VISITS", 2)
    imported = read_path(database(BROWSERS["chromium"]))
    assert visits(imported) == VISITS[1:]
    assert "newest 2 visits" in imported.records[-1].reason.en


def test_limits_on_size_and_work_refuse_it_whole(database, monkeypatch):
    path = database(BROWSERS["chromium"])
    monkeypatch.setattr(browser_history, "MAX_STEPS", 50)
    assert "interrupted" in refusal_of(path).text.en
    monkeypatch.setattr(browser_history, "MAX_BYTES", 100)
    assert refusal_of(path).cause is Cause.TOO_LARGE


def test_a_view_in_place_of_a_table_is_not_run(database):
    path = database(
        f"{BROWSERS['chromium']} ALTER TABLE visits RENAME TO v; CREATE VIEW visits AS SELECT * FROM v"
    )
    assert "not a browser's history" in refusal_of(path).text.en


def test_values_of_the_wrong_type_cost_only_themselves(database):
    odd = "UPDATE urls SET title = x'4dff' WHERE id = 2; UPDATE visits SET visit_time = 9e999, visit_duration = 'x'"
    imported = read_path(database(BROWSERS["chromium"] + odd))
    assert {(e.item.title, e.at_s) for e in imported.events} == {("猫头鹰", None), ("M\ufffd", None)}


def test_damage_gives_only_records_or_a_refusal(database):
    path, chance = database(f"PRAGMA page_size = 512; {BROWSERS['chromium']}"), random.Random(0)
    intact, outcomes = path.read_bytes(), []
    for _ in range(200):
        data = bytearray(intact)
        for _ in range(3):
            data[chance.randrange(16, len(data))] = chance.randrange(256)
        path.write_bytes(data)
        with suppress(Refusal):
            outcomes.append(read_path(path))
    assert 0 < len(outcomes) < 200


LEFT_OUT = {
    content_pages.LOCAL: "localhost/a 192.168.1.1/a [::1]/a wiki/a nas.local/a wiki.acme.corp/a acme.example:8443/a",
    content_pages.PERSONAL: """mail.qq.com/cgi-bin/frame exmail.qq.com/a mybank.icbc.com.cn/a www.paypal.com/activity
        docs.google.com/document/d/1 oa.acme.example/a shop.example/orders/1 forum.example/login.php chatgpt.com/c/1
        me:secret@moss.example/a files.example/s/0123456789abcdef0123456789abcdef""",
    content_pages.SEARCH: """www.baidu.com/s?wd=rash www.google.com/search?q=rash search.bilibili.com/all?keyword=a
        www.youtube.com/results?search_query=a duckduckgo.com/?q=a""",
    content_pages.NO_CONTENT: "moss.example/ moss.example/?token=1 message.bilibili.com/x www.youtube.com/feed/you",
}


@pytest.mark.parametrize("reason", LEFT_OUT, ids=lambda reason: reason.reason.en)
def test_what_is_no_content_is_left_out(reason):
    found = {page: content_at(f"https://{page}", "A title", PLATFORMS) for page in LEFT_OUT[reason].split()}
    assert found == dict.fromkeys(found, reason)


def test_a_title_can_give_a_page_away():
    assert content_at(MOSS, "Drafts - me@moss.example", PLATFORMS) == content_pages.PERSONAL
    assert content_at(MOSS, "", PLATFORMS) == content_pages.NO_CONTENT


@pytest.mark.parametrize(
    ("visited", "kept"),
    [
        (
            "forum.example/forum.php?mod=viewthread&tid=7&sid=secret#/token",
            "forum.example/forum.php?mod=viewthread&tid=7",
        ),
        ("blog.example/how-banks-send-mail?code=secret", "blog.example/how-banks-send-mail"),
        ("mp.weixin.qq.com/s/Ab3dEf6hIj9lMn2pQr5tUv", "mp.weixin.qq.com/s/Ab3dEf6hIj9lMn2pQr5tUv"),
    ],
)
def test_an_address_keeps_only_what_names_the_page(visited, kept):
    assert content_at(f"https://{visited}", "A title", PLATFORMS).identity.url == f"https://{kept}"
