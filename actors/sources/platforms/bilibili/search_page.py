"""The search page as the user's browser shows it. Its results come in the page itself, so its cards are read."""

import re
from html.parser import HTMLParser
from urllib.parse import quote

from attrs import Factory, define

from actors.contracts.browsing import BrowserTask
from actors.contracts.platforms import split_web_url, under, web_url
from actors.contracts.source import Changed
from actors.sources.json_fields import Fields
from actors.sources.platforms.bilibili import parsing
from actors.sources.platforms.bilibili.identity import identify
from actors.sources.posts import counters, distinct
from storage.records import Item

_CARD = "bili-video-card"
_NO_RESULTS = "search-nodata-container"
_TITLE, _AUTHOR = f"{_CARD}__info--tit", f"{_CARD}__info--author"
_FIGURE, _DURATION = f"{_CARD}__stats--item", f"{_CARD}__stats__duration"


def task(keyword: str) -> BrowserTask:
    url = f"https://search.bilibili.com/all?keyword={quote(keyword, safe='')}"
    return BrowserTask("search", url, html=f".{_CARD}, .{_NO_RESULTS}")


def read(html: str) -> list[Item]:
    page = _Page(html)
    # What is shown under "no results" is filler.
    if page.has_no_results:
        return []
    items = distinct(filter(None, map(_item, page.cards)))
    if not items:
        raise Changed
    return items


@define
class _Card:
    links: list[str] = Factory(list)
    pictures: list[str] = Factory(list)
    # The text of each element that has one of the classes above.
    texts: dict[str, list[str]] = Factory(dict)

    def text(self, name: str) -> str:
        return "".join(self.texts.get(name, [])[:1]).strip()


class _Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.has_no_results = False
        self.cards: list[_Card] = []
        # The class being read, its element's tag, and how many of that tag are open.
        self._reading, self._tag, self._depth = "", "", 0
        # HTMLParser fails on a marked section that it does not know.
        self.feed(html.replace("<![", "<!"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        classes = values.get("class", "").split()
        self.has_no_results |= _NO_RESULTS in classes
        if _CARD in classes:
            self.cards.append(_Card())
            self._depth = 0
        if not self.cards:
            return
        card = self.cards[-1]
        if tag == "a":
            card.links.append(web_url(values.get("href", "")))
        elif tag == "img":
            card.pictures.append(values.get("src", ""))
        if self._depth:
            self._depth += tag == self._tag
        elif wanted := {_TITLE, _AUTHOR, _FIGURE, _DURATION}.intersection(classes):
            self._reading, self._tag, self._depth = min(wanted), tag, 1
            card.texts.setdefault(self._reading, []).append("")

    def handle_endtag(self, tag: str) -> None:
        if self._depth and tag == self._tag:
            self._depth -= 1

    def handle_data(self, data: str) -> None:
        if self._depth:
            self.cards[-1].texts[self._reading][-1] += data


def _item(card: _Card) -> Item | None:
    """None for an advert, a course or a live room, which link to no video."""
    links = [
        link for link in map(split_web_url, card.links) if link and under(link.hostname, ["bilibili.com"])
    ]
    identity = next(filter(None, map(identify, links)), None)
    if identity is None or not card.text(_TITLE):
        return None
    figures = dict(zip(("views", "danmaku"), map(str.strip, card.texts.get(_FIGURE, [])), strict=False))
    space = re.search(r"//space\.bilibili\.com/([0-9]+)", " ".join(card.links))
    # A picture that has not been scrolled to holds a placeholder, which is no web address.
    covers = (parsing.cover(picture.partition("@")[0]) for picture in card.pictures)
    return Item(
        identity,
        title=card.text(_TITLE),
        author=card.text(_AUTHOR),
        author_id=space[1] if space else "",
        cover_url=next(filter(None, covers), ""),
        duration_s=parsing.seconds(card.text(_DURATION)),
        counters=counters(Fields(figures), views="views", danmaku="danmaku"),
        from_source=True,
    )
