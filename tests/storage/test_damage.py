"""A damaged database is reported with the way back, and not a byte of it changes."""

import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from gateway.operations import table
from storage import damage
from storage.home import Home
from storage.wording import Refusal
from tests.in_process import product
from tests.storage.lived_in import opened, rows_of
from tests.storage.test_backups import back_up, go_back

WAY_BACK = r"^The database .* is damaged .*left untouched.*openbiliclaw restore FILE.*afresh\.$"


def start_of(path, name):
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,))
    return (page - 1) * 4096


def with_bad_page(path, name):
    data, start = path.read_bytes(), start_of(path, name)
    return data[:start] + b"\xff" * 4096 + data[start + 4096 :]


def with_end_lost(path, name):
    """Its rows can still be read, as nulls."""
    data, start = path.read_bytes(), start_of(path, name)
    return data[: start + 3584] + bytes(512) + data[start + 4096 :]


def with_byte(path, place):
    data = path.read_bytes()
    return data[:place] + b"\xff" + data[place + 1 :]


DAMAGES = {
    "header": lambda path: bytes(100) + path.read_bytes()[100:],
    "emptied": lambda path: b"",
    "one byte": lambda path: b"S",
    "halved": lambda path: path.read_bytes()[: 20 * 4096],
    "last bytes": lambda path: path.read_bytes()[:-3],
    "file format": lambda path: with_byte(path, 47),
    "schema": lambda path: with_byte(path, path.read_bytes().index(b"CREATE TABLE saved") + 8),
    "json": lambda path: path.read_bytes().replace(b'"query":', b'"query";'),
    "page": lambda path: with_bad_page(path, "saved"),
    "permissions": lambda path: with_end_lost(path, "write_permissions"),
    "spending": lambda path: with_end_lost(path, "model_usage"),
}


@pytest.mark.parametrize("kind", DAMAGES)
async def test_damage_at_the_start_is_reported_and_a_restore_mends_it(rich, tmp_path, autojump_clock, kind):
    path, backup, events = Home(rich).database, back_up(rich, tmp_path / "a.zip"), rows_of(rich)["events"]
    path.write_bytes(damaged := DAMAGES[kind](path))
    for scheduled in (False, True):
        with pytest.raises(Refusal, match=WAY_BACK):
            async with product(rich, scheduled=scheduled):
                pass
    assert path.read_bytes() == damaged
    assert (go_back(rich, backup).kept / path.name).read_bytes() == damaged
    assert rows_of(rich)["events"] == events


@pytest.mark.parametrize("name", ["saved", "rules"], ids=["by a request", "by an actor that is starting"])
async def test_damage_that_is_found_later_stops_every_write(
    rich, tmp_path, autojump_clock, monkeypatch, name
):
    monkeypatch.setattr(damage, "CHECKED_AT_START_BYTES", 0)
    path = Home(rich).database
    path.write_bytes(damaged := with_bad_page(path, name))
    with pytest.raises(Refusal, match=WAY_BACK):
        async with opened(rich) as app:
            await app(table.ADD_RULE, kind="word", value="before")
            for asking in (
                app(table.SAVED, kind="favorite"),
                app(table.ADD_RULE, kind="word", value="after"),
                app(table.BACKUP, path=str(tmp_path)),
                app.tree.around.database.write(lambda db: db.execute("DELETE FROM rules")),
            ):
                with pytest.raises(Refusal, match=WAY_BACK):
                    await asking
    assert path.read_bytes() == damaged and not list(tmp_path.glob("*.zip"))
    if name == "saved":
        with closing(damage.read_only(path)) as db:
            assert db.execute("SELECT value FROM rules ORDER BY id").fetchall() == [("绝杀",), ("before",)]


async def test_the_way_back_names_an_automatic_backup_and_starting_afresh_works(rich, autojump_clock):
    home = Home(rich)
    home.backups.mkdir()
    home.automatic_backup(5).touch()
    home.database.write_bytes(b"S")
    with pytest.raises(Refusal, match=r"before-upgrade-005\.zip"):
        async with opened(rich):
            pass
    home.database.rename(rich / "damaged.db")
    async with opened(rich) as app:
        assert await app(table.ADD_INTERESTS, interests=["围棋"])


async def test_doctor_finds_an_index_that_disagrees_with_its_table(rich, autojump_clock):
    path = Home(rich).database
    data, key = path.read_bytes(), "绝杀".encode()
    place = data.index(key, start_of(path, "rules"))
    path.write_bytes(data[:place] + "绝技".encode() + data[place + len(key) :])
    with pytest.raises(Refusal, match=WAY_BACK):
        async with opened(rich) as app:
            [check] = [one for one in (await app(table.CHECK))["checks"] if one["name"] == "database"]
            assert not check["ok"]


def test_a_home_on_a_windows_share_has_an_address_that_sqlite_takes():
    assert damage.uri_of(PureWindowsPath(r"\\nas\me\a.db")) == "file:////nas/me/a.db"
    assert damage.uri_of(PureWindowsPath(r"C:\me\a.db")) == "file:///C:/me/a.db"
