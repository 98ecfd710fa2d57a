"""A home in which an invented person has used nearly everything, through the real tree on virtual time."""

import json
import sqlite3
from contextlib import asynccontextmanager, closing

import trio
from attrs import evolve

from gateway.operations import table
from gateway.operations.chat_shapes import NewTurn
from gateway.operations.handlers.chat import admit
from storage import damage, pool, uploads
from storage.home import Home
from storage.turns import Enclosed, Enclosure
from tests.actors.dialogue.talking import Talker
from tests.actors.library import syncing
from tests.actors.library.writing import allow
from tests.actors.memory.lessons.learning import sharing_with
from tests.gateway.chat.chatting import Chat
from tests.in_process import product
from tests.samples import about, item, videos
from tests.standins.articles import library_site
from tests.standins.bilibili_writes import WritableBilibili, writable_hosts
from tests.standins.critic import IN_PROCESS, Critic
from tests.standins.embeddings import StandInEmbeddings
from tests.standins.feeds import StandInSite
from tests.standins.network import EPOCH_S, virtual_world
from tests.standins.openviking import KEYS, StandInOpenViking

VIDEOS = videos(12)
FORGOTTEN = "黑洞"
KEY = "sk-typed-in-by-hand"
LOCAL = 'pool.target = 20\nembedding.provider = "off"\n'
WITH_MODELS = f"""pool.target = 20
{sharing_with("http://viking.lan", KEYS[0], "crew")}{IN_PROCESS}
[embedding]
provider = "openai"
base_url = "https://vectors.example/v1"
model = "small"
api_key = "{KEY}"
"""


async def live_in(folder):
    site, feed = WritableBilibili(VIDEOS, now=lambda: chat.world.now()), StandInSite("A blog")
    feed.publish("月季 修剪 笔记")
    hosts = writable_hosts(site) | {
        "blog.example": library_site(),
        "feed.example": feed,
        "model.example": Critic(),
        "viking.lan": StandInOpenViking(),
        "vectors.example": StandInEmbeddings(),
    }
    chat = Chat(folder, hosts=hosts)
    async with chat.running(WITH_MODELS):
        app = chat.app
        await app(table.ADD_INTERESTS, interests=["园艺", "天文"])
        await app.did("favorite", about("天文", VIDEOS)[:5] + about("美食", VIDEOS)[:3])
        await app(table.FORGET, matching=FORGOTTEN)
        await app(table.ADD_RULE, kind="word", value="绝杀")
        await app(table.SUBSCRIBE, address="https://feed.example/")
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=site.cookie)
        await app(table.SWITCH_SOURCE, name="bilibili", enabled=True)
        await app(table.DISCOVER)
        await trio.sleep(120)
        liked, disliked, *_ = await app.cards(4)
        await app.answer(liked, "like")
        await app.answer(disliked, "dislike")
        await app(table.PICK_NOW)
        await app(table.EDIT_PROFILE, target="likes", op="add", value="手冲咖啡")
        await Talker(app).suppose("喜欢在夜里看长视频")
        [(guess,)] = await app.rows("SELECT id FROM claims WHERE subject = '喜欢在夜里看长视频'")
        await app(table.VERDICT, claim=guess, agrees=False)
        await app(table.REMEMBER, text="对花生过敏 🥜", own_words=True)
        await app(table.TEACH, text="Search for plants by their Latin names", personal=False)
        # An accent apart from its letter, and a separator that is not the end of a line.
        await syncing.keep(app, syncing.video(0), note="cafe\u0301 \u2028 周末看")
        await syncing.keep(app, syncing.video(1), kind="watch_later")
        await allow(app, "comment", "favorite")
        await syncing.synced(app)
        await app(table.COMMENT, request_id="first", video=VIDEOS[0]["id"], text="讲得真好")
        await app(table.ARCHIVE, link="https://blog.example/a", wait=True)
        await chat.connect()
        await chat.ask(await chat.code())
        chat.phone.say("status")
        await chat.heard()
        await _talk(app)
        await app(table.REPORT)
        await app(table.PREPARE_MEMORY, server=(await app(table.MEMORY_STATUS))["meaning"]["server"])
        await trio.sleep(120)
        await app(table.RECALL, text="花生")
        await chat.code()
        await app.tree.around.database.write(_what_takes_weeks)
    (folder / "workspace" / "笔记").mkdir(parents=True)
    (folder / "workspace" / "笔记" / "计划.md").write_text("种月季", encoding="utf-8")


def _what_takes_weeks(db):
    uploads.note(db, [item(1, "新的一期")], EPOCH_S)
    pool.expire(db, item(2).key, EPOCH_S)


async def _talk(app):
    await admit(app.tree, NewTurn("多来点多肉", "t1"), [Enclosure(Enclosed.QUOTE, "阳台朝南", "老王")])
    await app.tree.dialogue.conversation.finished("t1")


@asynccontextmanager
async def opened(folder, hosts=None, **options):
    """A day later and with no model, so that nothing is added."""
    folder.mkdir(exist_ok=True)
    world = evolve(virtual_world(hosts, seed=trio.current_time()), now=lambda: EPOCH_S + 86_400)
    async with product(folder, settings=LOCAL, world=world, **options) as app:
        yield app


async def what_the_user_sees(app):
    asked = {
        "interests": app(table.INTERESTS),
        "edits": app(table.EDIT_STATE),
        "profile": app(table.PROFILE),
        "favourites": app(table.SAVED, kind="favorite"),
        "watch later": app(table.SAVED, kind="watch_later"),
        "memories": app(table.MEMORIES),
        "rules": app(table.RULES),
        "turns": app(table.TURNS),
        "archives": app(table.ARCHIVES),
        "lessons": app(table.LESSONS),
        "receipts": app(table.WRITES),
        "history": app(table.HISTORY, category="shown"),
    }
    return json.loads(json.dumps({name: await answer for name, answer in asked.items()}))


async def export_of(app, cursor=""):
    records = []
    while cursor is not None:
        page = await app(table.EXPORT, cursor=cursor)
        records, cursor = records + page["records"], page["next_cursor"]
    return records


def rows_of(folder):
    with closing(damage.read_only(Home(folder).database)) as db:
        names = db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'recall_words*' "
            "AND name NOT GLOB '*sqlite_*'"
        ).fetchall()
        return {name: sorted(db.execute(f"SELECT * FROM {name}"), key=repr) for (name,) in names}


def change(folder, script):
    with closing(sqlite3.connect(Home(folder).database)) as db:
        db.executescript(script)
