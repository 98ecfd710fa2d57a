import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from actors.library.reports.folder import MOST_FILES, Folder
from actors.library.reports.local_paths import LocalPaths
from actors.library.reports.periods import period_keyed
from gateway.operations import table
from storage.archives import Status
from storage.records import Identity, Item, Verdict
from tests.actors.library.reports.reporting import (
    Clock,
    archived,
    did,
    files,
    living,
    on,
    report,
    section,
    titles,
    took_back,
)
from tests.actors.test_forgetting import files_holding
from tests.samples import item

NOON = "2026-12-25 12:00"


async def save(app, kind, thing):
    return await app(table.SAVE, kind=kind, content_url=thing.identity.url, title=thing.title)


async def test_a_day_holds_what_was_kept_and_still_is(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, "2026-12-25 09:00", "favorite", item(1, "on a platform"), item(2, "taken back"))
        await took_back(app, "2026-12-25 09:30", "favorite", item(2))
        await did(app, "2026-12-24 09:00", "favorite", item(3, "the day before"))
        await save(app, "watch_later", item(4, "for later"))
        await save(app, "favorite", item(5, "in both lists"))
        await save(app, "watch_later", item(5, "in both lists"))
        removed = await save(app, "favorite", item(6, "removed"))
        await app(table.UNSAVE, kind="favorite", item_key=removed["item_key"])
        await archived(app, item(7, "a page"), topic="Astronomy", summary="What it says.")
        await archived(app, item(8, "blocked"), Status.AWAITING)
        shown = await report(app)
    lines = section(shown, "kept")["lines"]
    assert [(one["title"], one["byline"], one["summary"]) for one in lines] == [
        ("on a platform", "Saved elsewhere · Web", ""),
        ("for later", "Watch later · Web", ""),
        ("in both lists", "Watch later · Web", ""),
        ("a page", "Archived · Astronomy", "What it says."),
    ]
    assert (
        shown["summary"]
        == "You opened 0, kept 4 and liked 0. The day is not over: this is as of 2026-12-25 12:00."
    )
    assert files(tmp_path) == {"daily-2026-12-25.md": shown["markdown"]}
    assert "- a page · Archived · Astronomy\n  What it says.\n  https://example.org/7" in shown["text"]


async def test_a_like_that_was_taken_back_on_any_later_day_is_left_out(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, "2026-12-21 09:00", "like", item(1, "stands"), item(2, "withdrawn"), item(3, "again"))
        await did(app, "2026-12-21 10:00", "feedback", item(4, "soured"), item(1), verdict=Verdict.LIKE)
        await did(app, "2026-12-21 11:00", "coin", item(5, "coined"))
        for number in (2, 3):
            await took_back(app, "2026-12-22 09:00", "like", item(number))
        await did(app, "2026-12-22 10:00", "feedback", item(4), verdict=Verdict.DISLIKE)
        await did(app, "2026-12-23 09:00", "like", item(3))
        assert titles(await report(app, "2026-12-21"), "liked") == ["stands", "coined"]
        assert titles(await report(app, "前天"), "liked") == ["again"]
        assert titles(await report(app, "2026-12-22", week=True), "liked") == ["stands", "coined", "again"]


async def test_a_day_ends_at_the_users_own_midnight(tmp_path, autojump_clock, zone):
    zone("CST-8")
    async with living(tmp_path, Clock("2027-01-04 08:00")) as app:
        await did(app, "2027-01-03 23:59:59", "like", item(1, "Sunday"), item(2, "Monday"), apart_s=1)
        for period, liked in {"yesterday": "Sunday", "2026-W53": "Sunday", "2027-W01": "Monday"}.items():
            assert titles(await report(app, period), "liked") == [liked]


async def test_an_import_is_not_that_days_doing(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, None, "favorite", *on("美食", 5, 0), origin="links")
        await did(app, "2026-12-25 09:00", "favorite", *on("天文", 40, 100), origin="bookmarks", apart_s=0)
        await did(app, "2031-01-01 09:00", "like", item(200), origin="takeout")
        await did(app, "2026-12-20 09:00", "like", item(201, "dated"), origin="takeout")
        today = await report(app)
        assert today["is_quiet"]
        assert "not counted (46)" in today["summary"]
        assert not files(tmp_path)
        assert titles(await report(app, "2026-12-20"), "liked") == ["dated"]


