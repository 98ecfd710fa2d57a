"""One identity per item, from whatever the sources declare."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import SplitResult, quote, unquote, urlsplit

from actors.contracts.source import Source
from storage.records import Identity, clean_text
from storage.wording import Text

WEB = "web"
MAX_URL_LENGTH = 2048
HOSTS_REMEMBERED = 256
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|spm|spm_id_from|vd_source)(=|$)", re.IGNORECASE)
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Platforms:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.register(sources)

    def register(self, sources: Iterable[Source]) -> None:
        """In place of those that it had, as when a skill is switched."""
        self.sources = {source.name: source for source in sources}
        self._names = {alias: s.name for s in self.sources.values() for alias in (s.name, *s.aliases)}
        self._names[WEB] = WEB
        self._title_suffixes = {
            s.name: re.compile(f"(?:{s.title_suffix})$") for s in self.sources.values() if s.title_suffix
        }
        self._source_at = lru_cache(HOSTS_REMEMBERED)(self._find_source)

    def canonical_name(self, name: str) -> str | None:
        return self._names.get(name.strip().lower())

    def labelled(self, label: str) -> str | None:
        """The name of the source that people know by this label, in either language."""
        wanted = label.strip().casefold()
        named = (
            s.name for s in self.sources.values() if wanted in (s.label.zh.casefold(), s.label.en.casefold())
        )
        return next(named, None)

    def label(self, name: str) -> Text:
        if name in self.sources:
            return self.sources[name].label
        return Text("网页", "Web") if name == WEB else Text.verbatim(name)

    def identify(self, url: str) -> Identity | None:
        """None for anything but a web address."""
        parts = split_web_url(url)
        if parts is None:
            return None
        source = self._source_at(parts.netloc)
        if source and (identity := source.identify(parts)):
            return identity
        return _by_address(source.name if source else WEB, parts)

    def from_id(self, content_id: str, platform: str = "") -> Identity | None:
        """Read an item key or a bare id. With no platform, only a distinctive id is recognised."""
        content_id = clean_text(content_id, 200)
        prefix, _, rest = content_id.partition(":")
        if rest and (named := self.canonical_name(prefix)):
            content_id, platform = rest, named
        if not platform:
            guesses = (s.from_id(content_id) for s in self.sources.values() if s.distinctive_ids)
            return next(filter(None, guesses), None)
        name = self.canonical_name(platform) or clean_text(platform, 40).lower()
        known = self.sources[name].from_id(content_id) if name in self.sources else None
        return known or (Identity(name, content_id, "") if content_id else None)

    def bare_title(self, identity: Identity, page_title: str) -> str:
        """A page's title without the site's name, which would make all its pages look alike."""
        suffix = self._title_suffixes.get(identity.platform)
        title = clean_text(page_title, 400)
        if title.startswith(("http://", "https://")):
            return ""
        return suffix.sub("", title) if suffix else title

    def hosts_covers(self, host: str | None) -> bool:
        return any(under(host, source.cover_hosts) for source in self.sources.values())

    def cover_headers(self, host: str | None) -> dict[str, str]:
        asking = (s for s in self.sources.values() if s.cover_referer and under(host, s.cover_hosts))
        return next(({"Referer": source.cover_referer} for source in asking), {})

    def _find_source(self, netloc: str) -> Source | None:
        host = urlsplit(f"//{netloc}").hostname
        return next((source for source in self.sources.values() if under(host, source.hosts)), None)


def under(host: str | None, domains: Iterable[str]) -> bool:
    return any(f".{host}".endswith(f".{domain}") for domain in domains)


def split_web_url(url: str) -> SplitResult | None:
    if len(url) > MAX_URL_LENGTH:
        return None
    try:
        parts = urlsplit(clean_text(url, MAX_URL_LENGTH))
        return parts if parts.scheme in _DEFAULT_PORTS and _names_a_server(parts.netloc) else None
    except ValueError:
        return None


@lru_cache(HOSTS_REMEMBERED)
def _names_a_server(netloc: str) -> bool:
    """Raises ValueError for a port that is no port."""
    parts = urlsplit(f"//{netloc}")
    return bool(parts.hostname) and parts.port != 0


def web_url(url: str) -> str:
    """The address if it is one that a page may link to or load, else nothing."""
    parts = split_web_url(f"https:{url}" if url.startswith("//") else url)
    return parts.geturl() if parts else ""


def _by_address(platform: str, parts: SplitResult) -> Identity:
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
    query = [pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)]
    # A fragment that is a route names a page; any other only scrolls it.
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    link = SplitResult(parts.scheme, host, parts.path, "&".join(query), route)
    path = quote(unquote(parts.path, errors="backslashreplace")).rstrip("/")
    canonical = SplitResult("https", host.removeprefix("www."), path, "&".join(sorted(query)), route)
    digest = hashlib.sha256(canonical.geturl().encode()).hexdigest()[:24]
    return Identity(platform, f"url:{digest}", link.geturl(), "article")
