"""Whether a page is a Discourse forum's, and which of the forum's lists it stands for."""

import re
from urllib.parse import urlsplit

from actors.contracts.source import Fetched

_GENERATOR = re.compile(rb"""<meta\s+name=["']generator["']\s+content=["']Discourse\b""", re.IGNORECASE)
# Whatever comes before one of these is the folder that the forum lives in.
_ROUTE = re.compile(
    r"/(?:[ctug]|tags?|latest|hot|top|new|unread|categories|search|about|faq|badges|login)(?:/.*)?$"
)
_CATEGORY_OR_TAG = re.compile(r"/(?:c|tag)/.+?(?=/l/|/?$)")


def is_forum(page: Fetched) -> bool:
    """False for a forum's feeds: whoever gives one of those means that feed."""
    return "html" in page.headers.get("content-type", "") and (
        "x-discourse-route" in page.headers or bool(_GENERATOR.search(page.body))
    )


def split(url: str) -> tuple[str, str]:
    """The forum's own address, and the path of a category or tag if the page is one's."""
    parts = urlsplit(url)
    route = _ROUTE.search(parts.path)
    folder = parts.path[: route.start()] if route else parts.path
    section = route and _CATEGORY_OR_TAG.match(route[0])
    return f"{parts.scheme}://{parts.netloc}{folder.rstrip('/')}", section[0] if section else ""
