"""Text as the index spells it, and a person's words as a query that is always valid."""

import re
from collections.abc import Iterable, Iterator

from actors.taste.words import CJK, folded, normalise, spaced_words
from storage.records import clean_text

LONGEST_QUERY = 2000
MOST_TERMS = 32

_BY_CHARACTER = f"{CJK}\U00020000-\U0003ffff"
_RUN = re.compile(f"[{_BY_CHARACTER}]+")
# FTS5 takes this private character for a word, so no phrase runs from one field into the next.
_BETWEEN_FIELDS = " \ue000 "
_WORD = re.compile(r"[^\W_]+")
# FTS5 would drop the signs, and find C for C++ and C#.
_SIGNED = re.compile(r"(?<=[a-z])(\+\+|#)(?![a-z0-9])")

# How people ask, as opposed to what they ask about.
_ASKING_WORDS = """
again ago am anything ask asked been before could day d earlier find give hello hey hi know last like liked ll m
mention mentioned ok okay once please re recall recently remember remind said save saved saw say see seen should
show some something talk talked tell thank thanks thing things think time told ve videos want watch watched
would yes yesterday
"""
_ASKING = frozenset(_ASKING_WORDS.split())
_ASKING_PHRASES = """
还记得 记不记得 记得 上次 上回 之前 以前 最近 昨天 今天 曾经 刚才 说过 说的 提到 提过 聊过 看过 看的 收藏过 喜欢 觉得
知道 告诉 帮我 给我 请问 想看 想要 找找 推荐 关于 有关 有没有 是不是 为什么 什么 怎么样 怎么 如何 哪个 哪些 那个 那些
这个 这些 一个 一些 一下 一点 可以 视频 内容 东西 时候 你好 谢谢 来着
"""
_CUTS = re.compile(
    "|".join(sorted(_ASKING_PHRASES.split(), key=len, reverse=True))
    + "|[的了吗呢吧啊呀么我你您他她它们这那是]"
)
# These name nothing when they stand alone, though they do in 成都 or 小说.
_WEAK = frozenset("说看想要找讲聊问叫还有在和与跟或也都就很再又把被让给对不没个些过来去好能会请最到点嗯哦哈")


def spelled(fields: Iterable[str]) -> str:
    """Each Chinese character is a word, so a phrase of any length can be found without a dictionary."""
    text = folded(_BETWEEN_FIELDS.join(filter(None, fields)))
    if "+" in text or "#" in text:
        text = _SIGNED.sub(lambda sign: "sharp" if sign[0] == "#" else "plusplus", text)
    return text if text.isascii() else _RUN.sub(lambda run: f" {' '.join(run[0])} ", text)


def terms_of(text: str, *, any_word: bool) -> list[str]:
    text = clean_text(text, LONGEST_QUERY)
    terms = _telling(normalise(text)) if any_word else re.split(r"[\s,;!?。、]+", folded(text))
    return [term for term in dict.fromkeys(terms) if _WORD.search(term)][:MOST_TERMS]


def query_for(terms: Iterable[str], *, any_word: bool) -> str:
    """Each term is quoted, so nothing in it is read as FTS5's syntax."""
    phrases = (spelled([term]).replace('"', '""') for term in terms)
    return (" OR " if any_word else " AND ").join(f'"{phrase}"' for phrase in phrases)


def _telling(message: str) -> Iterator[str]:
    yield from (word for word in spaced_words(message) if len(word) > 1 and word not in _ASKING)
    for run in _RUN.findall(_CUTS.sub(" ", message)):
        pairs = [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        yield from (pair for pair in pairs if not _WEAK.issuperset(pair))
        # The 猫 of 我想看猫 is in no pair that a title would hold.
        if len(run) > 1 and len(strong := [one for one in run if one not in _WEAK]) == 1:
            yield strong[0]
