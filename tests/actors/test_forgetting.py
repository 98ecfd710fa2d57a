import json
import math
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial
from itertools import count
from urllib.parse import quote

import pytest
import trio
from attrs import evolve

from actors.contracts.world import DAY_S
from actors.forgetting.forgetter import RETRY_S
from actors.soul.edits import Edit, apply_edit
from actors.taste.meaning import wording_of
from gateway.operations import table
from storage import claims, database, epoch, vectors
from storage.claims import Author, Claim, Kind, Revision
from storage.forgetting.selection import Selection
from storage.records import Event, EventKind, Identity, Item, Unstored
from storage.wording import Refusal, Text
from supervision.latest import wait_until
from supervision.mailbox import ActorGone
from tests.in_process import bilibili_hosts, event, product
from tests.running import write_catalogue
from tests.samples import about, item, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.critic import IN_PROCESS, Critic
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.feeds import StandInSite
from tests.standins.network import EPOCH_S, run_inline, virtual_world

SECRET = "黑洞"
TITLE = "深夜里的一封信"
VIDEOS = videos(30)
TELLING = [video for video in VIDEOS if SECRET in video["title"]]
OTHERS = [video for video in VIDEOS if video not in TELLING]
LOCAL = 'pool.target = 30\nembedding.provider = "off"\n'
WITH_MODELS = f"""pool.target = 30
{IN_PROCESS}
[embedding]
provider = "openai"
base_url = "https://vectors.example/v1"
model = "small"
"""


@pytest.fixture
def home(tmp_path):
    """Beside it lie the user's own files."""
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def files_holding(home, text):
    spellings = {one.encode() for one in (text, json.dumps(text)[1:-1], quote(text))}
    files = (path for path in home.rglob("*") if path.is_file())
    return sorted(path.name for path in files if any(one in path.read_bytes() for one in spellings))


def in_memory(tree):
    shelf = tree.keeper.shelf.value
    snapshots = (tree.learner.taste.value.signals, tree.profiler.profile.value, tree.keeper.shown)
    return repr((snapshots, shelf.candidates, shelf.taste.signals, shelf.taste.reactions))


async def record(app, *events):
    return await app.tree.journal.record(events)


def view(number, at_s=EPOCH_S - DAY_S, origin="takeout", title="", **fields):
    return Event(f"{origin}:{number}:{at_s}", EventKind.VIEW, origin, at_s, item(number, title), **fields)


async def claim(app, subject, text, cited):
    opened = Claim(Kind.INSIGHT, subject, Text(text, text), cited, Author.MODEL)
    revision = Revision(Author.MODEL, Text("新的判断", "A new insight"), Text(text, text), (opened,))
    await app.tree.profiler.revise([revision], await app.tree.profiler.current())


async def edit(app, *edit):
    profile = await app.tree.profiler.current()
    await app.tree.profiler.write(lambda pen: apply_edit(pen, profile, Edit(*edit)))


async def live_a_little(app):
    await app(table.ADD_INTERESTS, interests=["园艺", SECRET])
    await app.did("favorite", TELLING[:3] + about("美食", VIDEOS)[:3])
    catalogue = write_catalogue(app.tree.home.root.parent / "catalogue.jsonl", VIDEOS)
    await app(table.SUBSCRIBE_FILE, address=str(catalogue))
    await app(table.DISCOVER)
    await claim(app, "night", f"夜里总看{SECRET}", (1,))
    return await app.cards(8)


