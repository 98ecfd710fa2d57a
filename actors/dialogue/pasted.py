"""The links in a message, with the titles that their share texts give and what the user wants done."""

import re
from functools import cache
from itertools import pairwise

from attrs import frozen

from actors.contracts.platforms import WEB, Platforms
from actors.dialogue.request_words import plain, without_courtesies
from actors.sources.platforms import built_in_sources
from actors.taste.words import CJK
from storage.records import Identity
from storage.turns import Action

MOST_LINKS = 5
# How far a share text may reach on either side of its link.
REACH = 400

_HERE = "\0"
_URL_CHARACTER = r"[!#-;=?-Z\[\]_a-z~|]"
# An encyclopaedia's address may end in unescaped Chinese. Anywhere else, Chinese is the user's next word.
_UNESCAPED = rf"(?:(?:(?<=/wiki/)|(?<=/item/)|(?<==))[{CJK}]+{_URL_CHARACTER}*)?"
_BRACKETED = (
    r"\[(?P<title>[^\]\n]*)\]\(LINK\)",
    r"【(?P<title>(?:[^【】]|【[^【】]*】)*)】\s*LINK",
    r"【(?P<title>.*)】\s*LINK",
    r"[《「“\"](?P<title>.*)[》」”\"]\s*LINK",
)
_THIS = r"(?: (?:this|that|it|these|those|them|both)(?: (?:one|ones|kind|video|videos))?)?"
_ZH_THIS = r"(?:把?(?:这|那)(?:个|些|种|类|条|篇|样|两个|几个)?的?(?:视频|内容|文章)?)?"
_WANTED = {
    Action.WATCH_LATER: rf"(?:watch|read|save){_THIS}(?: for| to watch| to read)? later|add{_THIS} to watch later"
    rf"|{_ZH_THIS}都?(?:加入|加到|放到|放进)?(?:稍后|待会儿?|回头|晚点)再?看{_ZH_THIS}",
    Action.FAVORITE: rf"(?:save|favou?rite|bookmark){_THIS}|add{_THIS} to (?:my )?favou?rites"
    rf"|{_ZH_THIS}都?(?:帮我|加入|加到)?(?:收藏|保存)(?:一下|起来|夹)?{_ZH_THIS}",
    Action.LESS_LIKE: rf"(?:(?:show me )?(?:less|fewer|no more|nothing)(?: videos| stuff)?(?: like| of)?"
    rf"|(?:i )?(?:really )?(?:don'?t (?:like|want)|do not (?:like|want)|dislike|hate)(?: videos like| stuff like)?"
    rf"|(?:i'?m )?(?:not interested(?: in)?|tired of)|(?:don'?t|stop) (?:show|recommend)(?:ing)?(?: me)?"
    rf"(?: (?:videos|stuff|things|anything) like)?){_THIS}|not for me"
    rf"|我?对?{_ZH_THIS}我?都?(?:不太?(?:喜欢|想看|感兴趣)|没兴趣|很?讨厌|少来|(?:少|别再?|不要再?)(?:给我)?推荐?)"
    rf"一?[点些]?(?:类似的?)?{_ZH_THIS}|不要这[种类样]的?",
    Action.MORE_LIKE: rf"more(?: like| of)?{_THIS}|(?:i )?(?:like|love){_THIS}"
    rf"|我?{_ZH_THIS}我?都?(?:很?喜欢|不错|多[来推]一?[点些]?){_ZH_THIS}",
}


@frozen
class Pasted:
    url: str
    # Empty unless a share text gives one.
    title: str
    action: Action


def pasted_in(message: str) -> list[Pasted]:
    urls, gaps = _cut_at_links(message.replace(_HERE, " "))
    titles = []
    for number, url in enumerate(urls):
        title, gaps[number], gaps[number + 1] = _share_text(url, gaps[number], gaps[number + 1])
        titles.append(title)
    found: dict[str, Pasted] = {}
    for url, title, action in zip(urls, titles, _actions(gaps), strict=True):
        found.setdefault(url, Pasted(url, title, action))
    return list(found.values())[:MOST_LINKS]


def _cut_at_links(message: str) -> tuple[list[str], list[str]]:
    """The links, and the text before, between and after them."""
    urls, edges = [], [0]
    for found in _links().finditer(message):
        link = _trimmed(found[0])
        url = link if re.match("https?://", link, re.IGNORECASE) else f"https://{link}"
        if _platforms().identify(url):
            urls.append(url)
            edges += [found.start(), found.start() + len(link)]
    return urls, [message[start:end] for start, end in pairwise([*edges, len(message)])][::2]


def _trimmed(link: str) -> str:
    """Without the sentence's punctuation. A bracket stays if the address opened it."""
    while link[-1] in ".,;:!?'*|([" or any(
        link[-1] == closing and link.count(closing) > link.count(opening) for opening, closing in ("()", "[]")
    ):
        link = link[:-1]
    return link


def _share_text(url: str, before: str, after: str) -> tuple[str, str, str]:
    """The title, and what is left of the text on either side, which is the user's own."""
    identity = _platforms().identify(url) or Identity(WEB, "", url)
    source = _platforms().sources.get(identity.platform)
    near = before[-REACH:]
    for pattern in (*(source.share_texts if source else ()), *_BRACKETED):
        if found := re.search(pattern.replace("LINK", _HERE), f"{near}{_HERE}{after[:REACH]}"):
            title = _platforms().bare_title(identity, found.groupdict().get("title", ""))
            return title, near[: found.start()], after[found.end() - len(near) - 1 :]
    return "", before, after


def _actions(gaps: list[str]) -> list[Action]:
    """People put their words before each link, or after each. A link with none goes with its neighbour."""
    words_lead = _wanted(gaps[0]) is not None
    actions: list[Action] = []
    for gap in gaps[:-1] if words_lead else gaps[:0:-1]:
        has_words = re.search(r"[^\W\d]", re.sub(r"\band\b|和|还有", "", gap))
        actions.append(actions[-1] if actions and not has_words else _wanted(gap) or Action.MORE_LIKE)
    return actions if words_lead else actions[::-1]


def _wanted(own_words: str) -> Action | None:
    """Only a clause that says nothing else counts, and only if no other disagrees."""
    unquoted = re.sub(r'【[^】]*】|"[^"]*"', " , ", plain(own_words[-REACH:]))
    clauses = [
        without_courtesies(clause.strip(" -<>()/")).removeprefix("but ").removeprefix("但是")
        for clause in re.split(r"[,.;:!。\n]", unquoted)
        if not re.search("[?吗]", clause) or re.search("(?:can|could) you|帮我", clause)
    ]
    wanted = {action for action, said in _WANTED.items() if any(re.fullmatch(said, one) for one in clauses)}
    if wanted != {Action.MORE_LIKE} and Action.LESS_LIKE not in wanted:
        wanted.discard(Action.MORE_LIKE)
    return wanted.pop() if len(wanted) == 1 else None


@cache
def _platforms() -> Platforms:
    return Platforms(built_in_sources())


@cache
def _links() -> re.Pattern[str]:
    hosts = (
        host for source in _platforms().sources.values() for host in (*source.hosts, *source.short_hosts)
    )
    known = "|".join(map(re.escape, hosts))
    bare = rf"(?<![a-z0-9@./-])(?:[a-z0-9-]{{1,63}}\.){{0,4}}(?:{known}|(?<=\.)(?:com|cn|org|net))/"
    return re.compile(
        rf"(?:https?://|{bare})(?:(?![,;]https?://){_URL_CHARACTER})+{_UNESCAPED}", re.IGNORECASE | re.ASCII
    )
