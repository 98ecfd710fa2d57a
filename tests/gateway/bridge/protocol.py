"""agent-bridge/v2 written out again, apart from the product's declarations, so that a change to those is seen."""

import json
from types import NoneType


def strings(names):
    return dict.fromkeys(names.split(), str)


def ints(names):
    return dict.fromkeys(names.split(), int)


CONTENT = {
    **strings("item_key content_id source_platform bvid title content_url cover_url content_type body_text"),
    **strings("published_at published_label"),
    **ints("view_count like_count comment_count danmaku_count favorite_count rating_count source_rank"),
    "rating_score": float,
}
CARD = {
    **CONTENT,
    **strings("author_name up_name expression reason topic_label feedback_type"),
    **ints("recommendation_id duration up_mid"),
    "confidence": float,
    "presented": bool,
}
PROBE = {
    **strings("domain reason experience_mode entry_load question"),
    **{"confidence": float, "weight": float, "specifics": [str]},
}
PROBE_RESULT = {"ok": bool, **strings("action domain reply deferred_until"), "defer_count": int}
TURN = {
    **strings("turn_id session scope subject_id subject_title reply_to_turn_id message reply status error"),
    **{"payload": dict, "created_at": str, "updated_at": str},
}
SAVED_ROW = {
    **strings("list_kind item_key source_platform content_id content_url content_type title author_name"),
    **strings("cover_url note added_at created_at updated_at sync_status sync_task_id requested_action"),
    **strings("resolved_action resolved_target last_error_code last_error_message"),
    **dict.fromkeys(("last_attempt_at", "synced_at"), (str, NoneType)),
}
STATUS = {
    **{"initialized": bool, "llm_refill_priority_active": bool},
    **ints("recommendation_count pending_signal_events unread_count pool_available_count pool_target_count"),
    **ints("last_discovered_count llm_refill_active llm_refill_waiting"),
    **ints("llm_maintenance_active llm_maintenance_waiting"),
    **strings("inventory_priority_state last_refresh_at last_account_sync_at last_account_sync_error"),
}
EDIT_STATE = {"initialized": bool, "fields": dict}
RECEIPT = {"ok": bool, "event_id": int, "duplicate": bool, "processing": str}

# By skill: its command, its inputs (* is required, and = gives a default), and its data.
SKILLS = {
    "sync_account": ("sync-account", "", {"synced": bool, "new_event_count": int, "errors": [str]}),
    "get_profile": (
        "get-profile",
        "",
        {
            "initialized": bool,
            "personality_portrait": str,
            **{name: [str] for name in ("core_traits", "deep_needs", "top_interests")},
        },
    ),
    "get_capabilities": (
        "capabilities",
        "",
        {**strings("protocol_version adapter_version"), "host_names": [str], "skill_names": [str]},
    ),
    "recommend": (
        "recommend",
        "limit=5 refresh_if_needed source_platform excluded_item_ids",
        {"items": [CARD]},
    ),
    "reshuffle": ("reshuffle", "limit=5 source_platform excluded_item_ids", {"items": [CARD]}),
    "append_recommendations": ("append", "limit=10 source_platform excluded_item_ids", {"items": [CARD]}),
    "submit_feedback": (
        "submit-feedback",
        "recommendation_id* feedback_type* note request_id*",
        {**RECEIPT, "recommendation_id": int, "feedback_type": str},
    ),
    "get_delight": (
        "get-delight",
        "",
        {"item": ({**CONTENT, **strings("delight_reason delight_hook"), "delight_score": float}, NoneType)},
    ),
    "respond_delight": (
        "respond-delight",
        "response* bvid content_id source_platform title message request_id",
        {**RECEIPT, **strings("action bvid reply")},
    ),
    "get_runtime_status": ("runtime-status", "", STATUS),
    "get_activity_feed": (
        "activity-feed",
        "limit=10 before",
        {
            **strings("live_summary headline next_cursor"),
            "items": [strings("id kind summary detail created_at tone")],
            "has_more": bool,
        },
    ),
    "get_platform_availability": ("platform-availability", "", {"total_available": int, "by_platform": dict}),
    "chat": (
        "chat",
        "message* session=openclaw scope=chat turn_id subject_id subject_title reply_to_turn_id",
        strings("reply session scope turn_id status"),
    ),
    "get_chat_history": ("chat-history", "session=openclaw scope limit=50", {"items": [TURN]}),
    "next_probe": ("next-probe", "", {"probe": (PROBE | {"category": str}, NoneType)}),
    "respond_interest_probe": (
        "respond-interest-probe",
        "domain* response* message confirmation_source surface=agent",
        PROBE_RESULT,
    ),
    "next_avoidance_probe": (
        "next-avoidance-probe",
        "",
        {"probe": (PROBE | strings("source_mode source_signal"), NoneType)},
    ),
    "respond_avoidance_probe": ("respond-avoidance-probe", "domain* response* message", PROBE_RESULT),
    "get_profile_edit_state": ("profile-edit-state", "", EDIT_STATE),
    "edit_profile": (
        "edit-profile",
        "target* op* value parent weight",
        {"ok": bool, "target": str, "op": str, "edit_state": EDIT_STATE},
    ),
    "save_local": (
        "save-local",
        "list_kind* source_platform* content_id content_url content_type=video title author_name cover_url note",
        {"saved": bool, **strings("list_kind item_key sync_status sync_task_id")},
    ),
    "remove_saved": (
        "remove-saved",
        "list_kind* item_key*",
        {"removed": bool, **strings("list_kind item_key")},
    ),
    "list_saved": (
        "list-saved",
        "list_kind* limit=50",
        {"list_kind": str, "items": [SAVED_ROW], "total": int},
    ),
    "sync_saved": (
        "sync-saved",
        "list_kind* allow_state_changing* item_keys",
        {
            "task_id": str,
            "items": [strings("item_key status resolved_action resolved_target error_code error_message")],
        },
    ),
}
NAMES = [f"openbiliclaw_{name}" for name in SKILLS]
_REPEATED = {"excluded_item_ids": "--exclude-item-id", "item_keys": "--item-key"}


def words_for(skill, given):
    words = [SKILLS[skill][0]]
    for name, value in given.items():
        flag = _REPEATED.get(name, "--" + name.replace("_", "-"))
        for one in value if isinstance(value, list) else [value]:
            words += [flag] if one is True else [] if one is False else [flag, str(one)]
    return words


def check_shape(value, shape, path="data"):
    if isinstance(shape, tuple):
        if value is not None:
            check_shape(value, shape[0], path)
    elif isinstance(shape, dict):
        assert value.keys() == shape.keys(), path
        for name in shape:
            check_shape(value[name], shape[name], f"{path}.{name}")
    elif isinstance(shape, list):
        assert type(value) is list, path
        for one in value:
            check_shape(one, shape[0], f"{path}[]")
    else:
        assert type(value) is shape, path


def outcome_of(skill, envelope):
    """The data, or the type of the error, once the envelope is found to be as the protocol has it."""
    assert json.loads(json.dumps(envelope)) == envelope
    if envelope["ok"] is True:
        check_shape(envelope, {"ok": bool, "data": SKILLS[skill][2]}, skill)
        return envelope["data"]
    check_shape(envelope, {"ok": bool, "error": str, "error_type": str}, skill)
    assert envelope["error"]
    return envelope["error_type"]
