"""What must hold in every simulated life. Each function's name is its promise.

Those in `ALWAYS` run after every step, and look only at what is new. Those in `THOROUGH` read whole tables, so
they run every few steps, after each forgetting and at the end.
"""

import json
import re
import time
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise

import trio
from attrs import Factory, define

from actors.contracts.world import HOUR_S
from storage.wording import Cause
from supervision.mailbox import ActorGone
from supervision.supervisor import GaveUp
from tests.simulation.phones import STRANGERS, words_in

THOROUGH_EVERY = 25
LONGEST_STEP_S = 48 * HOUR_S
# These repeat the product's limits rather than import them, so that raising one there is noticed.
MOST_ROWS = {
    "model_traces": 200,
    "background": 2000,
    "uploads": 100,
    "browser_tasks": 20,
    "forgetting_jobs": 3,
    "notes": 100,
    "deliveries": 120,
}
MOST_TASKS = 500
MOST_FILES = 250
LARGEST_LOG_BYTES = 40 * 2**20


@define
class Audit:
    """How far the checks have read, and what they remember of it."""

    checks: int = 0
    card: int = 0
    turn: int = 0
    requests: int = 0
    last_request_s: float = 0
    jumps_s: set = Factory(set)
    # As it is stored, and so by the computer's clock of that time.
    cool_until_s: float = 0
    tokens: int = 0
    served: set = Factory(set)
    titles: set = Factory(set)
    # The words that were barred at the last check, and so for every card that is new since.
    barred: frozenset = frozenset()
    failed: set = Factory(set)
    inbox: set = Factory(set)
    words_heard: set = Factory(set)


def batch_is_new(life, cards, excluded):
    keys = [card["item_key"] for card in cards]
    assert len(keys) == len(set(keys))
    assert not (again := set(keys) & (life.seen | set(excluded))), again
    nothing_barred_is_shown(life, cards)


def delivered_cards_are_new(life, cards):
    """The person may have watched one elsewhere since it was delivered, but was never given it before."""
    keys = [card["item_key"] for card in cards]
    assert len(keys) == len(set(keys))
    assert not set(keys) & {card["item_key"] for card in life.cards}


def _barred(life):
    disliked = {value for value, edit in life.edits.items() if edit.target == "dislikes"}
    return frozenset(life.blocked | disliked | life.forgotten_words)


def nothing_barred_is_shown(life, cards):
    assert not (shown := [one["title"] for one in cards for word in _barred(life) if word in one["title"]]), (
        shown
    )


def nothing_turned_down_is_shown(life, cards):
    assert not [card for card in cards if life.verdicts.get(card["id"]) in ("dislike", "dismiss")]


def what_is_asked_again_gets_through(refusal, is_in_time):
    assert refusal.cause is Cause.UNAVAILABLE and is_in_time, refusal


@contextmanager
def every_step_ends(step):
    with trio.move_on_after(LONGEST_STEP_S) as waiting:
        yield
    assert not waiting.cancelled_caught, step


def _column(db, query, *values):
    return [value for (value,) in db.execute(query, values)]


def _missing(db, table, column, wanted):
    query = f"SELECT value FROM json_each(?) WHERE value NOT IN (SELECT {column} FROM {table})"
    return _column(db, query, json.dumps(list(wanted)))


def nothing_acknowledged_is_lost(life, db):
    assert not (lost := _missing(db, "events", "event_id", life.acknowledged)), lost
    assert not (lost := _missing(db, "seen", "item_key", life.marked)), lost
    assert not (lost := _missing(db, "recommendations", "id", (card["id"] for card in life.cards))), lost


def a_card_has_one_verdict_and_it_is_the_last_given(life, db):
    verdicts = dict(db.execute("SELECT id, verdict FROM recommendations WHERE verdict IS NOT NULL"))
    assert not (wrong := {n: one for n, one in life.verdicts.items() if verdicts.get(n) != one}), wrong


