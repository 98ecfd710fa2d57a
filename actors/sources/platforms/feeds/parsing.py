"""Bytes to a feed. The format is told from the content, because servers label feeds as anything."""

import re

from actors.contracts.source import Changed
from actors.sources.json_fields import required
from actors.sources.platforms.feeds.document import BrokenFeed, Feed, Post
from actors.sources.platforms.feeds.json_feed import read_json_feed
from actors.sources.platforms.feeds.xml_feed import read_xml_feed
from storage.decoding import decode


def parse_feed(body: bytes, content_type: str = "") -> Feed | None:
    """None if it is something else, such as a page. Raises BrokenFeed."""
    text = decode_body(body, content_type).lstrip("\ufeff \t\r\n")
    return read_json_feed(text) if text.startswith("{") else read_xml_feed(text)


def posts_of(body: bytes) -> tuple[Post, ...]:
    """For a platform's own feed, where anything else means that the site has changed."""
    try:
        return required(parse_feed(body)).posts
    except BrokenFeed:
        raise Changed from None


def decode_body(body: bytes, content_type: str) -> str:
    stated = re.search(r"charset=[\"']?([\w-]+)", content_type.lower())
    # Old servers say Latin-1 of everything, so the document's own word counts for more.
    return decode(body, stated[1] if stated and stated[1] != "iso-8859-1" else None)
