"""An export goes into a new home without loss, or is refused whole."""

import gzip
import json
import shutil

import pytest

from actors.library.moving import leaving
from gateway.operations import table
from gateway.operations.wire import encode
from storage import export
from storage.wording import Refusal
from tests.storage.lived_in import (
    FORGOTTEN,
    KEY,
    VIDEOS,
    change,
    export_of,
    opened,
    rows_of,
    what_the_user_sees,
)
from tests.virtual_time import run_virtually
from tests.visiting import door

# Whatever a new table holds has to be exported, or else named here.
REBUILT = {
    *("pool", "expired", "judged", "vectors", "queries", "uploads", "redescribed"),
    *("recall_entries", "recall_pieces", "recall_vectors", "discarded_archives", "forgetting_jobs"),
}
THIS_COMPUTERS = {"write_permissions", "inbox", "outbox", "browser_tasks", "model_traces"}
WITHIN_OTHER_RECORDS = {"delivered", "forgetting"}


def as_text(records):
    return b"".join(encode(record) + b"\n" for record in records).decode()


def write(path, records):
    path.write_bytes(as_text(records).encode())
    return str(path)


@pytest.fixture(scope="module")
def records(lived_in_once, tmp_path_factory):
    async def exporting():
        folder = shutil.copytree(lived_in_once, tmp_path_factory.mktemp("exported") / "home")
        async with opened(folder) as app:
            return await export_of(app)

    return run_virtually(exporting)


@pytest.mark.parametrize("scheduled", [False, True])
async def test_a_round_trip_loses_nothing(rich, tmp_path, autojump_clock, monkeypatch, scheduled):
    monkeypatch.setattr(leaving, "PAGE_RECORDS", 40)
    [page] = rich.glob("archive/*/page.md")
    page.write_bytes(page.read_bytes() + "**我的批注**\n".encode())
    async with opened(rich) as app:
        first, seen = await export_of(app), await what_the_user_sees(app)
        assert (await app(table.IMPORT, path=write(tmp_path / "a.jsonl", first)))["imported"] == 0
    assert {record["type"] for record in first} == set(export.TYPES)
    before, new = rows_of(rich), tmp_path / "new"
    assert before.keys() == {*export.TABLES, *REBUILT, *THIS_COMPUTERS, *WITHIN_OTHER_RECORDS}
    counted = len(before["events"]) + len(before["subscriptions"])

    async with opened(new, scheduled=scheduled) as app:
        result = await app(table.IMPORT, path=str(tmp_path / "a.jsonl"))
        assert (result["imported"], result["duplicates"], result["status"]) == (counted, 0, "complete")
        if not scheduled:
            assert await export_of(app) == first
            after = rows_of(new)
            for name in {*export.TABLES, "delivered"} - {"items", "notes", "archives"}:
                assert after[name] == before[name], name
            assert set(after["items"]) <= set(before["items"])
            again = await app(table.IMPORT, path=str(tmp_path / "a.jsonl"))
            assert (again["imported"], again["duplicates"], await export_of(app)) == (0, counted, first)
        now_seen = await what_the_user_sees(app)
        for sight in (seen, now_seen):
            # The page's HTML is only in a backup, and a daemon at once reads the turn that was due.
            sight["archives"]["items"][0].pop("files")
            for turn in sight["turns"]["items"]:
                del turn["version"], turn["updated_at"]
        assert now_seen == seen
        assert (new / page.relative_to(rich)).read_bytes() == page.read_bytes()
        assert "对花生过敏" in str(await app(table.RECALL, text="花生"))

        await app.stock(VIDEOS)
        cards = await app.cards(30)
        assert cards and not {card["item_key"] for card in cards} & {key for key, _ in before["seen"]}
        assert not [card for card in cards if FORGOTTEN in card["title"] or "绝杀" in card["title"]]
        assert "feeds" in app.tree.around.shares
        assert {actor["restarts"] for actor in (await app(table.ACTORS))["items"]} == {0}
        await app(table.FORGET, matching="花生")
        await app(table.IMPORT, path=str(tmp_path / "a.jsonl"))
        assert "花生" not in as_text(await export_of(app))
    assert not list(rich.glob("scratch/*"))


def test_no_secret_and_nothing_forgotten_is_exported(rich, records):
    standing = json.loads(dict(rows_of(rich)["notes"])["channel:wechat"])
    secrets = [one for one in json.loads((rich / "secrets.json").read_bytes()).values() if len(one) > 12]
    assert len(secrets) >= 2
    for secret in (*secrets, standing["reply_token"], f'"{standing["code"]}"', KEY, FORGOTTEN, "channel:"):
        assert secret not in as_text(records)
    assert "阳台朝南" in as_text(records)


