"""Backing up and restoring."""

import json
import os
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
import trio
from attrs import evolve

from actors.contracts.world import real_world
from actors.tree import open_tree
from gateway.operations import table
from storage.backups import making, manifest, unpacking
from storage.backups.making import Backup
from storage.backups.restoring import restore
from storage.home import Home
from storage.wording import Refusal
from tests.in_process import product
from tests.standins.network import EPOCH_S, virtual_world
from tests.storage.lived_in import KEY, LOCAL, change, export_of, opened, rows_of
from tests.visiting import door


def back_up(folder, path, **options):
    for _ in Backup(Home(folder), EPOCH_S, **options).save(path):
        pass
    return path


def go_back(folder, path):
    folder.mkdir(exist_ok=True)
    return restore(Home(folder), path, EPOCH_S, lambda _: None)


def files_of(folder):
    named = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: path.read_bytes() for name, path in named.items() if not re.search("^traces|-shm|-wal", name)
    }


def is_private(path):
    return os.name != "posix" or path.stat().st_mode & 0o777 == 0o600


def contents(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


async def test_a_backup_restores_everything_but_secrets_on_another_computer(rich, tmp_path, autojump_clock):
    for name in ("skills/mine/skill.py", "skills/mine/__pycache__/a.pyc", "audio/cover-1.wav"):
        (rich / name).parent.mkdir(parents=True, exist_ok=True)
        (rich / name).write_bytes(name.encode())
    token = json.loads(dict(rows_of(rich)["notes"])["channel:wechat"])["reply_token"]
    settings = (
        f'{LOCAL}embedding.api_key = "{KEY}"\n# {KEY}\nnetwork.proxy = "http://me:{KEY}@proxy.example"\n'
    )
    async with opened(rich) as app:
        (rich / "config.toml").write_text(settings + 'server.host = "0.0.0.0"\n', encoding="utf-8")
        made, exported = await app(table.BACKUP, path=str(tmp_path)), await export_of(app)
    path = Path(made["path"])
    assert "Logins and keys were left out" in made["notes"][0] and is_private(path)
    for secret in (KEY, token, "SESSDATA"):
        assert not [name for name, content in contents(path).items() if secret.encode() in content]

    done = go_back(new := tmp_path / "new", path)

    assert (done.kept, done.carried.has_permissions) == (None, False)
    theirs = {name: data for name, data in files_of(rich).items() if "/" in name and "pycache" not in name}
    assert {name.partition("/")[0] for name in theirs} == set(manifest.FOLDERS)
    assert {name: data for name, data in files_of(new).items() if "/" in name} == theirs
    async with product(new) as app:
        assert await export_of(app) == exported
        restored = app.tree.around.settings.value
        assert (restored.pool.target, restored.network.proxy) == (20, "http://proxy.example")
        # It would not start otherwise, with no password here.
        assert restored.server.host == "127.0.0.1"


async def test_secrets_are_included_when_asked_for(rich, tmp_path, autojump_clock):
    async with product(rich) as app:
        made = await app(table.BACKUP, path=str(tmp_path / "a.zip"), with_secrets=True)
        with pytest.raises(Refusal, match="openbiliclaw restore"):
            await app(table.IMPORT, path=made["path"])
    assert "holds your logins" in made["notes"][0]
    go_back(tmp_path / "new", tmp_path / "a.zip")
    for name in ("secrets.json", "config.toml"):
        assert (tmp_path / "new" / name).read_bytes() == (rich / name).read_bytes()
        assert is_private(tmp_path / "new" / name)


async def test_a_backup_is_of_one_moment_while_writing_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "PIECE_BYTES", 50_000)
    (home := tmp_path / "home").mkdir()
    shown = set()

    async def keep_writing(app):
        for number in count():
            pair = [(f"{number}{half}",) for half in "ab"]
            await app.tree.around.database.write(
                lambda db, pair=pair: db.executemany("INSERT INTO seen VALUES (?, 0)", pair)
            )

    async def watch(work):
        while True:
            shown.update(line.message.en for line in work.current)
            await trio.lowlevel.checkpoint()

    world = evolve(virtual_world(), blocking=real_world().blocking)
    async with product(home, settings=LOCAL, world=world) as app, trio.open_nursery() as nursery:
        nursery.start_soon(keep_writing, app)
        nursery.start_soon(watch, app.tree.around.work)
        await trio.sleep(0.05)
        await app(table.BACKUP, path=str(tmp_path / "a.zip"))
        nursery.cancel_scope.cancel()
    go_back(tmp_path / "new", tmp_path / "a.zip")
    kept = len(rows_of(tmp_path / "new")["seen"])
    assert kept and kept % 2 == 0
    assert {"Copying the database…", "Writing the backup…", "Checking the backup…"} <= shown


