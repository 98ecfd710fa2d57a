"""The `autostart` commands."""

from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table


async def status(session: Session) -> Outcome:
    return _told(await session.call(table.AUTOSTART))


async def switch(session: Session, enabled: bool) -> Outcome:
    return _told(await session.call(table.SET_AUTOSTART, enabled=enabled))


def _told(result: Json) -> Outcome:
    has_entry = result["state"] not in ("off", "unsupported")
    return Outcome(result, [result["message"], *([result["location"]] if has_entry else [])])
