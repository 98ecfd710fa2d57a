"""What the user typed as web addresses, and how far each may be trusted."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlsplit

from attrs import frozen

from actors.contracts.platforms import split_web_url, web_url
from actors.contracts.source import Fetched
from actors.sources.fetching import origin, redacted
from actors.sources.polling.failures import NoAnswer
from storage.wording import Refusal, Text

T = TypeVar("T")

_NOT_AN_ADDRESS = Text(
    "这不是网址。请填写网站或订阅源的地址，例如 https://example.com/feed.xml。",
    "That is not a web address. Give a site's or a feed's, such as https://example.com/feed.xml.",
)


@frozen
class Address:
    url: str
    # True once a page or a redirect has led away from the origin that the user gave.
    public_only: bool = False

    def leading_to(self, url: str) -> "Address":
        return Address(url, self.public_only or origin(url) != origin(self.url))

    def after(self, answer: Fetched) -> "Address":
        """Where to ask next time."""
        return self.leading_to(answer.url) if answer.moved_for_good else self


async def first_reached(typed: str, read: Callable[[Address], Awaitable[T]]) -> T:
    """Reads the first spelling of the address whose server answers."""
    urls = spelled_out(typed)
    if not urls:
        raise Refusal(_NOT_AN_ADDRESS)
    try:
        return await read(Address(urls[0]))
    except NoAnswer:
        for url in urls[1:]:
            with suppress(NoAnswer):
                return await read(Address(url))
        raise


def spelled_out(typed: str) -> list[str]:
    """The web addresses that the user may have meant, likeliest first."""
    typed = re.sub(r"^feed:(//)?", "", typed.strip().strip("<>\"'"), flags=re.IGNORECASE).partition("#")[0]
    if re.match(r"[a-z][a-z0-9+.-]*://", typed, re.IGNORECASE):
        return list(filter(None, [web_url(typed)]))
    parts = split_web_url(f"https://{typed.removeprefix('//')}")
    if parts is None or " " in parts.netloc:
        return []
    secure, plain = parts.geturl(), parts._replace(scheme="http").geturl()
    if parts.port not in (None, 443):
        # A port of its own is most often a server at home.
        return [plain, secure] if redacted(secure) == secure else [secure, plain]
    return [secure, plain] if redacted(secure) == secure else [secure]


def without_secrets(url: str) -> str:
    """A relative link must not inherit its page's password or key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def without_password(url: str) -> str:
    """For a page, whose query is part of what it shows. No relative link with a path inherits that."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
