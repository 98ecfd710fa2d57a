"""What HTML says: its words, its first picture and the feeds it links to."""

import re
from html.parser import HTMLParser
from urllib.parse import urljoin

from actors.contracts.platforms import web_url

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_UNSPOKEN = ("script", "style", "iframe", "template", "rt")
# These may stand inside a word. Any other tag parts two words.
_INLINE = (
    "a",
    "b",
    "code",
    "em",
    "font",
    "i",
    "mark",
    "ruby",
    "s",
    "small",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
)
_SMALLEST_PICTURE_PX = 50


class Markup(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.base = ""
        self.picture = ""
        # Each one's address and title.
        self.feed_links: list[tuple[str, str]] = []
        self._words: list[str] = []
        self._inside_unspoken = ""
        # HTMLParser fails on a marked section that it does not know, and on a number with thousands of digits.
        self.feed(re.sub(r"&#\d{10,};?", "", html.replace("<![", "<!")))
        self.close()

    @property
    def text(self) -> str:
        return " ".join("".join(self._words).split())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: (value or "").strip() for name, value in attrs}
        if tag not in _INLINE and tag != "rt":
            self._words.append(" ")
        if tag in _UNSPOKEN:
            self._inside_unspoken = self._inside_unspoken or tag
        elif tag == "img":
            self.picture = self.picture or _sizeable_picture(values)
        elif tag == "base":
            self.base = self.base or values.get("href", "")
        elif tag == "link" and _names_a_feed(values):
            self.feed_links.append((values["href"], values.get("title", "")))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside_unspoken:
            self._inside_unspoken = ""
        elif tag not in _INLINE:
            self._words.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._inside_unspoken:
            self._words.append(data)


def absolute(base: str, link: str) -> str:
    """The web address that a link leads to, or nothing."""
    try:
        return web_url(urljoin(base, link.strip())) if link.strip() else ""
    except ValueError:
        return ""


def _names_a_feed(link: dict[str, str]) -> bool:
    return (
        "alternate" in link.get("rel", "").lower().split()
        and link.get("type", "").lower().startswith(_FEED_TYPES)
        and bool(link.get("href"))
    )


def _sizeable_picture(image: dict[str, str]) -> str:
    """Counters and emoji are pictures too, but no cover."""
    sizes = (re.fullmatch(r"(\d{1,5})(?:px)?", image.get(side, "")) for side in ("width", "height"))
    small = any(size and int(size[1]) < _SMALLEST_PICTURE_PX for size in sizes)
    address = image.get("data-src") or image.get("src", "")
    emoji = re.search("emoji|smiley", image.get("class", ""))
    return "" if small or emoji or address.startswith("data:") else address
