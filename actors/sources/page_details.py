"""What an ordinary web page says of itself: its title, description and Open Graph tags."""

import re

from actors.contracts.source import Fetched
from actors.sources.markup import Markup, absolute
from storage.decoding import decode
from storage.records import Identity, Item

READ_CHARACTERS = 500_000


class _Head(Markup):
    def __init__(self, html: str) -> None:
        self.stated: dict[str, str] = {}
        self.title = ""
        self._in_title = False
        super().__init__(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # A drawing further down may have a title too.
        self._in_title = tag == "title" and not self.title
        values = dict(attrs)
        if tag == "meta" and (content := (values.get("content") or "").strip()):
            self.stated.setdefault((values.get("property") or values.get("name") or "").lower(), content)

    def handle_endtag(self, tag: str) -> None:
        self._in_title = False

    def handle_data(self, data: str) -> None:
        if self._in_title:
            self.title += data

    def first(self, *names: str) -> str:
        return next(filter(None, map(self.stated.get, names)), "")


def page_details(identity: Identity, page: Fetched) -> Item | None:
    """None for an error, for what is not HTML, and for a page with no title."""
    content_type = page.headers.get("content-type", "text/html").lower()
    if page.status != 200 or "html" not in content_type:
        return None
    charset = re.search(r"charset=\W?([\w-]+)", content_type)
    head = _Head(decode(page.body, charset[1] if charset else None)[:READ_CHARACTERS])
    item = Item(
        identity,
        head.first("og:title", "twitter:title") or head.title,
        head.first("og:description", "description", "twitter:description"),
        tuple(re.split("[,，]", head.first("keywords"))),
        head.first("author", "og:site_name"),
        cover_url=absolute(page.url, head.first("og:image", "twitter:image")),
    )
    return item if item.title else None
