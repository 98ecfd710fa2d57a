"""V2EX, through its open API and its feeds. It has no search of its own."""

import re
from collections.abc import Sequence
from urllib.parse import SplitResult

from actors.contracts.platforms import split_web_url
from actors.contracts.source import Access, Changed, Comment, Fetched, Pacing, Source
from actors.contracts.world import HOUR_S
from actors.sources import posts, visits
from actors.sources.json_fields import Fields, as_rows, parsed, read_rows, required
from actors.sources.platforms.feeds.document import Post
from actors.sources.platforms.feeds.parsing import posts_of
from actors.sources.polling.reader import USER_AGENT
from actors.sources.retry_after import cool_down_s
from storage.records import Identity, Item, clean_text
from storage.wording import Text

NAME = "v2ex"
LABEL = Text.verbatim("V2EX")
SITE = "https://www.v2ex.com"
MOST_COMMENTS = 200

_LISTS = ("hot", "latest")
_TABS = ("tech", "creative", "play", "apple", "qna")
_PROMOTIONS = "推广"
# Of a member or a node.
_SLUG = re.compile(r"[\w-]{1,60}", re.ASCII)
_HEADERS = {"User-Agent": USER_AGENT}


def from_id(number: str) -> Identity | None:
    if not re.fullmatch(r"[1-9][0-9]{0,11}", number):
        return None
    return Identity(NAME, number, f"{SITE}/t/{number}", "post")


def identify(url: SplitResult) -> Identity | None:
    found = re.fullmatch(r"(?:/amp)?/t/([0-9]+)/?", url.path)
    return from_id(found[1]) if found else None


def topic(row: Fields) -> Item | None:
    author = row.part("member").text("username")
    item = Item(
        required(from_id(row.id("id"))),
        required(row.text("title")),
        posts.plain_text(row.text("content_rendered")) or re.sub(r"(?m)^#+ ", "", row.text("content")),
        (row.part("node").text("title"),),
        author,
        author,
        published_s=row.time("created"),
        counters=posts.counters(row, comments="replies"),
        from_source=True,
    )
    return None if item.topic == _PROMOTIONS else item


def topics_in_feed(body: bytes, node: str) -> list[Item]:
    """`node` is the title of the one node that the feed is of, if it is."""
    entries = posts_of(body)
    found = list(filter(None, (_entry(post, node) for post in entries)))
    if entries and not found:
        raise Changed
    return [item for item in found if item.topic != _PROMOTIONS]


def _entry(post: Post, node: str) -> Item | None:
    link = split_web_url(post.link)
    identity, title = link and identify(link), post.title.strip()
    # A feed of several nodes puts each topic's in front of its title.
    if not node and (labelled := re.fullmatch(r"\[([^\]]+)\] (.+)", title)):
        node, title = labelled.groups()
    if not (identity and title):
        return None
    return Item(
        identity,
        title,
        post.text,
        (node,),
        post.author,
        post.author,
        published_s=post.published_s,
        from_source=True,
    )


def _reply(row: Fields) -> Comment:
    author = clean_text(row.part("member").text("username"), 100)
    return Comment(clean_text(row.given_text("content"), 2000), author, row.count("thanks") or 0)


class V2exClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def ranking(self, section: str) -> Sequence[Item]:
        if section in _LISTS:
            return read_rows(required(await self._rows(f"/api/topics/{section}.json")), topic)
        return required(await self._feed(f"/feed/tab/{section}.xml")) if section in _TABS else []

    async def related(self, identity: Identity) -> Sequence[Item]:
        """The newest in the topic's own node."""
        if not (rows := await self._about(identity, "/api/topics/show.json?id=")):
            return []
        node = Fields(rows[0]).part("node")
        name = required(_SLUG.fullmatch(node.text("name")))[0]
        found = await self._feed(f"/feed/{name}.json", node.text("title") or name)
        return [item for item in found or () if item.key != identity.key]

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not _SLUG.fullmatch(author_id):
            return []
        return posts.newest_first(await self._feed(f"/feed/member/{author_id}.xml") or ())

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        rows = await self._about(identity, "/api/replies/show.json?topic_id=")
        return posts.best_first(read_rows(rows, _reply))[:MOST_COMMENTS]

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        found = [await self._about(identity, "/api/topics/show.json?id=") for identity in identities]
        return read_rows([row for rows in found for row in rows], topic)

    async def _about(self, identity: Identity, path: str) -> list[object]:
        """Nothing for a topic that is gone, and for the site's other pages, which have identities too."""
        return (await self._rows(path + identity.content_id) or []) if from_id(identity.content_id) else []

    async def _rows(self, path: str) -> list[object] | None:
        answer = await self._get(path)
        return as_rows(required(parsed(answer.body))) if answer else None

    async def _feed(self, path: str, node: str = "") -> list[Item] | None:
        if (answer := await self._get(path)) is None:
            return None
        return await self._access.world.blocking(
            lambda: topics_in_feed(answer.body, node), abandon_on_cancel=True
        )

    async def _get(self, path: str) -> Fetched | None:
        """None if there is no such thing."""
        answer = await self._access.get(f"{self._access.base_url or SITE}{path}", _HEADERS)
        if answer.status == 429 or (
            answer.status == 403 and answer.headers.get("x-rate-limit-remaining") == "0"
        ):
            raise visits.too_fast(LABEL, cool_down_s(answer, self._access.world.now(), usual_s=HOUR_S))
        if answer.status == 403:
            raise visits.challenged(LABEL)
        if answer.status not in (200, 404):
            raise visits.failed(LABEL, f"HTTP {answer.status}")
        return answer if answer.status == 200 else None


SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "查看热门和最新主题，以及你常看的节点，不需要登录。",
        "Reads the hot and latest topics, and the nodes that you read, with no login needed.",
    ),
    hosts=("v2ex.com",),
    identify=identify,
    from_id=from_id,
    title_suffix=r" - V2EX",
    client=V2exClient,
    describes_per_round=2,
    ranking_sections=(*_LISTS, *_TABS),
    language="zh",
    # The site allows about 120 an hour, so not even a whole day's at once is too many.
    pacing=Pacing(gap_s=3, daily_requests=110),
)