async def test_a_backup_overwrites_only_a_backup_and_names_what_it_leaves_out(rich, tmp_path, autojump_clock):
    (tmp_path / "thesis.zip").write_bytes(b"mine")
    async with opened(rich) as app:
        for path, why in (
            (tmp_path / "thesis.zip", "not a backup"),
            (rich / "openbiliclaw.db", "inside the data folder"),
            (rich / "workspace", "inside the data folder"),
            (tmp_path / "nowhere" / "a.zip", "Cannot write"),
        ):
            with pytest.raises(Refusal, match=why):
                await app(table.BACKUP, path=str(path))
        assert (await app(table.BACKUP, path=str(tmp_path / "a.zip")))["left_out"] == []
        if os.name == "posix":
            (rich / "workspace" / "link").symlink_to(rich / "secrets.json")
            (rich / "workspace" / "why?.md").touch()
            (rich / "config.toml").write_text(f'api_key = "{KEY}', encoding="utf-8")
            made = await app(table.BACKUP, path=str(tmp_path / "a.zip"))
            assert made["left_out"] == ["workspace/link", "workspace/why?.md", "config.toml"]
            assert "Left out 3" in made["notes"][1]
    assert (tmp_path / "thesis.zip").read_bytes() == b"mine"


def test_a_backup_that_is_given_up_or_overtaken_by_a_forgetting_leaves_nothing(rich, tmp_path):
    (out := tmp_path / "out").mkdir()
    before = back_up(rich, out / "a.zip").read_bytes()
    with closing(Backup(Home(rich), EPOCH_S).save(out / "a.zip")) as steps:
        next(steps), next(steps)
    with pytest.raises(Refusal, match="just been forgotten"):
        for _ in Backup(Home(rich), EPOCH_S).save(out / "a.zip"):
            change(rich, "UPDATE forgetting SET epoch = epoch + 1")
    assert (files_of(out), files_of(rich / "scratch")) == ({"a.zip": before}, {})


def test_a_restore_keeps_what_it_replaces_and_can_be_undone(rich, tmp_path):
    path = back_up(rich, tmp_path / "a.zip")
    change(rich, "DELETE FROM rules; UPDATE forgetting SET epoch = epoch + 1")
    shutil.rmtree(rich / "reports")
    (rich / "workspace" / "later.md").write_bytes(b"later")
    before = files_of(rich)

    done = go_back(rich, path)

    assert done.carried.revives_forgotten and rows_of(rich)["rules"]
    assert not (rich / "workspace" / "later.md").exists()
    for name in ("config.toml", "secrets.json"):
        assert (rich / name).read_bytes() == before[name]
    kept = files_of(done.kept)
    assert kept.pop(manifest.NAME) and kept == {
        name: before[name] for name in before.keys() - {"secrets.json"}
    }
    undone = restore(Home(rich), done.kept, EPOCH_S + 600, lambda _: None)
    assert undone.manifest.made_s == EPOCH_S and not (done.kept / "scratch").exists()
    assert not rows_of(rich)["rules"] and (rich / "workspace" / "later.md").exists()
    assert not (rich / "reports").exists()


async def test_logins_go_with_an_undone_restore_and_stay_if_the_backup_had_none(
    rich, tmp_path, autojump_clock
):
    for home in (rich, bare := tmp_path / "bare"):
        async with opened(home) as app:
            await app(table.BACKUP, path=str(tmp_path / home.name) + ".zip", with_secrets=True)
    kept = go_back(bare, tmp_path / f"{rich.name}.zip").kept
    assert Home(bare).secrets.exists()
    go_back(bare, kept)
    assert not Home(bare).secrets.exists()
    go_back(rich, tmp_path / "bare.zip")
    assert Home(rich).secrets.exists()


async def test_an_unused_home_does_not_overwrite_a_backup(rich, tmp_path, autojump_clock):
    before = back_up(rich, tmp_path / "weekly.zip").read_bytes()
    async with opened(tmp_path / "mistyped") as app:
        with pytest.raises(Refusal, match=r"mistyped holds no records yet.*weekly\.zip"):
            await app(table.BACKUP, path=str(tmp_path / "weekly"))
    assert (tmp_path / "weekly.zip").read_bytes() == before


def test_a_key_stays_only_with_the_address_that_it_was_typed_for(rich, tmp_path):
    path, settings = back_up(rich, tmp_path / "a.zip"), rich / "config.toml"
    text = settings.read_text(encoding="utf-8")
    for old, new, stays in (
        ("target = 20", "target = 30", True),
        ("vectors.example", "other.example", False),
    ):
        settings.write_text(text.replace(old, new), encoding="utf-8")
        go_back(rich, path)
        assert (KEY in settings.read_text(encoding="utf-8")) == stays
        assert old in settings.read_text(encoding="utf-8")


def repacked(path, changed, **said):
    files = contents(path) | changed
    claimed = json.loads(files.pop(manifest.NAME)) | {"files": {n: len(data) for n, data in files.items()}}
    with zipfile.ZipFile(other := path.with_name("other.zip"), "w") as packed:
        for name, data in {**files, manifest.NAME: json.dumps(claimed | said)}.items():
            packed.writestr(name, data)
    return other.read_bytes()


