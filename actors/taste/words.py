"""Words and phrases in mixed Chinese and Western text, without a dictionary."""

import re
import unicodedata
from functools import lru_cache

# Kana, Chinese characters and Hangul: scripts that are matched by character, not by word.
CJK_RANGES = ((0x3041, 0x30FA), (0x30FC, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7A3))
CJK = "".join(f"{chr(low)}-{chr(high)}" for low, high in CJK_RANGES)
_WORD = re.compile(rf"[^\W_{CJK}]+[+#]*")
_LETTER = rf"[^\W\d_{CJK}]"
_LINK = re.compile(r"https?://[!-~]+|\bbv1\w{9}\b")
# Characters that mostly join or point. A phrase is cut at them.
_JOINING = "最的了是这那我你他她它们吗么呢吧啊呀个一不在有就都也很还把被让给和与及或又才却但而之着什怎如何到"
_PHRASE_RUN = re.compile(rf"(?:(?![{_JOINING}])[{CJK}])+")
_FILLER_WORDS = """
a about after all an and any are as at be best but by can com did do does ep first for from full get got had has
have hd he her his how i if in into is it its just me more most my new no not of official on one or our out
part s she so t than that the their them then there these they this to up us video vs was we were what when
where which who why will with www you your
视频 今天 可以 自己 真正 竟然 居然 终于 原来 知道 大家 现在 喜欢 最后 第二 第三 系列 合集 完整
官方 时候 起来 出来 同时 必须 究竟 看看 令人 分享 世界 世界上 真的 已经 没有 所有 因为 所以 如果
虽然 其实 只是 只要 可能 应该 需要 觉得 以为 开始 结果 结束 突然 直接 简直 到底 非常 特别 超级
史上 全网 全部 全程 这么 这样 那些 多少 多大 一样 别人 东西 事情 问题 感觉 发现 变成 成为 看完
看过 不会 不能 学会 挑战 记录 体验 推荐 盘点 分钟 小时 今年 昨天 每天 当年 第一 朋友 兄弟 网友
"""
_FILLER = frozenset(_FILLER_WORDS.split())
LONGEST_PHRASE = 6


def normalise(text: str) -> str:
    return _LINK.sub(" ", unicodedata.normalize("NFKC", text).casefold())


def spaced_words(normalised: str) -> list[str]:
    """The words of scripts that are written with spaces, less fillers and bare numbers."""
    return [word for word in _WORD.findall(normalised) if word not in _FILLER and not word.isdigit()]


def stem(word: str) -> str:
    """Just enough that "cooking", "cooks" and "cook" meet."""
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word[: -len(ending)]
    return word


def keywords(text: str) -> set[str]:
    """Every stretch of the text that could name a subject."""
    normalised = normalise(text)
    found = {word for word in spaced_words(normalised) if len(word) > 1}
    for run in _PHRASE_RUN.findall(normalised):
        sizes = range(2, min(len(run), LONGEST_PHRASE) + 1)
        found.update(run[start : start + size] for size in sizes for start in range(len(run) - size + 1))
    return found - _FILLER


def mentions(text: str, phrase: str) -> bool:
    """Whether the text holds all of the phrase: by word where there are spaces, else by character."""
    text, phrase = normalise(text), normalise(phrase)
    stems = {stem(word) for word in _WORD.findall(phrase)}
    runs = re.findall(f"[{CJK}]+", phrase)
    return (
        bool(stems or runs)
        and all(run in text for run in runs)
        and (not stems or stems <= {stem(word) for word in _WORD.findall(text)})
    )


def shortened(text: str, columns: int) -> str:
    """Cut to a width in which a Chinese character counts double, as it roughly does in tokens too."""
    width = 0
    for length, character in enumerate(text):
        width += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width > columns:
            return text[:length].rstrip() + "…"
    return text


def has_word(text: str, word: str) -> bool:
    """So "cat" is in "Cats" and "养cat" but not "category". 原神 is in "玩原神吗" and even in 原 神 with a space."""
    text = folded(text)
    # A pattern takes milliseconds to compile, and most words are never close to a match.
    return all(piece in text for piece in _pieces(word)) and _pattern(word).search(text) is not None


@lru_cache(maxsize=1000)
def _pieces(word: str) -> tuple[str, ...]:
    return tuple(re.findall(rf"[{CJK}]|[^\s{CJK}]+", folded(word)))


@lru_cache(maxsize=1000)
def _pattern(word: str) -> re.Pattern[str]:
    plain = folded(word)
    pattern = r"[\s-]*".join(map(re.escape, _pieces(word)))
    if re.match(_LETTER, plain):
        pattern = f"(?<!{_LETTER}){pattern}"
    elif plain[:1].isdigit():
        pattern = rf"(?<!\d){pattern}"
    if re.match(_LETTER, plain[-1:]):
        plural = "es" if plain.endswith(("s", "x", "z", "ch", "sh", "o")) else "s"
        pattern += f"(?:s|{plural})?(?!{_LETTER})"
    elif plain[-1:].isdigit():
        pattern += r"(?!\d)"
    return re.compile(pattern)


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