def nothing_is_invented_or_doubled(life, db):
    counts = dict(db.execute("SELECT kind, count(*) FROM events GROUP BY kind"))
    assert counts.get("reshuffle", 0) <= life.reshuffles
    assert counts.get("feedback", 0) <= life.answers
    assert _column(db, "SELECT count(*) FROM events WHERE origin = 'client'")[0] <= life.reports
    assert not life.extension.doubled


def the_lists_hold_what_was_saved_and_each_entry_rests_on_its_event(life, db):
    assert not (odd := set(db.execute("SELECT kind, item_key FROM saved")) ^ life.saved), odd
    resting = db.execute(
        "SELECT 1 FROM saved JOIN events USING (position, item_key) WHERE events.kind = 'favorite'"
    )
    assert len(resting.fetchall()) == len(life.saved)


def nothing_is_served_twice_or_once_seen_or_barred(life, db):
    """On any way out, chat apps and deliveries included. A repost counts as its original."""
    audit = life.audit
    cards = db.execute(
        "SELECT id, key, title, key IN (SELECT item_key FROM seen) AND key NOT IN (SELECT item_key FROM pool), "
        "EXISTS (SELECT 1 FROM events WHERE item_key = key AND position <= journal_position) "
        "FROM recommendations JOIN items ON key = item_key WHERE id > ? ORDER BY id",
        (audit.card,),
    )
    for audit.card, key, title, is_marked, was_seen in cards.fetchall():
        assert key not in audit.served and not was_seen, key
        assert is_marked, key
        assert title not in audit.titles, title
        assert not [word for word in audit.barred if word in title], title
        audit.served.add(key)
        # The other stand-ins have a few short titles in common, which are no reposts.
        audit.titles |= {title} if re.search(r"^(\S+ ){3,4}\d+$", title) and not title.isascii() else set()
    audit.barred = _barred(life)


def every_reason_cites_an_event_that_exists(life, db):
    subjects = dict(
        db.execute(
            "SELECT position, coalesce(title, events.text) FROM events LEFT JOIN items ON key = item_key"
        )
    )
    for (packed,) in db.execute("SELECT evidence FROM recommendations"):
        evidence = json.loads(packed)
        for cited in (evidence, *evidence.get("also", ())):
            if cited["basis"] not in ("subscribed", "exploring"):
                assert (told := subjects.get(cited["position"])) is not None, cited
                assert cited["subject"] in told if cited["basis"] == "said" else cited["subject"] == told, (
                    cited
                )


def nothing_is_delivered_beside_the_feed(life, db):
    assert not _column(
        db, "SELECT id FROM delivered JOIN recommendations ON id = recommendation_id WHERE page >= 0"
    )


def deliveries_keep_to_their_ration_and_to_quiet_hours(life, db):
    made = db.execute("SELECT kind, made_s FROM deliveries ORDER BY made_s").fetchall()
    delights = [at_s for kind, at_s in made if kind == "delight"]
    assert all(later - earlier >= 4 * HOUR_S for earlier, later in pairwise(delights))
    days = Counter((kind, time.localtime(at_s)[:3]) for kind, at_s in made if kind != "collection")
    assert all(count <= (2 if kind == "delight" else 1) for (kind, _), count in days.items())
    assert all(8 <= time.localtime(at_s).tm_hour < 23 for at_s in (*delights, *life.announced))


def the_pool_is_bounded(life, db):
    """Twice the target while better finds come in, and as many again that wait for a model."""
    [pooled] = _column(db, "SELECT count(*) FROM pool")
    assert pooled <= (2 + life.person.has_model) * life.largest_target, pooled
    if tree := life.machine.tree:
        assert tree.keeper.stock.value.available <= life.largest_target


def queues_are_bounded(life, db):
    counts = {name: _column(db, f"SELECT count(*) FROM {name}")[0] for name in MOST_ROWS}
    assert not (over := {name: count for name, count in counts.items() if count > MOST_ROWS[name]}), over
    assert (tasks := trio.lowlevel.current_statistics().tasks_living) <= MOST_TASKS, tasks


