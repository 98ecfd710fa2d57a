"""Each route that the mobile app and the DSH plugin call, as they call it, with the fields that they read."""

import json
import time
import uuid

import pytest
import trio
from attrs import evolve
from trio_websocket import open_websocket_url

from actors.contracts.world import HOUR_S
from gateway.operations import table
from tests.gateway.dsh_form import form_for
from tests.in_process import NO_DELIVERY, product
from tests.running import daemon, run_json, write_catalogue
from tests.samples import videos
from tests.standins.network import virtual_world
from tests.virtual_time import run_virtually
from tests.wondering import friend_for, give_cause_to_wonder

NUMBER = (int, float)
NULL = type(None)


def fields(texts="", *, ints="", numbers="", bools="", lists="", objects="", **others):
    """A shape is a type or several, a dict of shapes, or a list of one shape, which must not be empty."""
    kinds = {str: texts, int: ints, NUMBER: numbers, bool: bools, list: lists, dict: objects}
    return {name: kind for kind, names in kinds.items() for name in names.split()} | others


def faults(value, shape, at="body"):
    if isinstance(shape, dict) and isinstance(value, dict):
        for name, inner in shape.items():
            yield from faults(value.get(name, ...), inner, f"{at}.{name}")
    elif isinstance(shape, list) and isinstance(value, list) and value:
        for item in value:
            yield from faults(item, shape[0], f"{at}[]")
    elif type(value) not in (shape if isinstance(shape, tuple) else (shape,)):
        yield f"{at} is {'missing' if value is ... else repr(value)}"


CONTENT = fields(
    "bvid item_key content_id source_platform content_url content_type title cover_url body_text "
    "published_at published_label",
    ints="view_count like_count comment_count share_count danmaku_count favorite_count",
)
REC = CONTENT | fields(
    "up_name expression topic_label feedback_type",
    ints="id rating_count source_rank duration up_mid",
    numbers="rating_score",
    bools="presented",
)
SYNC = fields("item_key sync_task_id resolved_action resolved_target error_code error_message")
STATE = SYNC | fields(bools="saved", sync_status=(str, NULL))
TURN = fields(
    "turn_id session scope subject_id subject_title reply_to_turn_id message reply status error "
    "created_at updated_at",
    objects="payload",
)
CONTEXT = fields(
    "reply_to_turn_id source_type kind title context_digest",
    ints="generation",
    bools="active",
    lists="evidence_labels",
)
PROBE = fields("domain reason status probe_mode", numbers="confidence", bools="challenge")
INIT = fields(
    "run_id reason",
    ints="current_stage total_stages",
    bools="initialized running can_start",
    stages=[fields("label status", ints="n")],
)
BACKEND = fields(
    "current_version latest_version latest_tag state reason last_check_at last_error install_mode"
)
EDIT_STATE = fields(
    bools="initialized",
    fields={
        "personality_portrait": fields("type value ai_suggestion", bools="pinned"),
        "surface.style.depth_preference": fields(
            "type", numbers="value", bools="pinned", ai_suggestion=(*NUMBER, NULL)
        ),
        "core.core_traits": fields("type", lists="items added removed"),
        "likes": fields(
            "type",
            lists="removed_domains",
            objects="specific_edits",
            domains=[fields("domain", numbers="weight", bools="user_added", lists="specifics")],
        ),
    },
)
SUMMARY = fields(
    "personality_portrait life_stage current_phase next_cognition_cursor",
    numbers="exploration_openness",
    bools="initialized has_more_cognition_updates",
    lists="core_traits deep_needs values motivational_drivers cognitive_style favorite_up_users dislikes "
    "speculative_avoidances recent_awareness",
    objects="overrides",
    mbti=fields("type", numbers="confidence", objects="dimensions"),
    likes=[fields("domain", numbers="weight", lists="specifics")],
    style=fields(
        "preferred_duration preferred_pace", numbers="quality_sensitivity humor_preference depth_preference"
    ),
    context=fields("weekday_patterns weekend_patterns time_of_day_patterns session_type"),
    speculative_interests=[
        PROBE | fields(ints="confirmation_count confirmation_threshold", lists="specifics")
    ],
    recent_cognition_updates=[
        fields("summary context_line impact reasoning evidence source source_label expand_hint created_at")
    ],
    active_insights=[
        fields("hypothesis created_at", numbers="confidence", bools="validated", evidence=[str])
    ],
)