async def test_a_phrase_leaves_every_file_and_snapshot_and_stays_away(home, autojump_clock):
    site, blog, model, embedder = (
        StandInBilibili(VIDEOS),
        StandInSite("A blog"),
        Critic(),
        StandInEmbeddings(),
    )
    site.history = TELLING[3:6] + OTHERS[:4]
    blog.publish(f"{SECRET} and other things")
    hosts = bilibili_hosts(site) | {"blog.example": blog, "model.example": model, "vectors.example": embedder}
    async with product(home, hosts, settings=WITH_MODELS, scheduled=True) as app:
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        await app(table.SUBSCRIBE, address="https://blog.example/")
        await app(table.ADD_RULE, kind="word", value="银河")
        await live_a_little(app)
        await edit(app, "likes", "add", f"{SECRET}照片")
        page = {**event("view", OTHERS[9]), "metadata": {"from": [{"page": f"/s?q={quote(SECRET)}"}]}}
        await app(table.EVENTS, events=[page, {**event("search", OTHERS[0]), "metadata": {"query": SECRET}}])
        await trio.sleep(300)
        app.tree.home.log.write_text(f"kept\n{json.dumps(SECRET)}\nfailed: {SECRET}\n", encoding="utf-8")
        app.tree.home.uploads.mkdir()
        (app.tree.home.uploads / "left").write_text(SECRET, encoding="utf-8")
        assert len(files_holding(home, SECRET)) >= 4
        for name in ("model_traces", "background", "subscription_items", "recommendations", "queries"):
            assert SECRET in repr(await app.rows(f"SELECT * FROM {name}")), name
        told = [text for text in embedder.embedded if SECRET in text]
        untold = wording_of(item(0, about("美食", VIDEOS)[0]["title"]))

        preview = await app.tree.forgetter.preview(Selection(matching=SECRET))
        assert await app.tree.forgetter.forget(Selection(matching=SECRET)) == preview

        assert preview.events == len(preview.examples) == 8 and preview.claims >= 2
        assert files_holding(home, SECRET) == []
        assert SECRET not in in_memory(app.tree)
        assert app.tree.home.log.read_text(encoding="utf-8") == "kept\n"
        stored = {digest for (digest,) in await app.rows("SELECT digest FROM vectors")}
        assert told and not stored & set(map(vectors._digest, told))
        assert vectors._digest(untold) in stored
        calls, embedded = len(model.calls), len(embedder.embedded)
        blog.publish("Something else")
        assert (await app.did("favorite", TELLING[:3]))["rejected"][0]["reason"] == "forgotten"
        for _ in range(3):
            assert await app.cards(10)
            await trio.sleep(300)
        assert files_holding(home, SECRET) == []
        sent = [call.text for call in model.calls[calls:]] + embedder.embedded[embedded:]
        assert sent and SECRET not in repr(sent)
        assert "园艺" in [one.name for one in app.tree.profiler.profile.value.interests]
        assert {actor["restarts"] for actor in (await app(table.ACTORS))["items"]} == {0}


def at_each_step(act):
    """A world that acts whenever the forgetter has read or written something."""

    async def blocking(work, *, abandon_on_cancel=False):
        result = await run_inline(work)
        if trio.lowlevel.current_task().name == "forgetter":
            act()
        return result

    return evolve(virtual_world(), blocking=blocking)


async def prepare(home):
    async with product(home, settings=LOCAL) as app:
        await live_a_little(app)
        # Once the event has gone, only the job's own record ties this claim to it.
        await record(app, view(1, title=TITLE, text=SECRET))
        await claim(app, "quote", f"看过《{TITLE}》", (1,))


def is_clean(tree):
    on_disk = files_holding(tree.home.root, SECRET) + files_holding(tree.home.root, TITLE)
    return not on_disk and SECRET not in in_memory(tree)


async def test_a_power_cut_at_any_step_is_made_good_before_the_next_command(tmp_path, home, autojump_clock):
    await prepare(home)
    images, outcomes = [], []
    world = at_each_step(lambda: images.append(shutil.copytree(home, tmp_path / str(len(images)))))
    async with product(home, world=world) as app:
        await app.tree.forgetter.forget(Selection(matching=SECRET))
    for image in images:
        async with product(image) as app:
            outcomes.append(is_clean(app.tree))
    # Starting and the preview only read, so nothing had been promised by then.
    assert outcomes == sorted(outcomes) and 2 <= outcomes.count(False) <= 4 and len(images) > 15


async def test_a_job_killed_at_any_step_is_finished(tmp_path, home, autojump_clock):
    await prepare(home)
    steps_left, outcomes = math.inf, []

    def count_down():
        nonlocal steps_left
        if not (steps_left := steps_left - 1):
            app.tree.supervisor.kill("forgetter")

    for step in count(2):
        steps_left = math.inf
        copy = shutil.copytree(home, tmp_path / str(step))
        async with product(copy, world=at_each_step(count_down)) as app:
            steps_left = step
            with suppress(ActorGone):
                await app.tree.forgetter.forget(Selection(matching=SECRET))
            await trio.sleep(5)
            outcomes.append(is_clean(app.tree))
        if steps_left > 0:
            break
    assert all(outcomes) and len(outcomes) > 15


