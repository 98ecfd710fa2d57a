"""Hacker News, through its public search service. An item is the discussion, which links to the story."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import SplitResult, parse_qs, urlencode

from actors.contracts.platforms import split_web_url
from actors.contracts.source import Access, Comment, Pacing, Source
from actors.contracts.world import DAY_S, HOUR_S
from actors.sources import posts, visits
from actors.sources.importers.times import from_iso
from actors.sources.json_fields import Fields, parsed, read_rows, required
from actors.sources.polling.reader import USER_AGENT
from actors.sources.retry_after import cool_down_s
from storage.records import Identity, Item, clean_text
from storage.wording import Text

NAME = "hackernews"
LABEL = Text.verbatim("Hacker News")
API = "https://hn.algolia.com/api/v1"
PAGE_SIZE = 40
# The service gives no more than this of any search.
MOST_HITS = 1000
MOST_COMMENTS = 200
FRONT_PAGE = "front_page"

# The service's tags. But for the front page, each gives the best of the last week.
_SECTIONS = (FRONT_PAGE, "story", "show_hn", "ask_hn")
_HEADERS = {"User-Agent": USER_AGENT}


def from_id(number: str) -> Identity | None:
    if not re.fullmatch(r"[1-9][0-9]{0,11}", number):
        return None
    return Identity(NAME, number, f"https://news.ycombinator.com/item?id={number}", "post")


def identify(url: SplitResult) -> Identity | None:
    return from_id(parse_qs(url.query).get("id", [""])[0]) if url.path == "/item" else None


def story(row: Fields) -> Item | None:
    """From a search hit or a whole item. None for a job advert or a comment."""
    identity = required(from_id(row.id("objectID") or row.id("id")))
    tags = row.raw("_tags")
    kinds = [row.text("type"), *(tags if isinstance(tags, list) else ())]
    if "job" in kinds or "comment" in kinds:
        return None
    title, outside = required(row.text("title")), split_web_url(row.text("url"))
    text = posts.plain_text(row.text("story_text") or row.text("text"))
    return Item(
        identity,
        title,
        text or (outside and outside.hostname) or "",
        re.findall(r"^(?:Ask|Show|Tell|Launch) HN\b", title),
        row.text("author"),
        row.text("author"),
        published_s=row.time("created_at_i") or from_iso(row.text("created_at")),
        counters=posts.counters(row, likes="points", comments="num_comments"),
        from_source=True,
    )


def discussion(item: Fields) -> list[Comment]:
    """Points are mostly hidden now, so among equals the one with more replies is the better."""
    required(item.id("id"))
    rows = sorted(_descendants(item.rows("children")), key=lambda row: -len(Fields(row).parts("children")))
    return posts.best_first(read_rows(rows, _comment))[:MOST_COMMENTS]


def _descendants(rows: list[object]) -> Iterator[object]:
    """Level by level."""
    while rows:
        yield from rows
        replies = (Fields(row).raw("children") for row in rows)
        rows = [reply for some in replies if isinstance(some, list) for reply in some]


def _comment(row: Fields) -> Comment:
    """A deleted one has no text."""
    text = clean_text(posts.text_with_links(row.given_text("text")), 2000)
    return Comment(text, clean_text(row.text("author"), 100), row.count("points") or 0)


class HackerNewsClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def search(self, text: str, page: int) -> Sequence[Item]:
        query = clean_text(text, 100)
        if not query or page * PAGE_SIZE > MOST_HITS:
            return []
        # Most submissions are never read by anyone.
        return await self._hits("search", query=query, tags="story", numericFilters="points>2", page=page - 1)

    async def ranking(self, section: str) -> Sequence[Item]:
        if section == FRONT_PAGE:
            return await self._hits("search", tags=section)
        since_s = int(self._access.world.now() - 7 * DAY_S)
        return await self._hits("search", tags=section, numericFilters=f"created_at_i>{since_s}")

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not re.fullmatch(r"[\w-]{1,40}", author_id, re.ASCII):
            return []
        return await self._hits("search_by_date", tags=f"story,author_{author_id}")

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        item = await self._item(identity)
        return [] if item is None else await self._access.world.blocking(lambda: discussion(item))

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        found = [await self._item(identity) for identity in identities]
        # A story that was deleted keeps its id, with a null title.
        there = (item for item in found if item and not ("title" in item and item.raw("title") is None))
        return list(filter(None, map(story, there)))

    async def _hits(self, path: str, **parameters: object) -> list[Item]:
        query = urlencode({**parameters, "hitsPerPage": PAGE_SIZE})
        answer = await self._get(f"{path}?{query}", slow="query" in parameters)
        return read_rows(required(answer).rows("hits"), story)

    async def _item(self, identity: Identity) -> Fields | None:
        """The site's other pages have identities too."""
        return await self._get(f"items/{identity.content_id}") if from_id(identity.content_id) else None

    async def _get(self, path: str, *, slow: bool = False) -> Fields | None:
        """None if there is no such thing."""
        answer = await self._access.get(f"{self._access.base_url or API}/{path}", _HEADERS, slow=slow)
        if answer.status == 404:
            return None
        if answer.status == 429:
            raise visits.too_fast(LABEL, cool_down_s(answer, self._access.world.now(), usual_s=HOUR_S))
        if answer.status != 200:
            raise visits.failed(LABEL, f"HTTP {answer.status}")
        return Fields(parsed(answer.body))


SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "英文的技术与创业社区。搜索文章，查看首页和本周热门，不需要登录。",
        "Searches its stories, and reads the front page and the week's best, with no login needed.",
    ),
    aliases=("hn", "hacker_news"),
    hosts=("news.ycombinator.com",),
    identify=identify,
    from_id=from_id,
    title_suffix=r" \| Hacker News",
    client=HackerNewsClient,
    describes_per_round=3,
    ranking_sections=_SECTIONS,
    language="en",
    query_style="1 to 3 English keywords, all of which must be in a title, such as sqlite replication",
    pacing=Pacing(gap_s=1, slow_gap_s=2, daily_requests=600, daily_slow_requests=300),
)
