"""The life of a task. Each function is one transaction."""

import re
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from actors.contracts.platforms import WEB, Platforms
from actors.library.archive.outcomes import Copy, Missed, Walled
from actors.library.share_texts import links_in, trimmed
from actors.sources.polling.addresses import Address, spelled_out
from storage import archives, epoch, events, items
from storage.archives import ORIGIN, UNFINISHED, Archive, Status, Task
from storage.forgetting.tombstones import Tombstones
from storage.records import Event, EventKind, Identity, Item, Verdict, clean_text
from storage.wording import Cause, Refusal, Text

# The pauses between tries. Someone who is waiting sits through the short ones.
PAUSES_S = (1.0, 4.0, 300.0, 3600.0)
SHORT_PAUSE_S = 10.0
MOST_UNFINISHED = 200
MOST_KEPT = 20_000
MOST_ALIASES = 20

_HOST = r"(?:[a-zA-Z0-9-]{1,63}\.){1,8}[a-zA-Z]{2,24}|localhost|[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
_BARE = rf"(?:{_HOST})(?::[0-9]+)?(?:[/?#][^\s，。；！？、【】]*)?"
_ALONE = re.compile(rf"{_BARE}|https?://[^\s，。；！？、【】]+", re.IGNORECASE)
_NO_LINK = Text(
    "没有找到网页链接。请给出网址、域名，或 App 里复制的分享文字。",
    "No web link was found in that. Give an address, a domain, or the text that a share button copies.",
)
_SEVERAL = Text("里面有 {count} 个链接。请一次存档一个。", "That holds {count} links. Archive one at a time.")
_NO_TASK = Text("没有编号为 {number} 的存档。", "There is no archive number {number}.")
_BUSY = Text("等待存档的链接太多了，请稍后再试。", "Too many links are waiting. Try again in a moment.")
_FULL = Text(
    "存档已满（{most} 条）。请先删除一些。", "The archive is full, at {most} links. Remove some first."
)
_KEPT = Text(
    "它已经存档了。想重新抓取，请先删除再添加。",
    "That is archived already. To fetch it anew, remove it and add it again.",
)
_INTERRUPTED = Text("存档几次都被中断了。", "Archiving it was interrupted again and again.")


@frozen
class Asked:
    identity: Identity
    # From the share text, until the page gives its own.
    title: str
    other_url: str
    public_only: bool


def asked_in(platforms: Platforms, pasted: str, *, public_only: bool) -> Asked:
    found = {one.identity.key: one for one in written_in(platforms, pasted, public_only)}
    if len(found) != 1:
        raise Refusal(_SEVERAL.fill(count=len(found)) if found else _NO_LINK)
    return found.popitem()[1]


def is_written_in(platforms: Platforms, link: str, message: str) -> bool:
    """Whether the message holds this whole address, and not just one that begins or ends like it."""
    wanted = asked_in(platforms, link, public_only=True).identity
    return any(one.identity == wanted for one in written_in(platforms, message, public_only=True))


def written_in(platforms: Platforms, pasted: str, public_only: bool = True) -> Iterator[Asked]:
    pasted = clean_text(pasted, len(pasted))
    urls, titles, _ = links_in(platforms, pasted)
    alone = pasted.strip("<>\"'“”")
    is_plain = len(urls) < 2 and all(one and one.platform == WEB for one in map(platforms.identify, urls))
    # An address on its own may hold what would end one in a sentence, such as Chinese or a last full stop.
    if is_plain and _ALONE.fullmatch(alone):
        urls, titles = [alone], [""]
    elif not urls:
        words = (trimmed(word.strip('<>"').lstrip("(['")) for word in re.findall("[!-~]+", pasted))
        urls = [word for word in words if re.fullmatch(_BARE, word)]
        titles = [""] * len(urls)
    for url, title in zip(urls, titles, strict=True):
        has_scheme = "://" in url[: len("https://")]
        spellings = [*filter(None, map(platforms.identify, [url] if has_scheme else spelled_out(url)))]
        if spellings:
            other_url = "" if spellings[-1] == spellings[0] else spellings[-1].url
            yield Asked(spellings[0], clean_text(title, 300), other_url, public_only)


def admit(db: Connection, asked: Asked, event_id: str, now_s: float) -> tuple[Archive, bool]:
    """The link's one task, and whether it is new. Asking for one that is stuck is asking to try again."""
    identity = asked.identity
    if known := archives.of_link(db, identity.key, identity.url):
        if known.status in (Status.ARCHIVED, Status.FETCHING):
            return known, False
        # A newer spelling may carry a token that works. Trust is the address's own, so it comes along.
        public_only = asked.public_only and (known.task.public_only or identity.url != known.url)
        respelled = _noting(
            evolve(known, url=identity.url), public_only=public_only, other_url=asked.other_url
        )
        return renew(db, respelled), False
    counts = archives.counts(db)
    if sum(counts.values()) >= MOST_KEPT:
        raise Refusal(_FULL.fill(most=MOST_KEPT), Cause.CONFLICT)
    if sum(counts[status] for status in UNFINISHED) >= MOST_UNFINISHED:
        raise Refusal(_BUSY, Cause.UNAVAILABLE)
    receipt = events.append_request(
        db, Event(event_id, EventKind.FAVORITE, ORIGIN, now_s, Item(identity)), now_s
    )
    if not receipt.is_new:
        raise epoch.Outdated
    task = Task(public_only=asked.public_only, other_url=asked.other_url)
    return archives.add(db, receipt.position, identity.url, asked.title, task, now_s), True


