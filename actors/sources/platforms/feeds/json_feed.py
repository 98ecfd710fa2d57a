"""JSON Feed 1 and 1.1. A value of the wrong type counts as missing."""

import json
from typing import Any

from actors.sources.dates import read_date
from actors.sources.markup import Markup
from actors.sources.platforms.feeds.document import LONGEST_BODY, MOST_POSTS, BrokenFeed, Feed, Post


def read_json_feed(text: str) -> Feed | None:
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if "jsonfeed.org" in text:
            raise BrokenFeed from error
        return None
    if "jsonfeed.org" not in _string(document, "version"):
        return None
    if not isinstance(document.get("items"), list):
        raise BrokenFeed
    items = (item for item in document["items"][:MOST_POSTS] if isinstance(item, dict))
    posts = tuple(_post(item, _author(document)) for item in items)
    return Feed(_string(document, "title"), _string(document, "home_page_url"), posts)


def _post(item: dict[str, Any], feed_author: str) -> Post:
    body = Markup(_string(item, "content_html")[:LONGEST_BODY])
    return Post(
        id=str(item["id"]) if isinstance(item.get("id"), str | int | float) else "",
        link=_string(item, "url", "external_url"),
        title=_string(item, "title"),
        text=body.text or _string(item, "content_text", "summary"),
        author=_author(item) or feed_author,
        tags=tuple(tag for tag in _list(item, "tags") if isinstance(tag, str)),
        picture=_string(item, "image", "banner_image") or body.picture,
        published_s=read_date(_string(item, "date_published")) or read_date(_string(item, "date_modified")),
    )


def _author(owner: dict[str, Any]) -> str:
    people = (*_list(owner, "authors"), owner.get("author"))
    return next(filter(None, (_string(person, "name") for person in people if isinstance(person, dict))), "")


def _string(owner: dict[str, Any], *names: str) -> str:
    return next((value for value in map(owner.get, names) if value and isinstance(value, str)), "")


def _list(owner: dict[str, Any], name: str) -> list[Any]:
    value = owner.get(name)
    return value if isinstance(value, list) else []
