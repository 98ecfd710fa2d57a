"""The `social` commands."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from gateway.cli import phrases
from gateway.cli.local_time import local_time
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.cli.write_commands import send, sent
from gateway.operations import table
from storage.secrets import Secret
from storage.wording import Text

_ALLOW = Text(
    "  尚未允许，可以运行：openbiliclaw writes allow {outlet} {actions}",
    "  Not allowed until you run: openbiliclaw writes allow {outlet} {actions}",
)
_POLL = Text("查询进度：openbiliclaw social poll {id}", "To follow it: openbiliclaw social poll {id}")


async def status(session: Session) -> Outcome:
    result = await session.call(table.SOCIAL)
    return Outcome(result, [line for part in result["items"] for line in _part_lines(part)])


async def set_up(session: Session, part: str, chosen: Json, key: Secret | None) -> Outcome:
    had_key = any(
        one["has_key"] for one in (await session.call(table.SOCIAL))["items"] if one["part"] == part
    )
    flags = {**chosen, "api_key": key and key.value, "enabled": True}
    given = {name: value for name, value in flags.items() if value is not None}
    result = await session.call(table.SET_UP_SOCIAL, part=part, settings=given)
    if had_key and not key and not result["has_key"]:
        session.terminal.tell(phrases.KEY_LOST)
    return Outcome(result, [*_part_lines(result)])


async def turn_off(session: Session, part: str) -> Outcome:
    result = await session.call(table.SET_UP_SOCIAL, part=part, settings={"enabled": False})
    return Outcome(result, [Text("已停用。", "Turned off.")])


async def probe(session: Session, part: str) -> Outcome:
    return Outcome(await session.call(table.PROBE_SOCIAL, part=part), [Text("服务已就绪。", "It is ready.")])


async def feed(session: Session, cursor: str, limit: int) -> Outcome:
    result = await session.call(table.SOCIAL_FEED, cursor=cursor, limit=limit)
    shown = json.dumps(result["result"], ensure_ascii=False, indent=2)
    # Strangers wrote it, so nothing in it may steer the terminal.
    return Outcome(result, ["".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in shown)])


async def publish(session: Session, request_id: str, text: str) -> Outcome:
    return sent(await send(session, table.PUBLISH, request_id, text=text))


async def react(session: Session, request_id: str, post_id: str, action: str, text: str) -> Outcome:
    request = {"post_id": post_id, "action": action, "text": text}
    return sent(await send(session, table.REACT, request_id, **request))


async def add(session: Session, file: Path) -> Outcome:
    result = await session.call(table.ADD_AUDIO, path=str(Path.cwd() / file))
    return Outcome(result, [_audio_line(result)])


async def submit(session: Session, request_id: str, named: str) -> Outcome:
    is_stored = re.fullmatch("cover-[0-9a-f]{32}", named)
    audio = named if is_stored else (await add(session, Path(named))).result["id"]
    return _about_a_job(await send(session, table.SUBMIT_COVER, request_id, audio=audio))


async def poll(session: Session, job: str) -> Outcome:
    result = await session.call(table.POLL_COVER, job=job)
    if result["state"] in ("failed", "unknown", "revoked"):
        return Outcome(result, failure=result["sentence"])
    return Outcome(result, [*_job_lines(result)])


async def cancel(session: Session, request_id: str, job: str) -> Outcome:
    return _about_a_job(await send(session, table.CANCEL_COVER, request_id, job=job))


async def jobs(session: Session) -> Outcome:
    return _listed(await session.call(table.COVER_JOBS))


async def remove(session: Session, ids: list[str]) -> Outcome:
    return _listed(await session.call(table.REMOVE_COVERS, ids=ids))


def _about_a_job(result: Json) -> Outcome:
    lines, job = [*sent(result["write"]).lines], result["job"]
    if job:
        lines += _job_lines(job)
    if job and job["state"] in ("submitted", "running", "unknown"):
        lines.append(_POLL.fill(id=job["id"]))
    return Outcome(result, lines)


def _listed(result: Json) -> Outcome:
    listed, audio = result["jobs"], result["audio"]
    lines: list[str | Text] = [Text(f"任务：{len(listed)}", f"Jobs: {len(listed)}")]
    lines += [line for job in listed for line in _job_lines(job)]
    return Outcome(
        result, [*lines, Text(f"音频：{len(audio)}", f"Audio: {len(audio)}"), *map(_audio_line, audio)]
    )


def _part_lines(part: Json) -> Iterator[str | Text]:
    yield f"{part['part']}: {part['sentence']}"
    if part["available"] and part["not_allowed"]:
        yield _ALLOW.fill(outlet=part["outlet"], actions=" ".join(part["not_allowed"]))


def _job_lines(job: Json) -> Iterator[str]:
    yield f"- {local_time(job['made_at'])}  {job['name']}  [{job['id']}]"
    yield f"  {job['sentence']}"
    if job["cover"]:
        yield f"  {job['cover']['path']}"


def _audio_line(audio: Json) -> Text:
    kind = Text("翻唱", "cover") if audio["is_cover"] else Text("原曲", "original")
    line = "- {id}  {name}  {kind}  {mib:.1f} MiB"
    return Text.verbatim(line).fill(id=audio["id"], name=audio["name"], kind=kind, mib=audio["size"] / 2**20)
