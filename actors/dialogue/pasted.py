"""The links in a message, with the titles that their share texts give and what the user wants done."""

import re
from functools import cache

from attrs import frozen

from actors.contracts.platforms import Platforms
from actors.dialogue.request_words import plain, without_courtesies
from actors.library.share_texts import REACH, links_in
from actors.sources.platforms import built_in_sources
from storage.turns import Action

MOST_LINKS = 5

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
_ARCHIVE = (
    rf"(?:archive|keep a copy of|save a copy of){_THIS}(?: (?:page|link|article|post)s?)?"
    rf"|{_ZH_THIS}(?:链接|网页|页面)?都?(?:帮我)?(?:存档|归档|存个档)(?:一下|起来)?{_ZH_THIS}(?:链接|网页|页面)?"
)
_SPEAKS_OF_ARCHIVING = r"\barchiv|\b(?:keep|save) a copy|存个?档|归档"


@frozen
class Pasted:
    url: str
    # Empty unless a share text gives one.
    title: str
    action: Action


def pasted_in(message: str) -> list[Pasted]:
    """None of them if the user speaks of archiving, which says nothing of what they want to be shown."""
    urls, titles, gaps = links_in(_platforms(), message)
    if any(re.search(_SPEAKS_OF_ARCHIVING, clause) for gap in gaps for clause in _clauses(gap)):
        return []
    found: dict[str, Pasted] = {}
    for url, title, action in zip(urls, titles, _actions(gaps), strict=True):
        found.setdefault(url, Pasted(url, title, action))
    return list(found.values())[:MOST_LINKS]


def without_shared_titles(message: str) -> str:
    """A stranger wrote those, so they ask for nothing."""
    urls, _, gaps = links_in(_platforms(), message)
    return " ".join(piece for pair in zip(gaps, [*urls, ""], strict=True) for piece in pair).strip()


def to_archive(message: str) -> list[str]:
    """The links, if archiving them is all that the message asks."""
    urls, _, gaps = links_in(_platforms(), message)
    clauses = [clause for gap in gaps for clause in _clauses(gap) if clause not in ("", "and", "和", "还有")]
    is_asked = clauses and all(re.fullmatch(_ARCHIVE, clause) for clause in clauses)
    return list(dict.fromkeys(urls))[:MOST_LINKS] if is_asked else []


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
    clauses = _clauses(own_words)
    wanted = {action for action, said in _WANTED.items() if any(re.fullmatch(said, one) for one in clauses)}
    if wanted != {Action.MORE_LIKE} and Action.LESS_LIKE not in wanted:
        wanted.discard(Action.MORE_LIKE)
    return wanted.pop() if len(wanted) == 1 else None


def _clauses(own_words: str) -> list[str]:
    unquoted = re.sub(r'【[^】]*】|"[^"]*"', " , ", plain(own_words[-REACH:]))
    return [
        without_courtesies(clause.strip(" -<>()/")).removeprefix("but ").removeprefix("但是")
        for clause in re.split(r"[,.;:!。\n]", unquoted)
        if not re.search("[?吗]", clause) or re.search("(?:can|could) you|帮我", clause)
    ]


@cache
def _platforms() -> Platforms:
    return Platforms(built_in_sources())
