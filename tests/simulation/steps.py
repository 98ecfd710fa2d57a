"""What a person does in a simulated life. Add a step here, and what must then hold to `invariants`."""

from contextlib import suppress

import trio
from attrs import frozen
from hypothesis import strategies as st

from gateway.operations import table
from storage.wording import Cause, Refusal
from storage.wording import Text as Words
from tests.in_process import event
from tests.running import write_bookmarks
from tests.samples import TOPICS, about
from tests.simulation import invariants
from tests.simulation.phones import STRANGERS
from tests.simulation.troubles import BilibiliFails, BlogChanges, EmbedderFails, Kill, ModelFails, Restart
from tests.standins.bilibili import FAULTS

FORGETTABLE = ("火锅", "绣球", "彗星")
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


def _never_forgotten(life):
    """The newest such video. To turn to any other might rightly bring a forgotten word back."""
    return next(one for one in life.videos if not any(word in one["title"] for word in FORGETTABLE))


@frozen
class Wait:
    seconds: int

    async def happen(self, life, app):
        await trio.sleep(self.seconds)


@frozen
class NewDay:
    """Every site has something new, and the person has watched a video on their phone."""

    async def happen(self, life, app):
        life.outside.publish()
        life.bilibili.history[:] = [_never_forgotten(life), *life.bilibili.history[:39]]
        life.bilibili.date_history()


@frozen
class Watch:
    """The extension reports things watched elsewhere, among them some that are waiting in the pool.

    It sends until it is answered. It may also send them "twice", or send half "late", behind the next ones.
    """

    topic: str
    kind: str
    mishap: str = ""

    async def happen(self, life, app):
        pooled = {key.partition(":")[2] for (key,) in life.db.execute("SELECT item_key FROM pool")}
        videos = sorted(about(self.topic, life.videos), key=lambda video: video["id"] not in pooled)[:4]
        now = {"timestamp": int(life.world.now() * 1000)}
        fresh = [event(self.kind, video, f"{life.steps_taken} {video['id']}") | now for video in videos]
        life.reports += len(fresh)
        kept = 2 * (self.mishap == "late")
        sent, life.held_events = [*fresh[kept:], *life.held_events], fresh[:kept]
        # To open a forgotten thing anew would rightly bring its words back.
        sent = [one for one in sent if not any(word in one["title"] for word in life.forgotten_words)]
        for batch in (sent, sent[::-1])[: 1 + (self.mishap == "twice")] if sent else ():
            answer = await life.persist(lambda batch=batch: app(table.EVENTS, events=batch))
            taken = [batch[receipt["index"]] for receipt in answer["receipts"]]
            life.acknowledged |= {f"client:{one['event_id']}" for one in taken}
            life.note_seen(f"bilibili:{one['url'].rpartition('/')[2]}" for one in taken)


@frozen
class Import:
    topic: str

    async def happen(self, life, app):
        videos = about(self.topic, life.videos)[:12]
        path = write_bookmarks(life.folder / "bookmarks.html", videos)
        if not (await app(table.IMPORT, path=str(path)))["skipped"]:
            life.note_seen(f"bilibili:{video['id']}" for video in videos)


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
        excluded = [key for (key,) in life.db.execute("SELECT item_key FROM pool LIMIT 5")]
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
            life.sent_feedback.append(request)


@frozen
class AnswerAgain:
    """Feedback that was acknowledged long ago arrives once more, after whatever has replaced it."""

    answers_back: int

    async def happen(self, life, app):
        if life.sent_feedback:
            await app(table.FEEDBACK, **life.sent_feedback[-1 - self.answers_back % len(life.sent_feedback)])


@frozen
class Look:
    """At the profile."""

    async def happen(self, life, app):
        summary = await app(table.PROFILE, limit=20)
        invariants.the_profile_cites_live_evidence_and_holds_every_edit(life, summary)


@frozen
class Text:
    """A message from the phone. Without one of its own, it is numbered, so that it can be followed."""

    app: str
    mishap: str = ""
    message: str = ""

    async def happen(self, life, app):
        phone = life.phones[self.app]
        word = f"word{len(life.texted)}"
        number = str(phone.say(self.message or word))
        if not self.message:
            life.texted[word] = (self.app, number)
        life.last_texted.setdefault(self.app, []).append(int(number))
        if self.mishap in ("repeat", "reordered"):
            recent = life.last_texted[self.app][-2 if self.mishap == "reordered" else -1 :]
            for one in reversed(recent):
                phone.redeliver(one)
        elif self.mishap == "stranger":
            phone.say("word999999", sender=STRANGERS[self.app])
        elif self.mishap == "lost answer":
            phone.lose_next_answer()
        elif self.mishap == "dropped":
            phone.fail_polls(2) if self.app == "wechat" else phone.drop()
        await trio.sleep(15)


