"""Reading the comments under a liked item for what other people recommend."""

import re
from collections.abc import Iterator, Sequence

from actors.contracts.source import Comment, Describes, HasComments, Searches
from actors.contracts.strategy import Outlook, Query, Scout, Seed, Strategy
from actors.contracts.world import DAY_S
from actors.taste.words import mentions
from storage.queries import Origin
from storage.records import How
from storage.wording import Text

AGAIN_AFTER_S = 60 * DAY_S
MOST_TIPS = 2

_RECOMMENDS = re.compile(
    r"(?<![不别])(?:推荐|安利|建议看|可以看看|可以去看|值得一?[看读]|必看|也很好看|也不错)"
    r"|(?<!not )(?<!n't )\b(?:recommend|check out|should (?:watch|read|see)"
    r"|worth (?:watching|reading|a look)|if you liked?)",
    re.IGNORECASE,
)
_ADVERT = re.compile(
    r"加[微v群]|微信|私信|优惠|返现|领取|my (?:own )?(?:channel|video)|subscribe|promo|discount",
    re.IGNORECASE,
)
_NAMED = re.compile(r"[《「“\"]([^《》「」“”\"\n]{2,40})[》」”\"]|(?<![\w.])@([\w-]{2,30})")
_POINTER = re.compile(r"https?://[!-~]+|(?<![A-Za-z0-9])[A-Z]{2}[0-9][A-Za-z0-9]{9}(?![A-Za-z0-9])")


async def propose(outlook: Outlook, scout: Scout) -> Sequence[Query]:
    for seed in (seed for seed in outlook.seeds if not seed.depth):
        identity = seed.item.identity
        reading = Query(How.COMMENTS, seed=identity, subject=seed.item.title)
        if outlook.age_s(reading.key) >= AGAIN_AFTER_S:
            comments = await scout.look(reading, HasComments, lambda client, of=identity: client.comments(of))  # type: ignore[misc]
            tips = {tip.key: tip for tip in _tips(outlook, seed, comments) if tip.key not in outlook.runs}
            return list(tips.values())[:MOST_TIPS]
    return []


def _tips(outlook: Outlook, seed: Seed, comments: Sequence[Comment]) -> Iterator[Query]:
    """A tip is a stranger's word, so it has no lead: what it finds must resemble the user's taste to be kept."""
    for comment in sorted(comments, key=lambda one: -one.likes):
        if _ADVERT.search(comment.text) or not _RECOMMENDS.search(comment.text):
            continue
        for pointer in _POINTER.findall(comment.text) if Describes in outlook.able else ():
            linked = outlook.platforms.identify(pointer.rstrip(".,;:!?)")) or outlook.platforms.from_id(
                pointer
            )
            if linked and linked.platform == outlook.source.name and linked.key != seed.item.key:
                yield Query(How.MENTIONED, seed=linked, subject=seed.item.title, origin=Origin.COMMENT)
        for title, creator in _NAMED.findall(comment.text) if Searches in outlook.able else ():
            if not mentions(seed.item.title, title or creator):
                yield Query(How.SEARCHED, title or creator, origin=Origin.COMMENT)


STRATEGY = Strategy(
    "comments", Text("评论区的推荐", "Comment mining"), (HasComments,), propose, scouts=True, promise=1
)