def named(db: Connection, number: int) -> Archive:
    if (archive := archives.get(db, number)) is None:
        raise Refusal(_NO_TASK.fill(number=number), Cause.MISSING)
    return archive


def identity_of(db: Connection, archive: Archive) -> Identity:
    [entry] = events.at(db, [archive.position])
    assert entry.event.item
    return evolve(entry.event.item.identity, url=archive.url)


def renew(db: Connection, archive: Archive) -> Archive:
    if archive.status is Status.ARCHIVED:
        raise Refusal(_KEPT, Cause.CONFLICT)
    if archive.status is Status.FETCHING:
        return archive
    fresh = _noting(archive, tries=0, due_s=0.0, note=None, wants_chromium=False)
    return archives.save(db, evolve(fresh, status=Status.PENDING))


def begin(db: Connection, archive: Archive) -> Archive:
    """A try is counted before it is made, so that a page which crashes us cannot do so for ever."""
    if (tries := archive.task.tries) > len(PAUSES_S):
        return archives.save(db, evolve(_noting(archive, note=_INTERRUPTED), status=Status.FAILED))
    return archives.save(db, evolve(_noting(archive, tries=tries + 1), status=Status.FETCHING))


def set_back(
    db: Connection, archive: Archive, outcome: Walled | Missed, now_s: float, *, stays: bool
) -> Archive:
    """Unless this process `stays`, nobody would be there after a long pause."""
    if isinstance(outcome, Walled):
        noted = _noting(archive, note=outcome.why, wants_chromium=outcome.wants_chromium)
        return archives.save(db, evolve(noted, status=Status.AWAITING))
    pauses_s = [max(pause_s, outcome.wait_s) for pause_s in PAUSES_S[archive.task.tries - 1 :]]
    if outcome.may_pass and pauses_s and (stays or pauses_s[0] <= SHORT_PAUSE_S):
        waiting = _noting(archive, note=outcome.why, due_s=now_s + pauses_s[0])
        return archives.save(db, evolve(waiting, status=Status.PENDING))
    return archives.save(db, evolve(_noting(archive, note=outcome.why), status=Status.FAILED))


def relocate(db: Connection, archive: Archive, identity: Identity, now_s: float) -> Archive:
    """Has the task, and its event, be about what the link led to. If that has a task, that one takes its place."""
    before = identity_of(db, archive).key
    aliases = (*archive.task.aliases, before) if before != identity.key else archive.task.aliases
    twin = archives.of_link(db, identity.key, identity.url)
    if before != identity.key:
        items.save(db, [Item(identity)])
        events.mark_seen(db, [identity.key], now_s)
        archives.point_event(db, archive, before, identity.key)
    if twin and twin.id != archive.id:
        archives.delete(db, archive.id)
        return archives.save(db, _noting(twin, aliases=(*twin.task.aliases, *aliases)[-MOST_ALIASES:]))
    public_only = Address(archive.url, archive.task.public_only).leading_to(identity.url).public_only
    moved = _noting(archive, aliases=aliases[-MOST_ALIASES:], other_url="", public_only=public_only)
    return archives.save(db, evolve(moved, url=identity.url))


def keep(db: Connection, archive: Archive, copy: Copy) -> Archive:
    """Commits the words, and gives them to the item too, so that the taste learns what was kept."""
    page, known = copy.page, items.get(db, copy.identity.key)
    tags = (archive.topic, *(known.tags if known else ()), *page.tags)
    # A page speaks for itself, but a platform's item is its source's to describe.
    is_final = copy.identity.platform == WEB
    item = copy.item or Item(
        copy.identity, archive.title, archive.summary, tags, page.author, from_source=is_final
    )
    if not Tombstones(db).worded([item]):
        items.save(db, [item])
    return archives.save(db, archive, page.text)


def withdraw(db: Connection, archive: Archive, event_id: str, now_s: float) -> None:
    item, details = Item(identity_of(db, archive)), {"retracted_action": ORIGIN}
    archives.delete(db, archive.id)
    events.append_request(
        db, Event(event_id, EventKind.FEEDBACK, ORIGIN, now_s, item, "", Verdict.RETRACTION, details), now_s
    )


def _noting(archive: Archive, **changes: Any) -> Archive:
    return evolve(archive, task=evolve(archive.task, **changes))