def test_a_bad_file_is_refused_before_anything_changes(rich, tmp_path, monkeypatch):
    path = back_up(rich, tmp_path / "a.zip")
    whole, stored = path.read_bytes(), contents(path)["openbiliclaw.db"]
    unsafe = (
        "../a",
        "/a",
        "workspace/../../a",
        "workspace/..\\a",
        "workspace/C:a",
        "skills/nul",
        "access.json",
    )
    spoiled = [
        (b"", "not a backup"),
        (b'{"type": "export"}', "openbiliclaw import"),
        (b"PK\x05\x06" + bytes(18), "not a backup"),
        (whole[:-200], "cut short or damaged"),
        (whole[:5000] + bytes(50) + whole[5050:], "cut short or damaged"),
        (repacked(path, {"openbiliclaw.db": stored[:8192] + bytes(4096) + stored[12288:]}), "damaged"),
        (repacked(path, {"openbiliclaw.db": b""}), "damaged"),
        (repacked(path, {}, files={}), "damaged"),
        (repacked(path, {}, made_s="then"), "damaged"),
        (repacked(path, {}, format=99), "newer release"),
        (repacked(path, {}, layout=2), "newer release"),
        (repacked(path, {"openbiliclaw.db": stored[:63] + b"\x63" + stored[64:]}), "newer release"),
        (repacked(path, {}, parts=[*manifest.PARTS, ".."]), "no backup may hold"),
        *((repacked(path, {name: b"x"}), "no backup may hold") for name in unsafe),
    ]
    before = files_of(rich)
    for content, why in spoiled:
        path.write_bytes(content)
        with pytest.raises(Refusal, match=why):
            go_back(rich, path)
    for missing, why in ((tmp_path / "none.zip", "Cannot read"), (tmp_path, "Name a backup file")):
        with pytest.raises(Refusal, match=why):
            go_back(rich, missing)
    path.write_bytes(whole)
    monkeypatch.setattr(unpacking, "SPARE_BYTES", 2**60)
    with pytest.raises(Refusal, match="MB free"):
        go_back(rich, path)
    assert files_of(rich) == before


async def test_a_restore_that_is_killed_at_any_move_is_whole_or_never_was(
    rich, tmp_path, autojump_clock, monkeypatch
):
    path = back_up(rich, tmp_path / "a.zip")
    (rich / "workspace" / "later.md").write_bytes(b"later")
    # A killed daemon leaves its last commits in the log.
    with closing(sqlite3.connect(rich / "openbiliclaw.db")) as db:
        db.executescript("DELETE FROM rules")
        home, moments = shutil.copytree(rich, tmp_path / "killed"), []

    def after_a_copy(move):
        def moving(*arguments):
            moments.append(shutil.copytree(home, tmp_path / f"moment {len(moments)}"))
            return move(*arguments)

        return moving

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(Path, name, after_a_copy(getattr(Path, name)))
        go_back(home, path)
    outcomes = []
    for moment in moments:
        async with open_tree(Home(moment), virtual_world(), scheduled=False):
            outcomes.append(is_restored := bool(rows_of(moment)["rules"]))
        [later] = moment.rglob("later.md")
        assert (later.parent.parent != moment) == is_restored
        assert not rows_of(later.parent.parent)["rules"]
        assert not [*moment.glob("restore-*"), *moment.glob("scratch")]
    assert outcomes == sorted(outcomes) and outcomes.count(True) > 10 and False in outcomes


async def test_a_file_that_is_held_open_delays_a_restore_until_the_next_start(
    rich, tmp_path, autojump_clock, monkeypatch
):
    path, replace = back_up(rich, tmp_path / "a.zip"), Path.replace
    change(rich, "DELETE FROM rules")

    def as_on_windows(source, target):
        if source.name == "workspace":
            raise PermissionError(13, "Access is denied", str(source))
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(Refusal, match=r"unfinished.*workspace.*close"):
        patch.setattr(Path, "replace", as_on_windows)
        go_back(rich, path)
    async with product(rich) as app:
        assert "绝杀" in str(await app(table.RULES))


async def test_only_our_own_page_on_this_computer_downloads_a_backup(rich, tmp_path, autojump_clock):
    async with door(rich) as entry:
        others = (await entry.logged_in(), await entry.paired(), entry.client(Origin="https://site.example"))
        assert [(await client.post("/backup")).status_code for client in others] == [403] * 3
        got = await entry.client().post("/backup", params={"with_secrets": "true"})
    assert "openbiliclaw-backup-" in got.headers["Content-Disposition"]
    (tmp_path / "a.zip").write_bytes(got.content)
    assert "secrets.json" not in contents(tmp_path / "a.zip") and files_of(rich / "scratch") == {}
    go_back(tmp_path / "new", tmp_path / "a.zip")
    assert rows_of(tmp_path / "new")["events"] == rows_of(rich)["events"]
