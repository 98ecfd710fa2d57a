"""The links in what someone pasted, and the titles that share buttons write around them."""

import re
from itertools import pairwise

from actors.contracts.platforms import WEB, Platforms
from actors.taste.words import CJK
from storage.records import Identity

# How far a share text may reach on either side of its link.
REACH = 400

_HERE = "\0"
_OPENERS = {")": "(", "]": "["}
# Accented, Greek and Cyrillic letters too: those who write them put a space after an address.
_URL_CHARACTER = r"[!#-;=?-Z\[\]_a-z~|\u00c0-\u024f\u0370-\u052f\u1e00-\u1eff]"
# Unescaped Chinese belongs to an address if it names an encyclopaedia's entry, a value, a folder or a page's file.
# Anywhere else, it is the user's next word.
_NAME = rf"[{CJK}a-z0-9_-]{{1,80}}"
_UNESCAPED = (
    rf"(?:(?:(?<=/wiki/)|(?<=/item/)|(?<==))[{CJK}]+{_URL_CHARACTER}*"
    rf"|(?<=/){_NAME}(?:(?:/{_NAME})+|(?=/|\.s?html?)){_URL_CHARACTER}*)?"
)
_BRACKETED = (
    r"\[(?P<title>[^\]\n]*)\]\(LINK\)",
    r"【(?P<title>(?:[^【】]|【[^【】]*】)*)】\s*LINK",
    r"【(?P<title>.*)】\s*LINK",
    r"[《「“\"](?P<title>.*)[》」”\"]\s*LINK",
)


def links_in(platforms: Platforms, message: str) -> tuple[list[str], list[str], list[str]]:
    """The links, the title of each or nothing, and the user's own words before, between and after them."""
    urls, gaps = _cut_at_links(platforms, message.replace(_HERE, " "))
    titles = []
    for number, url in enumerate(urls):
        title, gaps[number], gaps[number + 1] = _share_text(platforms, url, gaps[number], gaps[number + 1])
        titles.append(title)
    return urls, titles, gaps


def _cut_at_links(platforms: Platforms, message: str) -> tuple[list[str], list[str]]:
    """The links, and the text before, between and after them."""
    urls, edges = [], [0]
    for found in _links(platforms).finditer(message):
        link = trimmed(found[0])
        url = link if re.match("https?://", link, re.IGNORECASE) else f"https://{link}"
        if platforms.identify(url):
            urls.append(url)
            edges += [found.start(), found.start() + len(link)]
    return urls, [message[start:end] for start, end in pairwise([*edges, len(message)])][::2]


def trimmed(link: str) -> str:
    """Without the sentence's punctuation. A bracket stays if the address opened it."""
    counts, end = {bracket: link.count(bracket) for bracket in "()[]"}, len(link)
    for last in reversed(link):
        if last not in ".,;:!?'*|([" and not (last in _OPENERS and counts[last] > counts[_OPENERS[last]]):
            break
        counts[last], end = counts.get(last, 0) - 1, end - 1
    return link[:end]


def _share_text(platforms: Platforms, url: str, before: str, after: str) -> tuple[str, str, str]:
    """The title, and what is left of the text on either side, which is the user's own."""
    identity = platforms.identify(url) or Identity(WEB, "", url)
    source = platforms.sources.get(identity.platform)
    near = before[-REACH:]
    for pattern in (*(source.share_texts if source else ()), *_BRACKETED):
        if found := re.search(pattern.replace("LINK", _HERE), f"{near}{_HERE}{after[:REACH]}"):
            title = platforms.bare_title(identity, found.groupdict().get("title", ""))
            return title, near[: found.start()], after[found.end() - len(near) - 1 :]
    return "", before, after


def _links(platforms: Platforms) -> re.Pattern[str]:
    hosts = (host for source in platforms.sources.values() for host in (*source.hosts, *source.short_hosts))
    known = "|".join(map(re.escape, hosts))
    bare = rf"(?<![a-z0-9@./-])(?:[a-z0-9-]{{1,63}}\.){{0,4}}(?:{known}|(?<=\.)(?:com|cn|org|net))/"
    return re.compile(
        rf"(?:https?://|{bare})(?:(?![,;]https?://){_URL_CHARACTER})+{_UNESCAPED}", re.IGNORECASE | re.ASCII
    )
