"""The `writes` commands."""

import secrets
from typing import get_args

from gateway.cli import phrases
from gateway.cli.local_time import local_time
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from gateway.operations.channel_shapes import AppName
from gateway.operations.operation import Operation
from storage.wording import Refusal, Text

_CHAT_APPS = get_args(AppName)
_NOT_PAIRED = Text("未连接，见 openbiliclaw channels", "not connected; see `openbiliclaw channels`")
_WHAT_NEXT = Text(
    "核对：openbiliclaw writes check {id}\n确认没有送达：openbiliclaw writes undelivered {id}",
    "To look for it: openbiliclaw writes check {id}\nIf it did not arrive: openbiliclaw writes undelivered {id}",
)


async def listing(session: Session, state: str, limit: int, offset: int) -> Outcome:
    result = await session.call(table.WRITES, state=state, limit=limit, offset=offset)
    heading = Text(
        "共 {total} 条，{unknown} 条结果未知。", "{total} in all, {unknown} with no known outcome."
    )
    lines: list[str | Text] = [heading.fill(total=result["total"], unknown=result["unknown"])]
    for write in result["items"]:
        when = local_time(write["made_at"])
        lines.append(f"- {when}  {write['outlet_label']}  {write['action_label']}  [{write['id']}]")
        # A chat app's target is only the number of a letter in its queue.
        target = "" if write["outlet"] in _CHAT_APPS else write["target"]
        details = (write["title"] or target, " ".join(write["text"].split()), _outcome(write))
        lines += [f"  {line}" for line in details if line]
    lines += phrases.next_page(result, offset)
    return Outcome(result, lines)


async def permissions(session: Session) -> Outcome:
    result = await session.call(table.PERMISSIONS)
    return Outcome(result, [line for outlet in result["items"] for line in _permission_lines(outlet)])


async def permit(session: Session, outlet: str, actions: list[str], allowed: bool) -> Outcome:
    result = await session.call(
        table.PERMIT, outlet=outlet, action=actions[0], also=actions[1:], allowed=allowed
    )
    connected = (one for one in result["items"] if one["account"] is not None)
    lines = [line for one in connected for line in _permission_lines(one)]
    return Outcome(result, lines if allowed else [Text("已收回。", "Taken back."), *lines])


async def check(session: Session, write_id: str) -> Outcome:
    write = await session.call(table.CHECK_WRITE, id=write_id)
    return Outcome(write, [_outcome(write)])


async def declare_undelivered(session: Session, write_id: str) -> Outcome:
    write = await session.call(table.DECLARE_UNDELIVERED, id=write_id)
    return Outcome(write, [_outcome(write)])


async def comment(
    session: Session, request_id: str, video: str, text: str, thread: str, reply_to: str
) -> Outcome:
    request = {"video": video, "text": text, "thread": thread, "reply_to": reply_to}
    return sent(await send(session, table.COMMENT, request_id, **request))


async def message(session: Session, request_id: str, to: str, text: str, video: str) -> Outcome:
    request = {"to": to, "text": text, "video": video}
    return sent(await send(session, table.MESSAGE, request_id, **request))


async def send(session: Session, operation: Operation, request_id: str, **request: object) -> Json:
    """With no id from the user, it is a new write."""
    return await session.call(operation, request_id=request_id or secrets.token_hex(6), **request)


def sent(write: Json) -> Outcome:
    """Only a receipt is success."""
    if write["state"] == "sent":
        return Outcome(write, [_outcome(write)])
    advice = [_WHAT_NEXT.fill(id=write["id"])] if write["state"] == "unknown" else []
    raise Refusal(Text.lines([Text.verbatim(write["sentence"]), *advice]), code=write["state"])


def _outcome(write: Json) -> str:
    return f"{write['sentence']} ({write['receipt']})" if write["receipt"] else str(write["sentence"])


def _permission_lines(outlet: Json) -> list[str | Text]:
    missing = _NOT_PAIRED if outlet["outlet"] in _CHAT_APPS else Text("未连接", "not connected")
    account = missing if outlet["account"] is None else outlet["account"]
    heading = Text("{label}（{name}）：{account}", "{label} ({name}): {account}")
    return [
        heading.fill(label=outlet["label"], name=outlet["outlet"], account=account),
        *(
            f"  [{'x' if one['allowed'] else ' '}] {one['action']:<12} {one['label']}"
            for one in outlet["actions"]
        ),
    ]
