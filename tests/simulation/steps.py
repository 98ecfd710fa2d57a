"""What can happen in a simulated life. Add a step here, and what must then hold to `invariants`."""

import trio
from attrs import frozen
from hypothesis import strategies as st

from gateway.operations import table
from tests.in_process import event
from tests.running import write_bookmarks
from tests.samples import TOPICS, about
from tests.standins.bilibili import FAULTS

SOURCES = ("bilibili", "feeds", "catalog")
ACTORS = (
    *(
        "settings",
        "journal",
        "learner",
        "profiler",
        "embedder",
        "rulebook",
        "keeper",
        "maintainer",
        "models",
        "gate",
        "forgetter",
        "tender",
        "reflector",
        "set-up",
        "evaluator",
        "writer",
        "courier",
        "importer",
        "planner",
        "settler",
        "conversation",
        "indexer",
        "sources",
    ),
    *(f"{source}{part}" for source in SOURCES for part in ("", ".link", ".producer")),
    "bilibili.account",
)


@frozen
class Wait:
    seconds: int

    async def happen(self, life, app):
        await trio.sleep(self.seconds)


@frozen
class Watch:
    """The person watches things elsewhere, among them some that are waiting in the pool."""

    topic: str
    kind: str

    async def happen(self, life, app):
        pooled = {key.partition(":")[2] for (key,) in await app.rows("SELECT item_key FROM pool")}
        # To open a forgotten thing anew would rightly bring its words back.
        unforgotten = [
            v
            for v in about(self.topic, life.videos)
            if not any(w in v["title"] for w in life.forgotten_words)
        ]
        videos = sorted(unforgotten, key=lambda video: video["id"] not in pooled)[:4]
        sent = [event(self.kind, video) for video in videos]
        for receipt in (await app(table.EVENTS, events=sent))["receipts"]:
            life.acknowledged.add(f"client:{sent[receipt['index']]['event_id']}")
            life.seen.add(f"bilibili:{videos[receipt['index']]['id']}")


@frozen
class Import:
    topic: str

    async def happen(self, life, app):
        videos = about(self.topic, life.videos)[:12]
        path = write_bookmarks(life.folder / "bookmarks.html", videos)
        if not (await app(table.IMPORT, path=str(path)))["skipped"]:
            life.seen |= {f"bilibili:{video['id']}" for video in videos}


@frozen
class Interest:
    topic: str
    wanted: bool

    async def happen(self, life, app):
        await app(table.ADD_INTERESTS if self.wanted else table.REMOVE_INTERESTS, interests=[self.topic])


@frozen
class Reshuffle:
    count: int

    async def happen(self, life, app):
        excluded = [key for (key,) in await app.rows("SELECT item_key FROM pool LIMIT 5")]
        life.reshuffles += 1
        cards = await app.cards(self.count, excluded_bvids=excluded)
        life.receive(cards, excluded)


@frozen
class Answer:
    """Feedback on a recent card. Like a real client, the person sends it again if it failed."""

    cards_back: int
    verdict: str

    async def happen(self, life, app):
        if life.cards:
            card, request_id = life.cards[-1 - self.cards_back % len(life.cards)], f"answer {life.answers}"
            life.answers += 1
            life.verdicts.pop(card["id"], None)
            request = {
                "recommendation_id": card["id"],
                "feedback_type": self.verdict,
                "request_id": request_id,
            }
            await life.persist(lambda: app(table.FEEDBACK, **request))
            life.acknowledged.add(f"request:{request_id}")
            life.verdicts[card["id"]] = None if self.verdict == "retraction" else self.verdict


@frozen
class OpenToday:
    """The person looks at what was delivered, perhaps asking for more first."""

    asks: bool

    async def happen(self, life, app):
        if self.asks:
            await app(table.PICK_NOW)
            await app(table.COLLECT_NOW)
        collections = (await app(table.COLLECTIONS))["items"]
        groups = [await app(table.DELIGHTS), await app(table.PICKS), *collections]
        life.receive_delivered([card for group in groups for card in group["items"]])


@frozen
class Stay:
    hours: int

    async def happen(self, life, app):
        await app.stay(3600 * self.hours)


@frozen
class Save:
    """A press on a recent card's star or clock, sent again until it is acknowledged."""

    cards_back: int
    kind: str

    async def happen(self, life, app):
        if life.cards:
            card = life.cards[-1 - self.cards_back % len(life.cards)]
            entry = (self.kind, card["item_key"])
            life.answers += entry in life.saved
            operation = table.UNSAVE if entry in life.saved else table.SAVE
            await life.persist(lambda: app(operation, kind=self.kind, **card))
            life.saved ^= {entry}


@frozen
class Say:
    message: str

    async def happen(self, life, app):
        # To say a forgotten word anew would rightly bring it back.
        if not any(word in self.message for word in life.forgotten_words):
            life.receive((await app(table.SAY, message=self.message))["turn"]["payload"]["items"], [])


@frozen
class Switch:
    source: str
    on: bool

    async def happen(self, life, app):
        life.off_since.pop(self.source, None)
        await app(table.SWITCH_SOURCE, name=self.source, enabled=self.on)
        if not self.on:
            life.off_since[self.source] = life.world.now()


@frozen
class Block:
    word: str

    async def happen(self, life, app):
        await app(table.ADD_RULE, kind="word", value=self.word)
        life.blocked.add(self.word)


@frozen
class Adventure:
    level: int

    async def happen(self, life, app):
        await app(table.SET_ADVENTURE, level=self.level)