class Client:
    """As the mobile app does, it calls every request JSON, also one with no body."""

    def __init__(self, running):
        self.http, self.url = running.http, running.url

    def __call__(self, route, shape, body=None, status=200, **query):
        method, path = route.split()
        content = None if body is None else json.dumps(body)
        headers = {"Content-Type": "application/json", "Origin": self.url, "X-OBC-Auth": "1"}
        response = self.http.request(method, path, params=query, content=content, headers=headers)
        assert response.status_code == status, f"{route}: {response.text}"
        assert list(faults(response.json(), shape)) == [], route
        return response.json()

    def until(self, route, shape, is_done):
        for _ in range(300):
            if is_done(answer := self(route, shape)):
                return answer
            time.sleep(0.1)
        raise AssertionError(f"{route} stayed at {answer}")


def new_id():
    return str(uuid.uuid4())


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with friend_for(home):
        run_json(home, "sources", "add", write_catalogue(home / "catalogue.jsonl", videos(40)))
        with daemon(home) as running:
            give_cause_to_wonder(running, with_surprise=True)
            running.http.post("/discover").raise_for_status()
            yield Client(running)


def test_a_missing_field_a_wrong_type_and_an_empty_list_are_faults():
    shape = fields("title", ints="id", items=[str])
    assert list(faults({"id": True, "items": []}, shape)) == [
        "body.title is missing",
        "body.id is True",
        "body.items is []",
    ]


def test_status(client):
    health = client("GET /health", fields("status service lan_ip", bools="profile_ready embedding_ready"))
    assert (health["status"], health["service"]) == ("ok", "openbiliclaw-api")
    client("GET /ping", fields("status service degraded_reason", bools="degraded", lists="issues"))
    counts = (
        "recommendation_count unread_count pool_available_count pool_target_count pool_pending_count "
        "last_replenished_count last_discovered_count"
    )
    texts = "last_refresh_at manual_refresh_state"
    client("GET /runtime-status", fields(texts, ints=counts, bools="initialized", recent_pool_topics=[str]))


def test_the_activity_feed_gives_everything_once_across_its_pages(client):
    items = [fields("id kind summary detail created_at tone")]
    page = fields("live_summary headline next_cursor", bools="has_more", items=items)
    whole, paged, cursor = client("GET /activity-feed", page, limit=100)["items"], [], ""
    while cursor or not paged:
        answer = client("GET /activity-feed", page, limit=7, before=cursor)
        paged, cursor = paged + answer["items"], answer["next_cursor"]
    ids = [one["id"] for one in paged]
    assert len(set(ids)) == len(ids) and set(ids) >= {one["id"] for one in whole}
    assert "Saved “美食 第0期”" in [one["summary"] for one in paged]
    assert "profile_update" in [one["kind"] for one in paged]
    client("GET /activity-feed", fields("detail"), status=422, before="yesterday")


def test_recommendations(client):
    recs = fields(items=[REC])
    first = client("GET /recommendations", recs)["items"]
    shown = [card["bvid"] for card in first]
    more = client("POST /recommendations/append", recs, {"excluded_bvids": shown})["items"]
    assert not set(shown) & {card["bvid"] for card in more}
    client("POST /recommendations/reshuffle", recs, {"source_platform": "bili"})
    card = client("POST /recommendations/reshuffle", recs)["items"][0]
    client("POST /recommendations/reshuffle", fields("detail"), {"source_platform": "myspace"}, 422)
    client("POST /recommendations/refresh", fields("state reason", bools="ok accepted"))

    receipt = fields("processing", ints="event_id", bools="ok duplicate")
    like = {"recommendation_id": card["id"], "feedback_type": "like", "note": "", "request_id": new_id()}
    liked = receipt | fields("feedback_type", ints="recommendation_id")
    assert [client("POST /feedback", liked, like)["duplicate"] for _ in range(2)] == [False, True]
    client("POST /feedback", fields("detail"), like | {"feedback_type": "dismiss"}, 409)
    named = {
        key: card[key] for key in ("bvid", "content_id", "content_url", "title", "topic_label", "up_name")
    }
    click = named | {"recommendation_id": None, "request_id": new_id()}
    client("POST /recommendation-click", receipt | fields("bvid", lists="layers_updated"), click)


