"""What must hold in every simulated life. Each function's name is its promise."""

import json
import re
import time
from collections import Counter
from itertools import pairwise

import trio

from actors.contracts.world import DAY_S, HOUR_S
from actors.discovery.producer import REFILL_AT
from actors.pool.admission import ceiling
from gateway.operations import table
from storage.home import Home
from storage.settings_file import load_settings
from supervision.mailbox import ActorGone
from supervision.supervisor import GaveUp


def batch_is_new(life, cards, excluded):
    keys = [card["item_key"] for card in cards]
    assert len(keys) == len(set(keys))
    assert not set(keys) & (life.seen | set(excluded))
    nothing_barred_is_shown(life, cards)


def delivered_cards_are_new(life, cards):
    """The person may have watched one elsewhere since it was delivered, but was never given it before."""
    keys = [card["item_key"] for card in cards]
    assert len(keys) == len(set(keys))
    assert not set(keys) & {card["item_key"] for card in life.cards}


def nothing_barred_is_shown(life, cards):
    disliked = {value for value, edit in life.edits.items() if edit.target == "dislikes"}
    barred = life.blocked | disliked | life.forgotten_words
    assert not [card for card in cards for word in barred if word in card["title"]]


def nothing_acknowledged_is_lost(life, db):
    assert life.acknowledged <= {event_id for (event_id,) in db.execute("SELECT event_id FROM events")}
    if not db.execute("SELECT epoch FROM forgetting").fetchone()[0]:
        assert life.seen <= {key for (key,) in db.execute("SELECT item_key FROM seen")}
    verdicts = dict(db.execute("SELECT id, verdict FROM recommendations"))
    assert all(card["id"] in verdicts for card in life.cards)
    assert {number: verdicts[number] for number in life.verdicts} == life.verdicts


def nothing_is_invented_or_doubled(life, db):
    counts = dict(db.execute("SELECT kind, count(*) FROM events GROUP BY kind"))
    assert counts.get("reshuffle", 0) <= life.reshuffles
    assert counts.get("feedback", 0) <= life.answers


def the_lists_hold_what_was_saved_and_each_entry_rests_on_its_event(life, db):
    assert set(db.execute("SELECT kind, item_key FROM saved")) == life.saved
    resting = db.execute(
        "SELECT 1 FROM saved JOIN events USING (position, item_key) WHERE events.kind = 'favorite'"
    )
    assert len(resting.fetchall()) == len(life.saved)


def a_batch_and_its_marks_are_one_transaction(life, db):
    half_served = db.execute(
        "SELECT item_key FROM recommendations "
        "WHERE item_key NOT IN (SELECT item_key FROM seen) OR item_key IN (SELECT item_key FROM pool)"
    )
    assert half_served.fetchall() == []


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
                told = subjects[cited["position"]]
                assert cited["subject"] in told if cited["basis"] == "said" else cited["subject"] == told


def no_repost_is_served_beside_its_original(life, db):
    titles = [
        title for (title,) in db.execute("SELECT title FROM recommendations JOIN items ON key = item_key")
    ]
    assert len(titles) == len(set(titles))


def nothing_is_delivered_after_it_was_seen_or_beside_the_feed(life, db):
    early = db.execute(
        "SELECT id FROM delivered JOIN recommendations AS card ON id = recommendation_id WHERE page >= 0 OR EXISTS "
        "(SELECT 1 FROM events WHERE item_key = card.item_key AND position <= journal_position)"
    )
    assert early.fetchall() == []


def deliveries_keep_to_their_ration_and_to_quiet_hours(life, db):
    made = db.execute("SELECT kind, made_s FROM deliveries ORDER BY id").fetchall()
    delights = [at_s for kind, at_s in made if kind == "delight"]
    assert all(later - earlier >= 4 * HOUR_S for earlier, later in pairwise(delights))
    days = Counter((kind, time.localtime(at_s)[:3]) for kind, at_s in made if kind != "collection")
    assert all(count <= (2 if kind == "delight" else 1) for (kind, _), count in days.items())
    assert all(8 <= time.localtime(at_s).tm_hour < 23 for at_s in (*delights, *life.announced))


def the_pool_is_bounded(life, db):
    assert db.execute("SELECT count(*) FROM pool").fetchone()[0] <= ceiling(load_settings(Home(life.folder)))


def the_platform_is_treated_with_care(life, db):
    times = [at_s for at_s, _ in life.bilibili.requests]
    assert all(later - earlier >= 0.999 for earlier, later in pairwise(times))
    assert not [at_s for at_s in times if at_s > life.off_since.get("bilibili", at_s)]
    for (note,) in db.execute("SELECT note FROM notes WHERE owner = 'link:bilibili'"):
        life.cool_downs.setdefault(json.loads(note).get("cool_until_s", 0), life.world.now())
    assert not [
        at_s for at_s in times for until_s, known_s in life.cool_downs.items() if known_s < at_s < until_s
    ]


