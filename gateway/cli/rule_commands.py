"""The `rules` commands."""

from gateway.cli import phrases
from gateway.cli.session import Session
from gateway.cli.terminal import Outcome
from gateway.operations import table
from storage.wording import Text


async def add(session: Session, kind: str, value: str, source: str, days: int) -> Outcome:
    result = await session.call(table.ADD_RULE, kind=kind, value=value, source=source, days=days)
    return Outcome(result, [f"{result['id']}. {result['wording']}"])


async def listing(session: Session, with_hidden: bool) -> Outcome:
    result, lines = await session.call(table.RULES), []
    for rule in result["items"]:
        lines.append(f"{rule['id']}. {rule['wording']}")
        lines += [f"    {item['title']}  {item['url']}" for item in rule["hidden"] if with_hidden]
    return Outcome(result, lines or [Text("还没有规则。", "No rules yet.")])


async def remove(session: Session, number: int) -> Outcome:
    return Outcome(await session.call(table.REMOVE_RULE, id=number), [phrases.REMOVED])