@pytest.mark.parametrize("slow", ["model", "embedder"])
async def test_work_in_flight_brings_nothing_back(home, autojump_clock, slow):
    model, embedder = Critic(score=lambda title: 9), StandInEmbeddings()
    asked = trio.Event()

    def slowly(served):
        async def app(scope, receive, send):
            asked.set()
            await trio.sleep(20)
            await served(scope, receive, send)

        return app

    hosts = {
        "model.example": slowly(model) if slow == "model" else model,
        "vectors.example": slowly(embedder) if slow == "embedder" else embedder,
    }
    async with product(home, hosts, settings=WITH_MODELS, scheduled=True) as app:
        await app(table.ADD_INTERESTS, interests=["园艺", SECRET])
        await app(table.SUBSCRIBE_FILE, address=str(write_catalogue(home.parent / "all.jsonl", VIDEOS)))
        await asked.wait()
        with trio.fail_after(1):
            await app.tree.forgetter.forget(Selection(matching=SECRET))
        calls, embedded = len(model.calls), len(embedder.embedded)
        await trio.sleep(600)
        assert await app.cards(5)
        sent = [call.text for call in model.calls[calls:]] + embedder.embedded[embedded:]
        assert sent and SECRET not in repr(sent)
        assert files_holding(home, SECRET) == []


async def test_a_rule_that_is_added_as_a_job_begins_is_acknowledged(home, autojump_clock, monkeypatch):
    async def forget_once_sweeping():
        await sweeping.wait()
        await app.tree.forgetter.forget(Selection(matching=SECRET))

    async def catch_slowly(candidates):
        monkeypatch.undo()
        sweeping.set()
        await trio.sleep_forever()

    async with product(home, settings=LOCAL) as app, trio.open_nursery() as nursery:
        await live_a_little(app)
        sweeping = trio.Event()
        monkeypatch.setattr(app.tree.rulebook, "catch", catch_slowly)
        nursery.start_soon(forget_once_sweeping)
        added = await app(table.ADD_RULE, kind="word", value="月季")
        assert [rule["id"] for rule in (await app(table.RULES))["items"]] == [added["id"]]


async def test_cards_served_and_claims_made_during_a_job_go_too(home, autojump_clock):
    async with product(home, settings=LOCAL) as app:
        await live_a_little(app)
        before, served = app.tree.profiler.profile.value, []

        async def keep_reading():
            while cards := await app.cards(1):
                served.extend(cards)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_reading)
            await app.tree.forgetter.forget(Selection(matching=SECRET))
        late = Claim(Kind.NOTE, "late", Text(SECRET, SECRET), (1,))
        with pytest.raises(epoch.Outdated):
            await app.tree.profiler.revise([Revision(Author.MODEL, late.text, late.text, (late,))], before)
        assert served and files_holding(home, SECRET) == []


async def test_an_event_takes_what_rested_on_it_and_nothing_else(home, autojump_clock):
    liked = about("天文", VIDEOS)[0]
    async with product(home, settings=LOCAL) as app:
        [interest] = await record(app, Event("i", EventKind.INTEREST, "typed", EPOCH_S, text="园艺"))
        position = (await app.did("favorite", [liked]))["receipts"][0]["event_id"]
        await app(table.SUBSCRIBE_FILE, address=str(write_catalogue(home.parent / "all.jsonl", VIDEOS)))
        await app(table.DISCOVER)
        cards = await app.cards(10)
        resting = next(card for card in cards if liked["title"] in card["expression"])
        await app.answer(resting, "dislike")
        await claim(app, "stars", "喜欢星空", (position, interest.position))
        await claim(app, "stars", "喜欢夜晚", (interest.position,))
        await claim(app, "quoting", f"看了《{liked['title']}》", (interest.position,))
        await claim(app, "plants", "喜欢植物", (interest.position,))

        gone = await app.tree.forgetter.forget(Selection(events=(position,)))

        assert (gone.events, gone.items, gone.claims) == (1, 1, 2) and 0 < gone.cards < 10
        assert files_holding(home, liked["title"]) == files_holding(home, liked["id"]) == []
        assert files_holding(home, "喜欢星空") == []
        assert [one.text.zh for one in app.tree.profiler.profile.value.claims] == ["喜欢夜晚", "喜欢植物"]
        changes = await app.tree.around.database.read(lambda db: claims.changes(db, 99, 99))
        assert [change.why.zh for change in changes] == ["喜欢植物"]
        assert await app.rows("SELECT item_key FROM events WHERE verdict = 'dislike'") == [
            (resting["item_key"],)
        ]
        await app(table.ADD_INTERESTS, interests=["天文", "美食", "篮球"])
        later = set()
        while await app(table.DISCOVER) and (more := await app.cards(30)):
            later |= {card["content_id"] for card in more}
        assert later == {video["id"] for video in VIDEOS} - {liked["id"], *(c["content_id"] for c in cards)}