def models_are_used_within_their_bounds(life, db):
    has_talked = bool(life.model.asked("agent"))
    assert life.model.most_in_flight <= 3 + has_talked
    days = db.execute("SELECT sum(input_tokens + output_tokens) FROM model_usage GROUP BY day").fetchall()
    assert all(spent <= life.daily_tokens for (spent,) in days)
    assert sum(call.input_tokens + call.output_tokens for call in life.model.calls) <= sum(n for (n,) in days)


def nothing_private_reaches_a_model(life, db):
    sent = [*(call.text for call in life.model.calls), *life.vectors.embedded]
    assert not [text for text in sent if "me@example.org" in text]


def what_a_model_failed_is_not_served_after(life, db):
    failed = db.execute(
        "SELECT item_key FROM judged JOIN recommendations USING (item_key) "
        "WHERE judged.score < 0.6 AND served_s > at_s"
    )
    assert failed.fetchall() == []


def every_claim_cites_events_that_exist(life, db):
    positions = {position for (position,) in db.execute("SELECT position FROM events")}
    for (packed,) in db.execute("SELECT claim FROM claims"):
        assert set() < set(json.loads(packed)["cited"]) <= positions


def nothing_forgotten_is_stored(life, db):
    assert not life.forgotten_events & {event_id for (event_id,) in db.execute("SELECT event_id FROM events")}
    tables = [
        name
        for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'rules'")
    ]
    for name in tables if life.forgotten_words else ():
        stored = repr(db.execute(f"SELECT * FROM {name}").fetchall())
        assert not [(name, word) for word in life.forgotten_words if word in stored]


async def the_profile_cites_live_evidence_and_holds_every_edit(life, app):
    summary = await app(table.PROFILE, limit=20)
    cited = [json.loads(found) for found in re.findall(r'"events": (\[[^]]*\])', json.dumps(summary))]
    positions = {position for (position,) in await app.rows("SELECT position FROM events")}
    assert all(set() < set(some) <= positions for some in cited)
    assert not [word for word in life.forgotten_words if word in str(summary)]
    shown = {
        tree: {leaf["name"] for one in summary[tree] for leaf in one["specifics"]}
        for tree in ("likes", "dislikes")
    }
    for value, edit in life.edits.items():
        assert (value in shown.get(edit.target, summary["core_traits"])) == (edit.op == "add")
        assert edit.target != "dislikes" or value not in shown["likes"]


def no_actor_crashed_on_a_bug(life, db):
    for crash in life.crashes:
        assert ExceptionGroup("", [crash]).split((ActorGone, GaveUp, trio.TooSlowError))[1] is None, repr(
            crash
        )


ALWAYS = (
    nothing_acknowledged_is_lost,
    nothing_is_invented_or_doubled,
    the_lists_hold_what_was_saved_and_each_entry_rests_on_its_event,
    a_batch_and_its_marks_are_one_transaction,
    every_reason_cites_an_event_that_exists,
    no_repost_is_served_beside_its_original,
    nothing_is_delivered_after_it_was_seen_or_beside_the_feed,
    deliveries_keep_to_their_ration_and_to_quiet_hours,
    the_pool_is_bounded,
    the_platform_is_treated_with_care,
    models_are_used_within_their_bounds,
    nothing_private_reaches_a_model,
    what_a_model_failed_is_not_served_after,
    every_claim_cites_events_that_exist,
    nothing_forgotten_is_stored,
    no_actor_crashed_on_a_bug,
)


async def check_always(life, app):
    await app.tree.around.database.read(lambda db: [invariant(life, db) for invariant in ALWAYS])
    await the_profile_cites_live_evidence_and_holds_every_edit(life, app)


async def check_recovered(life, app):
    """Hours after the last fault, everything runs, the pool is full, memory agrees with the disk, and time is free."""
    assert {actor["state"] for actor in (await app(table.ACTORS))["items"]} == {"running"}
    status = await app(table.STATUS)
    assert (1 - REFILL_AT) * life.target <= status["pool_available_count"] <= life.target
    unseen = await app.rows("SELECT item_key FROM pool WHERE item_key NOT IN (SELECT item_key FROM seen)")
    assert (status["pool_available_count"] + status["pool_pending_count"], status["work"]) == (
        len(unseen),
        [],
    )
    assert await app.tree.recall.unindexed() == 0
    assert not [word for word in life.forgotten_words if await app.tree.recall.search(word)]
    assert await app.rows("SELECT subject FROM queries WHERE state = 'running'") == []
    calls = len(life.model.calls)
    await trio.sleep(DAY_S)
    assert len(life.model.calls) == calls
    cards = await app.cards(10)
    life.reshuffles += 1
    life.receive(cards, [])
    assert len(cards) == 10
    await trio.sleep(2 * HOUR_S)
    assert (await app(table.STATUS))["pool_available_count"] >= (1 - REFILL_AT) * life.target