async def test_interests_move_only_when_there_is_enough_to_compare(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:

        async def interests(period):
            return section(await report(app, period), "interests")

        await did(app, "2026-12-01 09:00", "view", *on("美食", 3, 0))
        await did(app, "2026-12-02 09:00", "view", *on("美食", 12, 100), *on("篮球", 5, 150))
        await did(app, "2026-12-03 09:00", "view", *on("美食", 9, 200), *on("篮球", 3, 250))
        await did(app, "2026-12-04 09:00", "view", *(item(300 + n) for n in range(8)))
        await did(app, "2026-12-22 09:00", "view", *on("天文", 8, 400), *on("篮球", 2, 450))
        assert (await interests("2026-12-01"))["remark"] == "There is too little here to tell."
        first = await interests("2026-12-02")
        assert "too little to compare" in first["remark"]
        assert {one["share_before"] for one in first["movements"]} == {None}
        assert (await interests("2026-12-03"))["remark"].startswith("Nothing stands out")
        assert "could not be sorted" in (await interests("2026-12-04"))["remark"]
        moved = (await interests("this week"))["movements"]
    assert [(one["trend"], one["share"], one["share_before"]) for one in moved] == [
        ("rising", 0.8, 0.0),
        ("", 0.2, 0.2),
        ("falling", 0.0, 0.6),
    ]
    assert moved[2]["sentence"].endswith("down from 60% to 0%")


async def test_changes_to_interests_are_told_once_and_not_when_undone(tmp_path, autojump_clock):
    clock = Clock(NOON)
    async with living(tmp_path, clock) as app:
        await app(table.ADD_INTERESTS, interests=["手冲咖啡"])
        for name in ("陶艺", "滑雪"):
            clock.skip(60)
            await app(table.EDIT_PROFILE, target="likes", op="add", value=name)
        [(last,)] = await app.rows("SELECT max(id) FROM changes")
        clock.skip(60)
        await app(table.UNDO, id=last)
        told = titles(await report(app), "profile")
    assert [[name for name in ("手冲咖啡", "陶艺", "滑雪") if name in line] for line in told] == [
        ["手冲咖啡"],
        ["陶艺"],
    ]


async def test_a_long_list_says_how_much_it_leaves_out(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, "2026-12-24 09:00", "like", *on("美食", 60, 0))
        liked = section(await report(app, "昨天", "zh"), "liked")
    assert (liked["total"], len(liked["lines"]), liked["remark"]) == (60, 50, "共 60 条，这里列出 50 条。")


async def test_a_hostile_title_stays_words(tmp_path, autojump_clock):
    hostile = (
        "x](javascript:alert(1)) <img src=x onerror=alert(1)>\n# heading ![i](https://e.example/i) `{a}`\\"
    )
    thing = Item(Identity("web", "a", "https://example.org/a)(<b>"), hostile, author=hostile)
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, NOON, "like", thing, Item(Identity("<b>", "b", "javascript:alert(1)"), "# no link"))
        await archived(app, item(1), title=hostile, topic=hostile, summary=f"---\n\n{hostile}")
        await app(table.ADD_INTERESTS, interests=["<b>**x**</b>"])
        shown = await report(app)
    blocks = MarkdownIt().parse(shown["markdown"])
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "link_open", "link_close"}
    assert [token.attrs["href"][:21] for token in inline if token.attrs] == [
        "https://example.org/1",
        "https://example.org/a",
    ]
    assert [block.tag for block in blocks if block.type == "heading_open"] == ["h1", *["h2"] * 4]
    assert thing.title in [token.content for token in inline]


async def test_no_local_path_is_shown(tmp_path, autojump_clock):
    path = tmp_path / "private-folder" / "notes.html"
    things = [
        Item(Identity("catalog", str(path), ""), author=str(path)),
        Item(Identity("web", "f", path.as_uri()), path.as_uri()),
        Item(Identity("web", "v", f"https://viewer.example/?file={path.as_uri()}"), "A viewer"),
    ]
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, NOON, "favorite", *things, text=str(path))
        await archived(app, item(1, "a page"), summary=f"Copied from {path} today.")
        shown = await report(app)
    assert titles(shown, "kept") == ["(no title)", "(no title)", "A viewer", "a page"]
    assert "private-folder" not in json.dumps([shown, files(tmp_path)])


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (r"见C:\Users\Zhang San\My Documents\tax return.pdf，很好", "见…，很好"),
        (r"\\nas\photos\2026 and more", "… and more"),
        ("in ~/notes/a.md or /Users/li/b", "in … or …"),
        ("/srv/obc/archive/a", "…"),
        ("Edit /etc/hosts, 24/7, I/O, https://example.org/home/me", None),
    ],
)
def test_paths_are_told_from_other_slashes(words, shown):
    assert LocalPaths(Path("/srv/obc")).hidden_in(words) == (shown or words)