def test_history(client):
    [card, *_] = client("POST /recommendations/append", fields(items=[REC]), {})["items"]
    client("POST /recommendation-click", {}, {"recommendation_id": card["id"], "request_id": new_id()})
    client(
        "POST /feedback",
        {},
        {"recommendation_id": card["id"], "feedback_type": "dismiss", "request_id": new_id()},
    )
    item = fields(
        "item_key source_platform content_id content_url content_type title author_name cover_url body_text "
        "occurred_at context",
        bools="restored",
        lists="contexts",
        recommendation_id=(int, NULL),
    )
    page = fields(
        "category", ints="total retention_days", bools="has_more", items=[item], next_cursor=(str, NULL)
    )
    client("GET /content-history", page, category="clicked", limit=12)
    cursor = client("GET /content-history", page, category="shown", limit=1)["next_cursor"]
    client("GET /content-history", page, category="shown", limit=1, cursor=cursor)
    removed = item | fields(contexts=[fields("context occurred_at", bools="restored")])
    assert (
        client("GET /content-history", page | fields(items=[removed]), category="removed")["next_cursor"]
        is None
    )
    client("GET /content-history", fields("detail"), status=422, category="shown", cursor="yesterday")


async def set_up_hours_ago(folder):
    world = evolve(virtual_world(), now=lambda: time.time() - 3 * HOUR_S)
    settings = f'{NO_DELIVERY}delivery.quiet_from = ""\nembedding.provider = "off"'
    async with product(folder, world=world, settings=settings) as app:
        await app(table.ADD_INTERESTS, interests=["天文", "美食"])
        await app.stock(videos(40))


def test_delights(tmp_path):
    run_virtually(set_up_hours_ago, tmp_path)
    with daemon(tmp_path) as running:
        client = Client(running)
        client("GET /notifications/pending", fields(item=NULL))
        client("PUT /config", {}, {"delivery": {"delights": True}}, 202)
        client.until("GET /delight/pending-batch", {}, lambda answer: answer["items"])
        delight = CONTENT | fields("delight_reason delight_hook state", numbers="delight_score")
        [found] = client("GET /delight/pending-batch", fields(items=[delight]), limit=500)["items"]
        client(
            "GET /notifications/pending", fields(item=fields("bvid title reason", ints="recommendation_id"))
        )
        client("POST /delight/sent", fields("bvid", bools="ok"), {"bvid": found["bvid"]})
        answer, about = fields("action bvid", bools="ok"), {"bvid": found["bvid"], "title": "", "message": ""}
        client(
            "POST /delight/respond",
            answer | fields("reply"),
            about | {"response": "chat", "message": "为什么"},
        )
        assert client("POST /delight/respond", answer, about | {"response": "like"})["action"] == "liked"
        assert client("GET /delight/pending-batch", fields(items=[delight]))["items"][0]["state"] == "liked"


@pytest.mark.parametrize("kind", ["favorite", "watch_later"])
def test_saved_lists(client, kind):
    details = "source_platform content_id content_url content_type title author_name cover_url note"
    item = dict.fromkeys(details.split(), "") | {"source_platform": "zhihu", "content_id": "answer:123"}
    key = client(f"POST /saved/{kind}", STATE, item)["item_key"]
    assert client(f"GET /saved/{kind}/status", STATE, item_key=key)["saved"]
    entry = SYNC | fields(f"{details} sync_status added_at requested_action")
    client(f"GET /saved/{kind}", fields(ints="total", items=[entry]), limit=50, offset=0)
    assert not client(f"POST /saved/{kind}/remove", STATE, {"item_key": key})["saved"]