@frozen
class Edit:
    """Sent again until it is acknowledged, as a page would."""

    target: str
    op: str
    value: str

    async def happen(self, life, app):
        await life.persist(lambda: app(table.EDIT_PROFILE, target=self.target, op=self.op, value=self.value))
        life.edits[self.value] = self


@frozen
class AnswerWhatWaits:
    agrees: bool

    async def happen(self, life, app):
        summary = await app(table.PROFILE)
        for insight in summary["active_insights"][:1]:
            await app(table.VERDICT, claim=insight["claim"], agrees=self.agrees)
        for probe in summary["speculative_interests"][:1]:
            await app(
                table.ANSWER_PROBE, domain=probe["domain"], response="confirm" if self.agrees else "defer"
            )


@frozen
class Forget:
    """What was acknowledged may go from the moment of asking, and must have gone once that is answered."""

    word: str = ""
    source: str = ""

    async def happen(self, life, app):
        if self.source and self.source not in (await app(table.ORIGINS))["counts"]:
            return
        # Or a first login afterwards would find the history newly watched, which rightly brings its words back.
        life.bilibili.date_history()
        life.acknowledged, life.cards, life.verdicts = set(), [], {}
        life.edits = {
            value: edit for value, edit in life.edits.items() if not self.word or self.word not in value
        }
        before = await app.rows(f"SELECT event_id FROM events WHERE origin = '{self.source}'")
        await life.persist(lambda: app(table.FORGET, matching=self.word, source=self.source))
        spared = await app.rows("SELECT key, title || text || tags FROM items")
        spared = {key for key, words in spared if not (self.word and self.word in words)}
        life.saved = {(kind, key) for kind, key in life.saved if key in spared}
        life.forgotten_events |= {event_id for (event_id,) in before}
        life.forgotten_words |= {self.word} - {""}


@frozen
class LogIn:
    async def happen(self, life, app):
        life.off_since.pop("bilibili", None)
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=life.bilibili.cookie)


@frozen
class BilibiliFails:
    fault: str
    times: int

    async def happen(self, life, app):
        life.bilibili.misbehave(self.fault, self.times)


@frozen
class ModelFails:
    fault: str | int
    times: int

    async def happen(self, life, app):
        life.model.misbehave(self.fault, self.times)


@frozen
class EmbedderFails:
    fault: str

    async def happen(self, life, app):
        life.vectors.misbehave(self.fault, 3)


@frozen
class BlogChanges:
    fault: str | None

    async def happen(self, life, app):
        life.blog.publish(f"天文 post {life.world.new_id()}")
        if self.fault:
            life.blog.misbehave(self.fault)


@frozen
class Kill:
    """An actor dies some checkpoints into whatever happens next."""

    actor: str
    checkpoints: int

    async def happen(self, life, app):
        life.background.start_soon(self._strike, app.tree.supervisor)

    async def _strike(self, supervisor):
        for _ in range(self.checkpoints):
            await trio.lowlevel.checkpoint()
        supervisor.kill(self.actor)


@frozen
class Restart:
    """The whole tree stops wherever it is, and starts again from the home folder."""


topics = st.sampled_from(list(TOPICS))
person = st.one_of(
    st.builds(Reshuffle, st.integers(1, 25)),
    st.builds(Answer, st.integers(0, 9), st.sampled_from(["like", "dislike", "dismiss", "retraction"])),
    st.builds(Watch, topics, st.sampled_from(["view", "like", "favorite"])),
    st.builds(Save, st.integers(0, 2), st.sampled_from(["favorite", "watch_later"])),
    st.builds(OpenToday, st.booleans()),
    st.builds(Import, topics),
    st.builds(Interest, topics, st.booleans()),
    st.builds(Switch, st.sampled_from(SOURCES), st.booleans()),
    st.builds(LogIn),
    st.builds(
        Say, st.sampled_from(["recommend something", "find 绣球", "remember 火锅", "彗星 was on my mind"])
    ),
    st.builds(
        Edit,
        st.sampled_from(["likes", "dislikes"]),
        st.just("add"),
        st.sampled_from(["饺子", "扣篮", "月季"]),
    ),
    st.builds(Edit, st.just("core.core_traits"), st.sampled_from(["add", "remove"]), st.just("curious")),
    st.builds(AnswerWhatWaits, st.booleans()),
    st.builds(Forget, word=st.sampled_from(["火锅", "绣球", "彗星"])),
    st.builds(Forget, source=st.sampled_from(["bookmarks", "client"])),
    st.builds(Adventure, st.integers(0, 5)),
    st.builds(Block, st.sampled_from(TOPICS["天文"].split()[:3])),
)
trouble = st.one_of(
    st.builds(Kill, st.sampled_from(ACTORS), st.integers(0, 120)),
    st.builds(Kill, st.sampled_from(["keeper", "journal"]), st.integers(20, 70)),
    st.builds(BilibiliFails, st.sampled_from(FAULTS), st.integers(1, 3)),
    st.builds(BlogChanges, st.sampled_from([None, "500", "garbage", "hang"])),
    st.builds(ModelFails, st.sampled_from([401, 429, 500, "hang", "page", "no balance"]), st.integers(1, 5)),
    st.builds(EmbedderFails, st.sampled_from(["503", "hang", "garbage", "nan"])),
    st.builds(Restart),
)
waits = st.builds(Wait, st.sampled_from([0, 1, 8, 60, 2400, 40_000]))
# Each scene is some trouble, something the person does in the midst of it, a look at the feed and a pause.
scenes = st.tuples(trouble, person, st.builds(Reshuffle, st.integers(1, 12)), waits)
lives = st.lists(scenes, min_size=3, max_size=8).map(lambda some: [step for scene in some for step in scene])