async def test_a_report_is_still_shown_when_its_file_cannot_be_written(tmp_path, autojump_clock):
    (tmp_path / "reports").write_text("in the way", encoding="utf-8")
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, NOON, "like", item(1, "liked"))
        shown = await report(app)
    assert (titles(shown, "liked"), shown["file"]) == (["liked"], "")
    assert "could not be saved" in shown["problem"]
    assert tmp_path.name not in shown["problem"]


async def test_forgetting_reaches_every_file(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, "2026-12-23 09:00", "like", item(1, "秘密配方大公开"), item(2, "stays"))
        await did(app, "2026-12-24 09:00", "favorite", item(3, "又一个秘密配方"))
        await did(app, "2026-11-02 09:00", "view", *on("美食", 10, 100))
        await did(app, "2026-12-22 09:00", "view", *on("天文", 10, 200))
        for period in ("2026-12-22", "2026-12-23", "2026-12-24", "this week"):
            await report(app, period)
        (tmp_path / "reports" / ".daily-2026-12-24.md.x1").write_text("秘密配方", encoding="utf-8")
        (tmp_path / "reports" / "mine.md").write_text("The user's own.", encoding="utf-8")
        assert "down from 100%" in files(tmp_path)["daily-2026-12-22.md"]

        await app(table.FORGET, matching="秘密配方")
        await app(table.FORGET, matching="美食")
        assert files_holding(tmp_path, "秘密配方") == []
        left = files(tmp_path)
        assert list(left) == ["daily-2026-12-22.md", "daily-2026-12-23.md", "mine.md", "weekly-2026-W52.md"]
        assert "stays" in left["daily-2026-12-23.md"]
        assert "down from" not in left["daily-2026-12-22.md"]
        listed = (await app(table.REPORTS))["items"]
    assert [one["period"] for one in listed] == ["2026-W52", "2026-12-23", "2026-12-22"]


async def test_a_forgetting_leaves_untouched_files_but_trusts_no_stale_stamp(tmp_path, autojump_clock):
    async with living(tmp_path, Clock(NOON)) as app:
        await did(app, "2026-01-05 09:00", "like", item(1, "long ago"), item(2, "taken back"))
        await did(app, "2026-12-24 09:00", "like", item(3, "stays"))
        for period in ("2026-01-05", "2026-12-24"):
            await report(app, period)
        await took_back(app, NOON, "like", item(2))
        [(stamps,)] = await app.rows("SELECT note FROM notes WHERE owner = 'reporter:stamps'")
        await did(app, "2026-12-24 10:00", "like", item(4, "猫"))
        await report(app, "2026-12-24")
        # As after a crash between the file and its stamp. Forgetting the one new event then restores the basis.
        restoring = "UPDATE notes SET note = ? WHERE owner = 'reporter:stamps'"
        await app.tree.around.database.write(lambda db: db.execute(restoring, (stamps,)))
        [(position,)] = await app.rows("SELECT position FROM events WHERE item_key = 'web:n4'")
        await app(table.FORGET, events=[position])
    assert files_holding(tmp_path, "猫") == []
    assert "taken back" in files(tmp_path)["daily-2026-01-05.md"]


def test_the_oldest_file_makes_room_even_for_an_older_one(tmp_path):
    folder, first = Folder(tmp_path), period_keyed("2026-01-01")
    for steps in range(MOST_FILES):
        (tmp_path / f"daily-{first.moved(steps).key}.md").touch()
    folder.keep(period_keyed("2025-W01"), "a week")
    folder.keep(first.moved(-9), "an old day")
    assert [one.key for one in folder.periods()[-3:]] == ["2026-01-02", "2025-12-23", "2025-W01"]
