"""Tries each of a source's operations once. Nothing of the user's is sent, and nothing found is kept."""

import re
import traceback
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Literal

import trio
from attrs import frozen

from actors.contracts import source as protocols
from actors.contracts.news import Progress
from actors.contracts.source import HasAccount, NoBrowser, Subscribes
from actors.sources.health import BROKEN
from actors.sources.link import Link
from actors.sources.standing import Fault
from storage import subscriptions
from storage.records import Item
from storage.wording import Refusal, Text
from supervision.mailbox import ActorGone

_NEEDS_LOGIN = Text("已跳过：需要登录。", "Skipped: it needs a login.")
_NEEDS_BROWSER = Text("已跳过：需要浏览器扩展。", "Skipped: it needs the browser extension.")
_NEEDS_ITEM = Text("已跳过：没有可以用来试的内容。", "Skipped: there was nothing to try it on.")
_RESTING = Text("已跳过：来源暂停中。", "Skipped: the source is resting.")
_ANSWERED = Text("正常，得到 {count} 条。", "Answered with {count}.")


@frozen
class Trial:
    operation: str
    outcome: Literal["ok", "skipped", "failed"]
    detail: Text
    # Safe to publish: only our own fixed words, numbers and places in our code.
    facts: str


async def try_operations(link: Link, report: Callable[[Progress], None]) -> list[Trial]:
    source, found = link.source, list[Item]()
    offered = [(name, *way) for name, way in _ways(link, found).items() if source.offers(way[0])]
    trials = []
    for done, (name, operations, work) in enumerate(offered):
        trying = Text("正在试{source}：{name}…", "Trying {source}: {name}…")
        report(Progress("check", trying.fill(source=source.label, name=name), done / len(offered)))
        if why := await _why_not(link, operations, found):
            trials.append(Trial(name, "skipped", why, why.en))
        else:
            trials.append(await _try(link, name, operations, work, found))
    return trials


def _ways(
    link: Link, found: Sequence[Item]
) -> dict[str, tuple[type, Callable[[Any], Awaitable[Sequence[object]]]]]:
    """Those that find items come first, since the others are tried on what they found."""
    source = link.source

    def seed() -> Item:
        return max(found, key=lambda item: (item.identity.platform == source.name, bool(item.author_id)))

    return {
        "search": (protocols.Searches, lambda c: c.search(source.label.say(source.language or "en"), 1)),
        "ranking": (protocols.Ranks, lambda c: c.ranking(next(iter(source.ranking_sections), ""))),
        "subscriptions": (Subscribes, partial(_browse, link)),
        "feed": (protocols.HasFeed, lambda c: c.feed()),
        "trends": (protocols.HasTrends, lambda c: c.trends()),
        "related": (protocols.Relates, lambda c: c.related(seed().identity)),
        "comments": (protocols.HasComments, lambda c: c.comments(seed().identity)),
        "uploads": (protocols.ListsUploads, lambda c: c.uploads(seed().author_id)),
        "describe": (protocols.Describes, lambda c: c.describe([seed().identity])),
        "account": (HasAccount, _first_account_page),
    }


async def _browse(link: Link, client: Subscribes) -> Sequence[object]:
    return [candidate.item for candidate in (await client.browse(link.world.now())).candidates]


async def _first_account_page(client: HasAccount) -> Sequence[object]:
    names = await client.account_lists()
    return (await client.read_account_list(names[0], "")).events if names else ()


async def _why_not(link: Link, operations: type, found: Sequence[Item]) -> Text | None:
    if not link.can(operations) or (operations is HasAccount and link.login is None):
        return _NEEDS_LOGIN
    if link.why_idle or (operations is protocols.Searches and not link.has_searches_left):
        return _RESTING
    if operations is Subscribes:
        has_subject = bool(await link.database.read(lambda db: subscriptions.load(db, link.source.name)))
    elif operations is protocols.ListsUploads:
        has_subject = any(item.author_id for item in found)
    else:
        has_subject = bool(found) or operations not in (
            protocols.Relates,
            protocols.HasComments,
            protocols.Describes,
        )
    return None if has_subject else _NEEDS_ITEM


async def _try(
    link: Link,
    name: str,
    operations: type,
    work: Callable[[Any], Awaitable[Sequence[object]]],
    found: list[Item],
) -> Trial:
    facts = "no answer"

    async def watched(client: object) -> Sequence[object]:
        nonlocal facts
        try:
            return await work(client)
        except Refusal as refusal:
            # Here, because the link puts it into other words.
            facts = _facts_of(refusal)
            raise

    try:
        result = await link.use(operations, watched)
    except NoBrowser:
        return Trial(name, "skipped", _NEEDS_BROWSER, _NEEDS_BROWSER.en)
    except Refusal as refusal:
        return Trial(name, "failed", refusal.text, facts)
    except (ActorGone, trio.TooSlowError):
        return Trial(name, "failed", BROKEN.fill(source=link.source.label), facts)
    found += (one for one in result if isinstance(one, Item))
    if operations is Subscribes:
        added = await link.database.read(lambda db: subscriptions.load(db, link.source.name))
        if problems := [one.problem for one in added if one.problem]:
            return Trial(name, "failed", problems[0], f"{len(problems)} of {len(added)} fail")
    answered = _ANSWERED.fill(count=len(result))
    return Trial(name, "ok", answered, answered.en)


def _facts_of(refusal: Refusal) -> str:
    """Its sentence may name the user or an address, so only a status is taken from it."""
    frames = list(traceback.walk_tb(refusal.__traceback__))[-3:]
    places = " > ".join(f"{frame.f_globals['__name__']}:{line}" for frame, line in frames)
    return " ".join(
        [Fault.of(refusal), *re.findall(r"\bHTTP [1-5][0-9]{2}\b", refusal.text.en), "at", places]
    )
