import json
from urllib.parse import quote

import pytest
import trio

from actors.contracts.world import DAY_S
from actors.soul.edits import Edit, apply_edit
from actors.taste.meaning import wording_of
from gateway.operations import table
from storage import vectors
from storage.claims import Author, Claim, Kind, Revision
from storage.forgetting.selection import Selection
from storage.records import Event, EventKind
from storage.wording import Text
from tests.in_process import bilibili_hosts, event, product
from tests.running import write_catalogue
from tests.samples import about, item, videos
from tests.standins.bilibili import StandInBilibili
from tests.standins.critic import IN_PROCESS, Critic
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.feeds import StandInSite
from tests.standins.network import EPOCH_S

SECRET = "黑洞"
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
        for name in ("model_traces", "background", "subscription_items", "recommendations", "notes", "pool"):
            assert SECRET in repr(await app.rows(f"SELECT * FROM {name}")) or name == "pool", name
        told = [text for text in embedder.embedded if SECRET in text]
        untold = wording_of(item(0, about("美食", VIDEOS)[0]["title"]))

        preview = await app.tree.forgetter.preview(Selection(matching=SECRET))
        assert await app.tree.forgetter.forget(Selection(matching=SECRET)) == preview

        assert (preview.events, preview.claims, len(preview.examples)) == (8, 2, 8)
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