def test_feedback_on_a_saved_card_is_an_event(client):
    metadata = {"feedback_type": "like", "bvid": "answer:9", "content_id": "answer:9", "saved_feedback": True}
    sent = {"type": "feedback", "source_platform": "zhihu", "title": "", "url": "", "metadata": metadata}
    sent |= {"event_id": new_id(), "timestamp": int(time.time() * 1000)}
    receipts = fields(
        ints="accepted duplicates",
        rejected=[fields("type reason", ints="index")],
        receipts=[fields("event_type", ints="index event_id", bools="inserted duplicate")],
    )
    assert client("POST /events", receipts, {"events": [sent, sent | {"type": "sneeze"}]})["accepted"] == 1


def test_the_profile(client):
    client("GET /profile-summary", SUMMARY, limit=5)
    client("GET /profile/edit-state", EDIT_STATE)
    edit = {"target": "core.core_traits", "op": "add", "value": "好奇", "parent": "", "weight": None}
    edited = fields("target op", bools="ok", edit_state=EDIT_STATE)
    client("POST /profile/edit", edited, edit)
    client("POST /profile/edit", edited, edit | {"op": "reset", "value": None})
    update = client("GET /cognition-updates/pending", fields(item=fields("id kind summary")))["item"]
    client("POST /cognition-updates/seen", fields("id", bools="ok"), {"id": update["id"]})


def test_probes(client):
    domain = client("GET /interest-probes/pending", fields(items=[PROBE]))["items"][0]["domain"]
    answer, about = fields("action domain", bools="ok"), {"domain": domain, "message": ""}
    client(
        "POST /interest-probes/respond",
        answer | fields("reply"),
        about | {"response": "chat", "message": "为什么"},
    )
    deferred = answer | fields("deferred_until", ints="defer_count")
    assert (
        client("POST /interest-probes/respond", deferred, about | {"response": "defer"})["action"]
        == "deferred"
    )
    client("GET /avoidance-probes/pending", fields(lists="items"))
    assert not client("POST /avoidance-probes/respond", answer, {"domain": "nothing", "response": "reject"})[
        "ok"
    ]


def test_dialogue(client):
    said = {"message": "你好", "turn_id": "", "session": "popup", "scope": "chat", "subject_id": ""}
    turn_id = client("POST /chat/turns", TURN, said)["turn_id"]
    turn = client.until(f"GET /chat/turns/{turn_id}", TURN, lambda turn: turn["status"] != "pending")
    assert turn["status"] == "completed"
    client("GET /chat/turns", fields(items=[TURN]), session="dsh", limit=50)
    coded = fields(detail=fields("code message"))
    client("POST /chat/turns", coded, said | {"turn_id": turn_id, "message": "再见"}, 409)
    client("POST /chat", fields("reply"), {"message": "在吗"})


def test_cards_in_the_dialogue(client):
    topic = fields("ref kind title created_at", numbers="confidence", lists="evidence_refs")
    waiting = client("GET /chat/pending-confirmations", fields(ints="count", items=[topic]), session="popup")
    by_kind = {one["kind"]: one for one in waiting["items"]}
    assert list(faults(by_kind["confusion"], fields("observation interpretation status"))) == []
    card = TURN | fields(payload=fields("type kind ref title state", lists="evidence_refs", actions=[str]))
    opening = f"POST /chat/pending-confirmations/{by_kind['hypothesis']['ref']}/open"
    turn_id = client(opening, card, {"session": "dsh"})["turn_id"]
    outcome = fields("outcome verdict state", bools="ok", context_preview=CONTEXT)
    client(f"POST /chat/cards/{turn_id}/action", outcome, {"action": "discuss"})
    client(f"GET /chat/contexts/{turn_id}", CONTEXT)


