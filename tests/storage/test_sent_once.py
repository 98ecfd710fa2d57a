"""Going back to an older state sends nothing a second time."""

import pytest
import trio

from gateway.operations import table
from storage import turns, writes
from storage.turns import Action, Deed, Outcome, Status, Turn, Wish
from storage.wording import Refusal, Text
from storage.writes import Account, Intent, Write
from tests.actors.library import syncing
from tests.actors.library.writing import VIDEO, allow, world_with_account
from tests.gateway.chat.test_pushes import at_dawn
from tests.in_process import product
from tests.storage.lived_in import LOCAL, export_of, rows_of
from tests.storage.test_backups import back_up, go_back
from tests.storage.test_export import write


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def spoil(home):
    (home / "openbiliclaw.db").write_bytes(b"noise" * 1000)


@pytest.mark.parametrize("is_damaged", [False, True])
async def test_no_push_or_reply_goes_out_again(home, tmp_path, autojump_clock, is_damaged):
    async with at_dawn(home) as (chat, wall):
        await chat.allow("picks")
        chat.phone.refuses = True
        await chat.heard()
        chat.phone.say("help")
        await trio.sleep(20)
        chat.phone.refuses = False
        early = back_up(home, tmp_path / "a.zip")
        await wall.until("2027-01-15 09:00")
        chat.phone.say("status")
        assert len(await chat.heard()) >= 2
    if is_damaged:
        spoil(home)

    assert go_back(home, early).carried.has_permissions != is_damaged

    async with chat.running():
        assert await chat.heard(700) == []
        if is_damaged:
            assert "We are paired" in await chat.ask(await chat.code())
        # New letters do not take the numbers of those that the ledger has seen.
        assert await chat.ask("status")
        assert await chat.heard(600) == []


@pytest.mark.parametrize("way", ["restore", "restore over damage", "import"])
async def test_what_was_under_way_is_called_off(home, tmp_path, autojump_clock, way):
    site, world = world_with_account()
    comment = Intent("comment", VIDEO, "稍后再发")
    offer = Deed(
        Wish(Action.SEND, outlet="bilibili", intent=comment), Outcome.OFFERED, Text("", ""), write_id="chat:1"
    )

    def under_way(db):
        writes.begin(db, Write("early", "bilibili", Account("1", "me"), comment, 0.0))
        turns.add(db, Turn("t", 0.0, status=Status.COMPLETED, deeds=(offer,)))

    async with product(home, settings=LOCAL, world=world) as app:
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await allow(app, "comment", "favorite")
        await syncing.keep(app, *map(syncing.video, range(3)))
        await app.tree.around.database.write(under_way)
        task = await syncing.start(app)
        early, exported = back_up(home, tmp_path / "a.zip"), await export_of(app)
        assert {one["status"] for one in await syncing.ended(app, task)} == {"synced"}
        first = await app(table.COMMENT, request_id="later", video=VIDEO, text="讲得真好")
    posted = len(site.posts)
    if way != "restore":
        spoil(home)
    if way == "import":
        (home / "openbiliclaw.db").unlink()
    else:
        go_back(home, early)

    async with product(home, world=world, scheduled=True) as app:
        if way == "import":
            await app(table.IMPORT, path=write(tmp_path / "a.jsonl", exported))
        if way == "restore":
            assert await app(table.COMMENT, request_id="later", video=VIDEO, text="讲得真好") == first
        else:
            assert rows_of(home)["write_permissions"] == []
            await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
            with pytest.raises(Refusal, match="not allowed"):
                await app(table.COMMENT, request_id="later", video=VIDEO, text="讲得真好")
            await allow(app, "comment", "favorite")
        await trio.sleep(600)
        statuses = {one["sync_status"] for one in await syncing.entries(app)}
        assert statuses == {"synced" if way == "restore" else "failed"}
        read = app.tree.around.database.read
        assert (await read(lambda db: writes.get(db, "early"))).state == "unknown"
        assert (await read(lambda db: turns.get(db, "t"))).deeds[0].outcome == "unknown"
    assert len(site.posts) == posted > 0