def files_are_bounded(life, db):
    files = [path for path in life.folder.rglob("*") if path.is_file()]
    assert len(files) <= MOST_FILES, len(files)
    assert not (strays := [path.name for path in files if path.name.startswith(".")]), strays
    assert all(path.stat().st_size <= LARGEST_LOG_BYTES for path in files if path != life.home.database)
    unused = _column(
        db,
        "SELECT key FROM items EXCEPT SELECT item_key FROM pool EXCEPT SELECT item_key FROM recommendations "
        "EXCEPT SELECT item_key FROM events",
    )
    assert not unused, unused


def the_platform_is_treated_with_care(life, db):
    audit = life.audit
    times = [at_s for at_s, _ in life.bilibili.requests[audit.requests :]]
    # A request that was on its way out when the clock jumped had its gap measured before the jump.
    pairs = [pair for pair in pairwise([audit.last_request_s, *times]) if pair[0] not in audit.jumps_s]
    assert not (close := [(earlier, later) for earlier, later in pairs if later - earlier < 0.999]), close
    assert not [at_s for at_s in times if at_s > life.off_since.get("bilibili", at_s)]
    for until_s, known_s in life.cool_downs.items():
        assert not [at_s for at_s in times if known_s < at_s < until_s], "asked during a cool-down"
    audit.requests, audit.last_request_s = (
        len(life.bilibili.requests),
        max([audit.last_request_s, *times[-1:]]),
    )
    for (note,) in db.execute("SELECT note FROM notes WHERE owner = 'link:bilibili'"):
        stored_s, now_s = json.loads(note).get("cool_until_s", 0), life.machine.true_now()
        until_s = stored_s - life.machine.skew_s
        # Each is read once, or a clock that is set back would revive one that is long over.
        # One that ends further off was begun under a wrong clock.
        if stored_s != audit.cool_until_s and until_s - now_s <= 6 * HOUR_S:
            life.cool_downs[until_s] = now_s
        audit.cool_until_s = stored_s


def the_gate_holds(life, db):
    assert life.model.most_in_flight <= 4 and life.model.most_in_background <= 3


def models_are_used_within_the_budget_and_told_nothing_private(life, db):
    calls, life.model.ended = life.model.ended, []
    texts, life.outside.vectors.embedded = life.outside.vectors.embedded, []
    assert not [text for text in (*(call.text for call in calls), *texts) if "me@example.org" in text]
    life.audit.tokens += sum(call.input_tokens + call.output_tokens for call in calls)
    days = _column(db, "SELECT sum(input_tokens + output_tokens) FROM model_usage GROUP BY day")
    assert max(days, default=0) <= life.person.daily_tokens, max(days)
    assert life.audit.tokens <= sum(days), "tokens were spent and not counted"


def what_a_model_failed_is_not_served_after(life, db):
    """A card may be served while the model still has it, and fail afterwards."""
    audit = life.audit
    failed = dict(db.execute("SELECT item_key, at_s FROM judged WHERE score < 0.6"))
    served = dict(db.execute("SELECT item_key, served_s FROM recommendations WHERE id > ?", (audit.card,)))
    assert not (
        wrong := [
            key for key in served if key in failed and (key in audit.failed or served[key] > failed[key])
        ]
    ), wrong
    audit.failed = set(failed)


def every_claim_cites_events_that_exist(life, db):
    positions = set(_column(db, "SELECT position FROM events"))
    for (packed,) in db.execute("SELECT claim FROM claims"):
        assert set() < set(json.loads(packed)["cited"]) <= positions, packed


