"""What earlier releases wrote still opens, and is backed up before it is changed."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlite_utils

from gateway.operations import table
from storage import database
from storage.backups.restoring import restore
from storage.database import FORMAT, Database
from storage.home import Home
from storage.migrations import migrations
from storage.wording import Refusal
from tests.samples import about
from tests.standins.network import EPOCH_S
from tests.storage.lived_in import FORGOTTEN, VIDEOS, change, opened, rows_of, what_the_user_sees

KEPT = Path(__file__).parent / "formats"
FORMATS = sorted(int(path.stem) for path in KEPT.glob("*.json"))


def test_the_present_format_has_been_kept():
    assert FORMAT in FORMATS, "run python -m tests.storage.formats.make"


async def check_whole(app):
    seen = await what_the_user_sees(app)
    for name, words in {
        "interests": "园艺",
        "edits": "手冲咖啡",
        "favourites": "周末看",
        "watch later": VIDEOS[1]["id"],
        "memories": "对花生过敏",
        "rules": "绝杀",
        "turns": "多来点多肉",
        "archives": "blog.example/a",
        "lessons": "Latin names",
        "receipts": "讲得真好",
        "history": "content_url",
    }.items():
        assert words in str(seen[name]), name
    assert "对花生过敏" in str(await app(table.RECALL, text="花生"))
    forgotten = next(one for one in about("天文", VIDEOS)[:5] if FORGOTTEN in one["title"])
    assert (await app.did("favorite", [forgotten]))["rejected"][0]["reason"] == "forgotten"
    assert await app.rows("PRAGMA integrity_check") == [("ok",)]
    assert await app.rows("PRAGMA foreign_key_check") == []
    assert {actor["restarts"] for actor in (await app(table.ACTORS))["items"]} == {0}


@pytest.mark.parametrize("number", FORMATS)
async def test_a_kept_database_opens_whole(tmp_path, autojump_clock, number):
    home = Home(tmp_path)
    home.database.write_bytes(gzip.decompress((KEPT / f"{number}.db.gz").read_bytes()))
    Database(home.database, None).close()
    rows = rows_of(tmp_path)
    for name, count in json.loads((KEPT / f"{number}.json").read_bytes()).items():
        # A migration may have the search index built again.
        assert name.startswith("recall_") or len(rows[name]) == count, name
    async with opened(tmp_path) as app:
        await check_whole(app)


@pytest.mark.parametrize("number", FORMATS)
async def test_a_kept_export_imports_whole(tmp_path, autojump_clock, number):
    async with opened(tmp_path) as app:
        await app(table.IMPORT, path=str(KEPT / f"{number}.jsonl.gz"))
        await check_whole(app)


def of_format(folder, number):
    home = Home(folder)
    with closing(sqlite3.connect(home.database, isolation_level=None)) as db:
        later = migrations.pending(sqlite_utils.Database(db))[number].name
        migrations.apply(sqlite_utils.Database(db), stop_before=later)
        db.execute("INSERT INTO rules VALUES (NULL, 'word', '剧透', '', NULL)")
    return home


@pytest.mark.parametrize("number", range(1, FORMAT))
def test_a_migration_is_preceded_by_a_backup_that_restores(tmp_path, number):
    home = of_format(tmp_path, number)
    Database(home.database, None).close()
    Database(home.database, None).close()
    [backup] = home.automatic_backups()
    with zipfile.ZipFile(backup) as packed:
        assert int.from_bytes(packed.read(home.database.name)[60:64]) == number
    change(tmp_path, "DELETE FROM rules")
    home.settings.write_text("# mine\n", encoding="utf-8")
    restore(home, backup, EPOCH_S, lambda _: None)
    assert (len(rows_of(tmp_path)["rules"]), home.settings.read_text(encoding="utf-8")) == (1, "# mine\n")


def test_a_backup_that_fails_stops_the_migration(tmp_path):
    home = of_format(tmp_path, 4)
    home.backups.write_bytes(b"in the way")
    before = home.database.read_bytes()
    with pytest.raises(Refusal, match=r"left untouched because it could not be backed up.*backups"):
        Database(home.database, None)
    assert home.database.read_bytes() == before


def test_a_migration_that_keeps_failing_makes_one_backup(tmp_path, monkeypatch):
    home = of_format(tmp_path, 4)
    monkeypatch.setattr(database, "migrate", lambda db: db.execute("a bug"))
    for _ in range(2):
        with pytest.raises(sqlite3.OperationalError):
            Database(home.database, None)
    assert list(home.backups.iterdir()) == [home.automatic_backup(4)]


async def test_forgetting_removes_our_backups_and_not_the_users(tmp_path, autojump_clock):
    home = of_format(tmp_path, 5)
    home.replaced("2027-01-01-000000").mkdir(parents=True)
    (put_there := home.backups / "mine.zip").touch()
    async with opened(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=[FORGOTTEN])
        theirs = Path((await app(table.BACKUP, path=str(tmp_path)))["path"])
        assert (await app(table.PREVIEW_FORGET, matching=FORGOTTEN))["backups"] == 2
        await app(table.FORGET, matching=FORGOTTEN)
    assert set(tmp_path.rglob("*.zip")) == {theirs, put_there} and list(home.backups.iterdir()) == [put_there]