async def test_forgetting_feedback_restores_the_verdict_before_it(home, autojump_clock):
    async with product(home, settings=LOCAL) as app:
        card = (await live_a_little(app))[0]
        await app.answer(card, "like")
        second = await app.answer(card, "dislike")
        await app.tree.forgetter.forget(Selection(events=(second["event_id"],)))
        again = await app(
            table.FEEDBACK, recommendation_id=card["id"], feedback_type="dislike", request_id="r2"
        )
        assert again["event_id"] == 0
        assert await app.rows(f"SELECT verdict FROM recommendations WHERE id = {card['id']}") == [("like",)]


async def test_a_forgotten_edit_takes_its_typed_interest(home, autojump_clock):
    async with product(home, settings=LOCAL) as app:
        await edit(app, "likes", "add", "深海潜水")
        [(position,)] = await app.rows("SELECT position FROM events WHERE kind = 'edit'")
        assert (await app.tree.forgetter.forget(Selection(events=(position,)))).events == 2
        assert files_holding(home, "深海潜水") == []


OLD, RECENT = EPOCH_S - 9 * DAY_S, EPOCH_S - DAY_S
HISTORY = {
    "old": view(1, OLD, title="Ｓｅｃｒｅｔ plans"),
    "recent": view(2, title="100% cotton"),
    "client": view(3, origin="client", details={"context": {"near": ['say "SECRET"', "caf\\u00e9"]}}),
    "video": evolve(
        view(4), item=Item(Identity("youtube", "v4", "https://youtu.be/v4"), "Four", tags=["Tagged"])
    ),
    "typed": Event("typed", EventKind.INTEREST, "typed", RECENT, text="secret gardens"),
}


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(matching="secret"), "old client typed"),
        (Selection(matching='"secret"'), "client"),
        (Selection(matching="CAFÉ"), "client"),
        (Selection(matching="%"), "recent"),
        (Selection(matching="tagged"), "video"),
        (Selection(matching="youtu.be"), "video"),
        (Selection(matching="context"), ""),
        (Selection(since_s=RECENT), "recent client video"),
        (Selection(until_s=RECENT), "old"),
        (Selection(source="takeout"), "old recent video"),
        (Selection(source="web"), "old recent client"),
        (Selection(source="typed"), "typed"),
        (Selection(since_s=RECENT, matching="secret"), "client typed"),
        (Selection(events=(1, 2, 99), until_s=RECENT), "old"),
    ],
)
async def test_what_a_selection_takes(home, autojump_clock, selection, expected):
    async with product(home, settings=LOCAL) as app:
        await record(app, *HISTORY.values())
        before = await app.rows("SELECT * FROM events, forgetting")
        preview = await app.tree.forgetter.preview(selection)
        assert await app.rows("SELECT * FROM events, forgetting") == before
        await app.tree.forgetter.forget(selection)
        again = dict(zip(HISTORY, await record(app, *HISTORY.values()), strict=True))
    assert {entry.event.event_id for entry in preview.examples} == {
        HISTORY[n].event_id for n in expected.split()
    }
    assert [name for name, receipt in again.items() if receipt.unstored] == expected.split()
    assert all(receipt.duplicate or receipt.unstored for receipt in again.values())


@pytest.mark.parametrize(
    ("selection", "said"),
    [
        (Selection(), "Say what to forget"),
        (Selection(source="takeout", matching=" \n"), "1 to 300"),
        (Selection(since_s=5, until_s=5), "begin before"),
        (Selection(source="tiktok"), "takeout, web, client, typed, youtube"),
    ],
)
async def test_a_selection_that_makes_no_sense_is_refused(home, autojump_clock, selection, said):
    async with product(home, settings=LOCAL) as app:
        await record(app, *HISTORY.values())
        with pytest.raises(Refusal, match=said):
            await app.tree.forgetter.forget(selection)
        assert (await app.tree.forgetter.sources())["takeout"] == 3


@pytest.mark.parametrize(
    "selection", [Selection(matching="secret"), Selection(source="takeout"), Selection(since_s=OLD)]
)
async def test_what_had_not_arrived_yet_is_turned_away_and_a_new_act_counts(home, autojump_clock, selection):
    async with product(home, settings=LOCAL) as app:
        await record(app, HISTORY["old"])
        await app.tree.forgetter.forget(selection)
    await trio.sleep(60)
    async with product(home) as app:
        late, new = view(7, title="A secret"), view(1, EPOCH_S + 30, title="Secret plans")
        receipts = await record(app, late, view(1, OLD - DAY_S, origin="client"), new)
        assert [receipt.unstored for receipt in receipts] == [Unstored.FORGOTTEN, Unstored.FORGOTTEN, None]
        assert [signal.position for signal in (await app.tree.profiler.current()).signals] == [2]