def nothing_forgotten_is_stored(life, db):
    assert not (back := life.forgotten_events.intersection(_column(db, "SELECT event_id FROM events"))), back
    if not life.forgotten_words:
        return
    for name in _column(db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'rules'"):
        columns = _column(db, "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", name)
        for word in sorted(life.forgotten_words) if columns else ():
            holding = " OR ".join(f'instr("{column}", :word)' for column in columns)
            row = db.execute(f"SELECT * FROM {name} WHERE {holding}", {"word": word}).fetchone()
            assert row is None, (word, name, row)
    written = [life.home.profile, *life.home.reports.rglob("*.*"), *life.home.runs.rglob("*.*")]
    for path in filter(lambda path: path.is_file(), written):
        assert not [word for word in life.forgotten_words if word.encode() in path.read_bytes()], path.name


def no_outside_write_is_doubled_or_falsely_confirmed(life, db):
    site = life.bilibili
    arrived = Counter(re.findall(r"note\d+", f"{[one['message'] for one in site.posted]} {site.messages}"))
    assert not (doubled := [text for text, count in arrived.items() if count > 1]), doubled
    assert life.receipts <= arrived.keys()
    for name, phone in life.phones.items():
        assert STRANGERS[name] not in {one.to for one in phone.sent}
        # Numbered replies and lists of links. Other texts, such as apologies, may rightly recur.
        sent = Counter(one.text for one in phone.sent if re.search(r"^Heard|\nhttp\S+(\n|$)", one.text))
        assert not (doubled := [text for text, count in sent.items() if count > 1]), doubled


def each_message_is_taken_once(life, db):
    audit = life.audit
    audit.inbox.update(_column(db, "SELECT message_id FROM inbox WHERE channel = 'qq'"))
    for number, packed in db.execute(
        "SELECT number, turn FROM turns WHERE number > ?", (audit.turn,)
    ).fetchall():
        audit.turn = number
        for word in words_in(json.loads(packed).get("message", "")):
            assert word in life.texted and word not in audit.words_heard, word
            audit.words_heard.add(word)


def the_profile_cites_live_evidence_and_holds_every_edit(life, summary):
    cited = [json.loads(found) for found in re.findall(r'"events": (\[[^]]*\])', json.dumps(summary))]
    positions = set(_column(life.db, "SELECT position FROM events"))
    assert all(set() < set(some) <= positions for some in cited)
    assert not [word for word in life.forgotten_words if word in str(summary)]
    shown = {
        tree: {leaf["name"] for one in summary[tree] for leaf in one["specifics"]}
        for tree in ("likes", "dislikes")
    }
    for value, edit in life.edits.items():
        assert (value in shown.get(edit.target, summary["core_traits"])) == (edit.op == "add"), edit
        assert edit.target != "dislikes" or value not in shown["likes"]


def no_actor_crashed_on_a_bug(life, db):
    for crash in life.crashes:
        if (bug := ExceptionGroup("", [crash]).split((ActorGone, GaveUp, trio.TooSlowError))[1]) is not None:
            raise AssertionError(repr(crash)) from bug


ALWAYS = (
    no_actor_crashed_on_a_bug,
    nothing_acknowledged_is_lost,
    a_card_has_one_verdict_and_it_is_the_last_given,
    nothing_is_invented_or_doubled,
    the_lists_hold_what_was_saved_and_each_entry_rests_on_its_event,
    # Before the next, which moves past the new cards.
    what_a_model_failed_is_not_served_after,
    nothing_is_served_twice_or_once_seen_or_barred,
    the_pool_is_bounded,
    queues_are_bounded,
    the_platform_is_treated_with_care,
    the_gate_holds,
    models_are_used_within_the_budget_and_told_nothing_private,
    no_outside_write_is_doubled_or_falsely_confirmed,
    each_message_is_taken_once,
)
THOROUGH = (
    every_reason_cites_an_event_that_exists,
    every_claim_cites_events_that_exist,
    nothing_forgotten_is_stored,
    nothing_is_delivered_beside_the_feed,
    deliveries_keep_to_their_ration_and_to_quiet_hours,
    files_are_bounded,
)


def check_always(life):
    life.audit.checks += 1
    for invariant in ALWAYS if life.audit.checks % THOROUGH_EVERY else (*ALWAYS, *THOROUGH):
        invariant(life, life.db)


def check_thoroughly(life):
    for invariant in (*ALWAYS, *THOROUGH):
        invariant(life, life.db)