@frozen
class Write:
    """A comment or a message in the person's name. They insist, under a new id too, unless told that it went."""

    action: str
    mishap: str | int | None = None

    async def happen(self, life, app):
        if "bilibili" in life.off_since:
            return
        life.bilibili.mishaps[:] = [self.mishap]
        text = f"note{life.steps_taken}"
        operation, to = (table.COMMENT, {"video": _never_forgotten(life)["id"]})
        if self.action == "message":
            operation, to = table.MESSAGE, {"to": "77", "outlet": "bilibili"}
        for request_id in (text, f"{text} again"):
            state = None
            for _ in range(2):
                with suppress(Refusal):
                    state = (await app(operation, request_id=request_id, text=text, **to))["state"]
            life.told.append((text, state))
            if state == "sent":
                life.receipts.add(text)
            if state in ("sent", None):
                return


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
        for _ in range(6 * self.hours):
            await app.wait_until_up()
            await app.stay(600)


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
            turn = (await app(table.SAY, message=self.message))["turn"]
            life.told.append(turn["reply"])
            life.receive(turn["payload"]["items"], [])


@frozen
class Switch:
    source: str
    on: bool

    async def happen(self, life, app):
        life.off_since.pop(self.source, None)
        await app(table.SWITCH_SOURCE, name=self.source, enabled=self.on)
        if not self.on:
            life.off_since[self.source] = app.true_now()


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
        await Look().happen(life, app)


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
    """What it covers may go from the moment of asking, and must have gone once that is answered. Nothing else may."""

    word: str = ""
    source: str = ""

    async def happen(self, life, app):
        if self.source and self.source not in (await app(table.ORIGINS))["counts"]:
            return
        covered = life.db.execute(
            "SELECT event_id, item_key FROM events LEFT JOIN items ON key = item_key WHERE origin = :source "
            "OR (:word != '' AND instr(events.text || details || coalesce(title || items.text || tags, ''), :word)) "
            "UNION SELECT NULL, key FROM items WHERE :word != '' AND instr(title || text || tags, :word)",
            {"source": self.source, "word": self.word},
        ).fetchall()
        events, items = ({row[column] for row in covered} - {None} for column in (0, 1))
        life.acknowledged -= events
        life.marked -= items
        # A card also goes with the event that its reason cites.
        life.cards, life.verdicts, life.sent_feedback = [], {}, []
        life.edits = {
            value: edit for value, edit in life.edits.items() if not self.word or self.word not in value
        }
        await life.persist(lambda: self._ask(life, app))
        life.saved = {(kind, key) for kind, key in life.saved if not (self.word and key in items)}
        life.forgotten_events |= events
        life.forgotten_words |= {self.word} - {""}
        # An erased card leaves its key on the seen list, but no title by which a repost could be known.
        life.audit.titles &= {title for (title,) in life.db.execute("SELECT title FROM items")}
        invariants.check_thoroughly(life)
        await Look().happen(life, app)

    async def _ask(self, life, app):
        # A source whose forgetting was finished after a crash is no longer known.
        if self.word or self.source in (await app(table.ORIGINS))["counts"]:
            await app(table.FORGET, matching=self.word, source=self.source)
        elif life.db.execute("SELECT 1 FROM forgetting_jobs").fetchall():
            raise Refusal(Words("", "It is still being forgotten."), Cause.UNAVAILABLE)


@frozen
class LogIn:
    async def happen(self, life, app):
        life.off_since.pop("bilibili", None)
        await app(table.COOKIE_LOGIN, name="bilibili", cookie=life.bilibili.cookie)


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
    st.builds(Forget, word=st.sampled_from(FORGETTABLE)),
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
scenes = st.tuples(trouble, person, st.builds(Reshuffle, st.integers(1, 12)), st.builds(Look), waits)
lives = st.lists(scenes, min_size=3, max_size=8).map(lambda some: [step for scene in some for step in scene])