async def test_a_phrase_is_offered_again_once_the_user_asks_for_it(home, autojump_clock):
    async with product(home, settings=LOCAL) as app:
        await live_a_little(app)
        await app(table.ADD_RULE, kind="word", value=f"{SECRET}周边")
        assert (await app.tree.forgetter.forget(Selection(matching=SECRET))).kept == (f"{SECRET}周边",)
        await app(table.ADD_INTERESTS, interests=[SECRET])
        await app(table.DISCOVER)
        assert any(SECRET in card["title"] for card in await app.cards(10))


async def test_an_import_in_flight_or_repeated_brings_nothing_back(home, autojump_clock):
    links = "".join(
        f'<DT><A HREF="https://example.org/{n}">{("plain", SECRET)[n % 2]} {n}</A>' for n in range(1500)
    )
    bookmarks = home.parent / "bookmarks.html"
    bookmarks.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{links}</DL>", encoding="utf-8")
    async with product(home, settings=LOCAL) as app:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(partial(app, table.IMPORT, path=str(bookmarks)))
            await wait_until(lambda: app.tree.journal.position.value, app.tree.journal.position)
            assert 0 < (await app.tree.forgetter.forget(Selection(matching=SECRET))).events < 750
        again = await app(table.IMPORT, path=str(bookmarks))
        assert (again["imported"], again["duplicates"], again["skipped"]) == (0, 750, 750)
        assert files_holding(home, SECRET) == []


async def test_another_programs_reading_delays_the_end_and_is_said(home, autojump_clock, monkeypatch):
    monkeypatch.setattr(database, "TRUNCATION_TRIES", 3)
    async with product(home, settings=LOCAL) as app:
        await record(app, view(1, title=SECRET))
        with closing(sqlite3.connect(app.tree.home.database, isolation_level=None)) as other:
            other.execute("BEGIN")
            other.execute("SELECT * FROM events").fetchall()
            with pytest.raises(Refusal, match=r"Another program is reading.*not finished"):
                await app.tree.forgetter.forget(Selection(matching=SECRET))
        assert files_holding(home, SECRET)
        await trio.sleep(RETRY_S + 1)
        assert files_holding(home, SECRET) == []


async def log_in(app, site):
    await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
    await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
    return app.tree.supplies["bilibili"].account


async def test_a_sync_does_not_bring_a_source_back(home, autojump_clock):
    site = StandInBilibili(VIDEOS)
    site.history = TELLING
    async with product(home, bilibili_hosts(site), settings=LOCAL) as app:
        account = await log_in(app, site)
        await account.sync()
        assert (await app.tree.forgetter.forget(Selection(source="bilibili"))).events >= len(TELLING)
        assert (await account.sync()).status == "empty"
        assert files_holding(home, SECRET) == []


async def test_a_pause_stores_only_deliberate_acts_then_or_later(home, autojump_clock):
    site = StandInBilibili(VIDEOS)
    async with product(home, bilibili_hosts(site), settings=LOCAL) as app:
        account = await log_in(app, site)
        card, *_ = await live_a_little(app)
        before = app.tree.journal.position.value
        await app.tree.settings.change(("learning",), False)
        await trio.sleep(100)
        during = app.tree.around.world.now()
        assert (await app.did("view", OTHERS[:1]))["rejected"][0]["reason"] == "paused"
        await app(table.CLICK, recommendation_id=card["id"], request_id="click")
        assert await app.cards(2)
        with pytest.raises(Refusal, match="paused"):
            await account.sync()
        await app.answer(card, "like")
        await app(table.ADD_INTERESTS, interests=["篮球"])
        await record(app, view(1, during))
        stored = await app.rows(f"SELECT kind FROM events WHERE position > {before}")
        assert stored == [("feedback",), ("interest",), ("view",)]
    await trio.sleep(100)
    # Resumed in the file, while nothing ran.
    async with product(home, settings=LOCAL) as app:
        await trio.sleep(100)
        times = (during - 200, during, during + 150)
        for origin in ("client", "bilibili"):
            receipts = await record(app, *(view(2, at_s, origin) for at_s in times))
            assert [receipt.unstored for receipt in receipts] == [None, Unstored.PAUSED, None]
