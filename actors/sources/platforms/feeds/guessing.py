"""Where a feed may be, going by an address or by what its page says. Nothing here fetches."""

import re
from urllib.parse import parse_qs, urlsplit

from actors.contracts.platforms import split_web_url, under, web_url
from actors.contracts.source import Fetched
from actors.sources.markup import Markup, absolute
from actors.sources.platforms.feeds.parsing import decode_body

MOST_LINKS = 4
_LONGEST_PAGE = 2_000_000
_USUAL_PATHS = (
    "feed",
    "feed.xml",
    "atom.xml",
    "rss.xml",
    "index.xml",
    "rss",
    "feed.atom",
    "feed.json",
    "latest.rss",
)
# A site, the path of one of its pages, and the path of that page's feed.
_SITE_RULES = (
    ("youtube.com", r"/channel/([\w-]+)(?:/\w*)?", r"/feeds/videos.xml?channel_id=\1"),
    ("reddit.com", r"/(r|user)/([\w+-]+)/?", r"/\1/\2/.rss"),
    ("github.com", r"/([\w-]+/[\w.-]+?)(?:\.git|/releases)?/?", r"/\1/releases.atom"),
)


def by_site_rule(url: str) -> str:
    """The feed of a page on a well-known site, or nothing."""
    parts = split_web_url(url)
    if parts is None:
        return ""
    playlist = parse_qs(parts.query).get("list")
    if under(parts.hostname, ["youtube.com"]) and parts.path == "/playlist" and playlist:
        return absolute(url, f"/feeds/videos.xml?playlist_id={playlist[0]}")
    for site, page, feed in _SITE_RULES:
        if under(parts.hostname, [site]) and (found := re.fullmatch(page, parts.path)):
            return absolute(url, found.expand(feed))
    return ""


def linked_from(page: Fetched) -> list[str]:
    """The feeds that a page announces, with those of comments last."""
    markup = Markup(decode_body(page.body[:_LONGEST_PAGE], page.headers.get("content-type", "")))
    base = absolute(page.url, markup.base) or page.url
    links = sorted(markup.feed_links, key=lambda link: bool(re.search("comments|评论", " ".join(link), re.I)))
    return list(dict.fromkeys(filter(None, (absolute(base, href) for href, _ in links))))[:MOST_LINKS]


def usual_places(page_url: str) -> list[str]:
    """Beside the page first, for a blog that lives in a folder, then at the top of the site."""
    if not web_url(page_url):
        return []
    path = urlsplit(page_url).path
    folder = re.sub(r"/[^/]*\.[^/]*$", "", path).strip("/")
    paths = (f"{start}/{name}" for start in (folder and f"/{folder}", "") for name in _USUAL_PATHS)
    return list(dict.fromkeys(filter(None, (absolute(page_url, path) for path in paths))))
