"""Exa, You.com and SearXNG, for the titles of what a search of the web finds."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeAlias
from urllib.parse import urlencode

from actors.contracts.source import Changed, Trouble
from actors.contracts.world import World
from actors.sources.fetching import fetch, origin
from actors.sources.json_fields import Fields, leniently
from storage.settings import DiscoverySettings
from storage.wording import Text

# Takes the words, and gives the titles. Raises `Refusal`.
Search: TypeAlias = Callable[[str], Awaitable[list[str]]]

LABELS = {"exa": "Exa", "you": "You.com", "searxng": "SearXNG"}
RESULTS = 8

_BAD_KEY = Text(
    "{service} 不接受这个密钥，请在“发现”页重新填写。",
    "{service} refused the key. Enter it again on the Discovery page.",
)
_NO_JSON = Text(
    "SearXNG 拒绝了请求。请在它的 settings.yml 里把 json 加进 search.formats。",
    "SearXNG refused the request. Add json to search.formats in its settings.yml.",
)
_NO_ENGINES = Text("SearXNG 背后的搜索引擎都没有响应。", "None of SearXNG's engines answered.")
_LIMITED = Text("{service} 的额度用完了，或请求太频繁。", "{service} is out of credit, or limits requests.")
_FAILED = Text("{service} 返回了 HTTP {status}。", "{service} answered with HTTP {status}.")


def configured(world: World, settings: DiscoverySettings) -> dict[str, Search]:
    """In the order to try them."""
    services = {
        "exa": (_exa, settings.exa.api_key),
        "you": (_you, settings.you.api_key),
        "searxng": (_searxng, settings.searxng.base_url),
    }
    return {name: partial(search, world, given) for name, (search, given) in services.items() if given}


async def _exa(world: World, key: str, text: str) -> list[str]:
    body = {"query": text, "type": "auto", "numResults": RESULTS}
    found = await _ask(world, "exa", "https://api.exa.ai/search", {"x-api-key": key}, body)
    return [one.text("title") for one in found.parts("results")]


async def _you(world: World, key: str, text: str) -> list[str]:
    url = f"https://ydc-index.io/v1/search?{urlencode({'query': text, 'count': RESULTS})}"
    results = (await _ask(world, "you", url, {"X-API-Key": key})).part("results")
    return [one.text("title") for one in (*results.parts("web"), *results.parts("news"))]


async def _searxng(world: World, address: str, text: str) -> list[str]:
    # People paste the address of a page of results.
    base = address.partition("?")[0].rstrip("/").removesuffix("/search")
    found = await _ask(world, "searxng", f"{base}/search?{urlencode({'q': text, 'format': 'json'})}", {})
    if not found.parts("results") and found.raw("unresponsive_engines"):
        raise Trouble(_NO_ENGINES)
    return [one.text("title") for one in found.parts("results")]


async def _ask(world: World, name: str, url: str, key: Mapping[str, str], body: object = None) -> Fields:
    # A key follows no redirect.
    fetched = await fetch(world, url, key, trusted=[origin(url)].__contains__, redirects=not key, body=body)
    if fetched.status != 200:
        whys = {402: _LIMITED, 429: _LIMITED} | ({401: _BAD_KEY, 403: _BAD_KEY} if key else {403: _NO_JSON})
        raise Trouble(whys.get(fetched.status, _FAILED).fill(service=LABELS[name], status=fetched.status))
    if "results" in (found := leniently(fetched.body)):
        return found
    raise Changed(Text.verbatim(LABELS[name]))