async def test_an_export_is_of_one_moment_and_lapses_with_a_forgetting(rich, autojump_clock, monkeypatch):
    monkeypatch.setattr(leaving, "PAGE_RECORDS", 5)
    async with opened(rich) as app:
        cursors = [(await app(table.EXPORT))["next_cursor"] for _ in range(2)]
        await app(table.ADD_RULE, kind="word", value="后来的")
        assert "后来的" not in as_text(await export_of(app, cursors[0]))
        await app(table.FORGET, matching="花生")
        with pytest.raises(Refusal, match="lapsed"):
            await app(table.EXPORT, cursor=cursors[1])
        with pytest.raises(Refusal, match="not valid"):
            await app(table.EXPORT, cursor="../secrets.json:0")
        change(rich, "INSERT INTO forgetting_jobs VALUES (NULL, '{}')")
        for operation in (table.EXPORT, table.BACKUP):
            with pytest.raises(Refusal, match="being forgotten"):
                await app(operation, path=str(rich.parent))


def as_powershell_saves(text, code_page):
    return text.encode().decode(code_page, "replace").replace("\n", "\r\n").encode("utf-16")


@pytest.mark.parametrize(
    "saving",
    [
        lambda text: as_powershell_saves(text, "utf-8"),
        lambda text: as_powershell_saves(text, "cp437"),
        lambda text: (text + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: gzip.compress(text.rstrip().encode()),
    ],
    ids=["UTF-16", "PowerShell in English", "Notepad", "gzip"],
)
async def test_how_it_was_saved_makes_no_difference(tmp_path, records, autojump_clock, saving):
    (tmp_path / "a.txt").write_bytes(saving(as_text(records)))
    async with opened(tmp_path / "new") as app:
        await app(table.IMPORT, path=str(tmp_path / "a.txt"))
        assert await export_of(app) == records


def resealed(records, kind, **changes):
    return list(export.sealed(one | changes if one["type"] == kind else one for one in records[:-1]))


async def test_a_file_that_is_not_as_it_was_exported_is_refused_whole(tmp_path, records, autojump_clock):
    text = as_text(records)
    spoiled = [
        (as_text(records[:-1]), "cut short"),
        (as_text(records[1:]), "cut short"),
        (text[:45], "cut short"),
        (text[: text.index("对花生过敏")], r"Line \d+ of a.jsonl"),
        (gzip.compress(text.encode())[:-900], "cut short"),
        (text.replace("花生", "芒果"), "has been changed"),
        (as_text(records[:9] + records[10:]), "has been changed"),
        (text + text, "has been changed"),
        (as_powershell_saves(text, "gbk"), "PowerShell.*--output"),
        (as_text(resealed(records, "export", format=99)), "newer release"),
        (as_text(resealed(records, "saved", position=10**6)), "has been changed"),
        (as_text(resealed(records, "note", owner="skills")), "has been changed"),
    ]
    async with opened(tmp_path / "new") as app:
        empty = await export_of(app)
        for content, why in spoiled:
            (tmp_path / "a.jsonl").write_bytes(content.encode() if isinstance(content, str) else content)
            with pytest.raises(Refusal, match=why):
                await app(table.IMPORT, path=str(tmp_path / "a.jsonl"))
        assert await export_of(app) == empty


async def test_a_home_that_is_in_use_refuses_and_says_what_to_do(tmp_path, records, autojump_clock):
    async with opened(tmp_path / "new") as app:
        await app(table.ADD_INTERESTS, interests=["围棋"])
        before = await export_of(app)
        with pytest.raises(Refusal, match=r"cannot be merged.*--home"):
            await app(table.IMPORT, path=write(tmp_path / "a.jsonl", records))
        assert await export_of(app) == before


async def test_a_file_does_not_choose_where_an_archive_lies(tmp_path, records, autojump_clock):
    astray = resealed(records, "archive", task={"folder": "../../elsewhere", "files": ["page.md"]})
    async with opened(tmp_path / "new") as app:
        await app(table.IMPORT, path=write(tmp_path / "a.jsonl", astray))
    assert [path.relative_to(tmp_path).parts[:2] for path in tmp_path.rglob("page.md")] == [
        ("new", "archive")
    ]


async def test_only_this_computer_may_upload_an_export(tmp_path, records, autojump_clock):
    async with door(tmp_path) as entry:
        for client, status in ((await entry.logged_in(), 403), (entry.client(), 200)):
            sent = await client.post("/api/import/upload", content=as_text(records).encode())
            assert sent.status_code == status, sent.text