def test_settings(client):
    sections = "llm sources scheduler discovery network storage logging"
    config = fields(
        "language data_dir",
        bools="degraded",
        lists="issues",
        objects=sections,
        saved_sync={"auto_sync_enabled": bool},
    )
    shown = client("GET /config", config)
    saved = fields(
        "message apply_state", ints="apply_revision", bools="ok reloaded restart_required", config=config
    )
    assert client("PUT /config", saved, form_for(shown), 202)["config"] == shown
    for is_on, is_warned in ((True, True), (True, False), (False, False)):
        message = client("PUT /config", saved, {"saved_sync": {"auto_sync_enabled": is_on}}, 202)["message"]
        assert ("changes your accounts" in message) == is_warned
    client("PUT /config", fields("detail"), {"server": {"host": "0.0.0.0"}}, 403)

    draft = {"instance_id": "", "config": {"llm": form_for(shown)["llm"]}}
    trial = fields("provider model message", ints="latency_ms", bools="ok", error=(str, NULL))
    assert client("POST /config/probe-service", trial, draft | {"kind": "llm_chain"})["ok"]
    offer = fields(bools="ok", lists="reasoning_efforts", models=[str], error=(str, NULL))
    client("POST /config/discover-models", offer, draft | {"instance_id": "main"})


def test_updating_is_unsupported(client):
    status = fields("state", backend=BACKEND)
    answers = [
        client("GET /update-status", status),
        client("POST /update/check", status, {"include_backend": True}),
        client("POST /update/apply", status | fields("detail"), {"target": "backend", "tag": "v9"}, 409),
    ]
    assert {(one["state"], one["backend"]["state"]) for one in answers} == {("unsupported", "unsupported")}
    client("GET /project-stats", fields(github_stars=(int, NULL)))


async def test_a_frame_has_its_fields_flat_and_under_data(client):
    async with open_websocket_url(f"{client.url.replace('http', 'ws')}/api/runtime-stream") as stream:
        event = {"type": "search", "event_id": new_id(), "timestamp": 1, "metadata": {"query": "土星"}}
        client("POST /events", {}, {"events": [event]})
        with trio.fail_after(30):
            while (frame := json.loads(await stream.get_message()))["type"] != "activity.added":
                pass
    assert frame["data"] == {name: value for name, value in frame.items() if name != "data"}
    assert list(faults(frame, fields(ints="count"))) == []


async def test_the_stream_tells_of_unreadable_settings_and_of_the_revision_that_mends_them(tmp_path):
    (tmp_path / "config.toml").write_text("pool.target = -1\n", encoding="utf-8")
    with daemon(tmp_path) as running, trio.fail_after(60):
        async with open_websocket_url(f"{running.url.replace('http', 'ws')}/api/runtime-stream") as stream:
            frame = json.loads(await stream.get_message())
            assert (frame["type"], frame["reason"]) == ("degraded", frame["issues"][0]["message"])
            saved = Client(running)("PUT /config", {}, {"pool": {"target": 9}}, 202)
            while (frame := json.loads(await stream.get_message()))["type"] != "config_reloaded":
                pass
    assert frame["revision"] == saved["apply_revision"]


def test_starting_at_login_is_read(client):
    client("GET /autostart-status", fields(bools="enabled"))


def test_the_password_is_set_and_the_mobile_app_logs_in_and_out(tmp_path):
    status = fields(bools="enabled authenticated trust_loopback env_managed can_manage")
    (tmp_path / "config.toml").write_text("server.trust_loopback = false\n", encoding="utf-8")
    with daemon(tmp_path) as running:
        client, secret = Client(running), {"password": "correct horse"}
        assert client("GET /auth/status", status)["authenticated"]
        client("GET /qr-info", fields("lan_ip"))
        client("POST /auth/admin", fields(bools="ok enabled trust_loopback"), secret | {"enabled": True})
        client("GET /runtime-status", fields("error"), status=401)
        assert running.http.post("/auth/login", json=secret).json()["ok"]
        assert running.http.cookies["obc_session"]
        client("POST /recommendations/reshuffle", fields(lists="items"))
        client("POST /auth/logout", fields(bools="ok"))
        assert not client("GET /auth/status", status)["authenticated"]


def test_set_up_can_be_run_again(client):
    client("GET /init-status", INIT)
    client("POST /init", INIT, {"force": True}, 202)
