"""Favourites and watch-later."""

import trio

from gateway.bridge import answers
from gateway.bridge.answers import picked
from gateway.bridge.declaring import Call, Json
from gateway.bridge.reading import missing
from gateway.operations import table
from storage.wording import Cause, Refusal, Text

# Inside the 300 s that the DSH plugin waits. What is unfinished by then is reported as it stands.
SYNC_S = 240.0
LOOK_EVERY_S = 0.25

_NO_CONSENT = Text(
    "同步会改动用户的平台账号。得到用户明确同意后，再带上 allow_state_changing（--allow-state-changing）。",
    "Syncing changes the user's platform accounts. Once they have said yes, "
    "pass allow_state_changing (--allow-state-changing).",
)


async def save_local(call: Call, list_kind: str, **item: str) -> answers.SavedItemResponse:
    if not (item["content_id"] or item["content_url"]):
        raise missing(Text("content_id 或 content_url", "content_id or content_url"))
    state = await call(table.SAVE, kind=list_kind, local_only=True, known_platform_only=True, **item)
    return picked(answers.SavedItemResponse, state, list_kind=list_kind)


async def remove_saved(call: Call, list_kind: str, item_key: str) -> answers.SavedRemoveResponse:
    state = await call(table.UNSAVE, kind=list_kind, item_key=item_key)
    return answers.SavedRemoveResponse(state["changed"], list_kind, state["item_key"])


async def list_saved(call: Call, list_kind: str, limit: int) -> answers.SavedListResponse:
    entries = (await call(table.SAVED, kind=list_kind, limit=limit))["items"]
    return answers.SavedListResponse(list_kind, [_row(list_kind, entry) for entry in entries], len(entries))


async def sync_saved(
    call: Call, list_kind: str, allow_state_changing: bool, item_keys: list[str]
) -> answers.SavedSyncResponse:
    if not allow_state_changing:
        raise Refusal(_NO_CONSENT, Cause.FORBIDDEN)
    batch = await call(table.SYNC_SAVED, kind=list_kind, item_keys=item_keys)
    with trio.move_on_after(SYNC_S):
        while any(item["status"] in ("pending", "syncing") for item in batch["items"]):
            await trio.sleep(LOOK_EVERY_S)
            batch = await call(table.SYNC_TASK, task_id=batch["task_id"])
    items = [picked(answers.SavedSyncItem, item) for item in batch["items"]]
    return answers.SavedSyncResponse(batch["task_id"], items)


def _row(list_kind: str, entry: Json) -> answers.SavedRow:
    attempted_at, synced_at = entry.get("last_attempt_at"), entry.get("synced_at")
    return picked(
        answers.SavedRow,
        entry,
        list_kind=list_kind,
        created_at=entry["added_at"],
        updated_at=max(filter(None, (entry["added_at"], attempted_at, synced_at))),
        last_error_code=entry["error_code"],
        last_error_message=entry["error_message"],
        last_attempt_at=attempted_at,
        synced_at=synced_at,
    )
