"""The commands that only a chat app has, in Chinese and English. The conversation reads all the others."""

import re
from collections.abc import Iterator
from enum import StrEnum

from attrs import frozen

from actors.dialogue.request_words import number_in, plain, without_afterwords

LONGEST_COMMAND = 60


class Name(StrEnum):
    HELP = "help"
    TODAY = "today"
    LIKE = "like"
    DISLIKE = "dislike"
    SKIP = "skip"
    SAVE = "save"
    LATER = "later"
    PROBES = "probes"
    CONFIRM = "confirm"
    REJECT = "reject"
    DEFER = "defer"
    STATUS = "status"
    RECENT = "recent"
    AWAITING = "awaiting"
    RETRY = "retry"
    SUPPLY = "supply"
    DAILY = "daily"
    WEEKLY = "weekly"


@frozen
class Command:
    name: Name
    numbers: tuple[int, ...] = ()
    text: str = ""


_ALONE = {
    Name.HELP: r"help|commands|(?:使用)?帮助|指令|菜单|怎么用",
    Name.TODAY: r"today|(?:today'?s|daily) picks|(?:今日|每日|今天的?)?精选",
    Name.PROBES: r"probes?|guess(?:es)?|猜猜|猜一猜|猜想|试探",
    Name.STATUS: r"status|状态",
    Name.RECENT: r"recent(?: tasks| links)?|最近(?:任务|存档|链接)",
    Name.AWAITING: r"awaiting|待补录(?:任务)?|待补正文",
}
_NUMBERED = {
    Name.LIKE: r"like|喜欢|赞",
    Name.DISLIKE: r"dislike|不喜欢|踩",
    Name.SKIP: r"skip|dismiss|跳过",
    Name.SAVE: r"save|favou?rite|收藏",
    Name.LATER: r"(?:watch )?later|稍后(?:再?看)?",
    Name.CONFIRM: r"yes|confirm|猜?对了?|是",
    Name.REJECT: r"no|reject|不对|不是|猜错了?",
    Name.DEFER: r"defer|not now|(?:以后)?再说",
    Name.STATUS: r"status|状态",
    Name.RETRY: r"retry|重试",
}
_REPORTS = {
    Name.DAILY: r"daily(?: report)?|日报|今日整理",
    Name.WEEKLY: r"weekly(?: report)?|周报",
}
_DIGITS = r"[0-9]{1,9}|[一二三四五六七八九十]"
# Without 第, "赞一个" would be a number.
_ONE = rf"(?:第(?:{_DIGITS})|#?[0-9]{{1,9}})[个条]?"
_NUMBERS = rf"{_ONE}(?:(?:[ ,、和~到-]| and )+{_ONE}){{0,9}}"
_RANGE = re.compile(r"(?<![0-9])([1-9]) ?[~到-] ?([1-9])(?![0-9])")
_PERIOD = r"[0-9][0-9w/.年月日号第周 -]*|today|yesterday|(?:this|last) week|[今昨前]天|[本这上]{1,2}周"
_SUPPLY = re.compile(
    r"/?(?:supply(?: text)? *#?(?=[0-9]+\s*(?::|$))|补正文 *#?)(?P<number>[0-9]{1,9})(?:\s*::?|\s|$)"
)


def commands_in(message: str) -> list[Command]:
    """None unless the whole message is commands, as "like 1, dislike 3" is."""
    spelled = plain(message).strip()
    if found := _SUPPLY.match(spelled):
        return [Command(Name.SUPPLY, (int(found["number"]),), message.strip()[found.end() :].strip())]
    if len(spelled) > LONGEST_COMMAND:
        return []
    words = " ".join(spelled.removeprefix("/").split())
    # "喜欢 1 吗" is a question.
    words = words if "吗" in words else without_afterwords(words)
    if whole := next(_read(words), None):
        return [whole]
    clauses = re.split(r"(?<=[0-9个条])[,;。 ]+(?!and )(?=[^\W\d第])", words)
    read = [next(_read(clause), None) for clause in clauses]
    return [one for one in read if one] if all(one and one.numbers for one in read) else []


def _read(words: str) -> Iterator[Command]:
    for name, said in _ALONE.items():
        if re.fullmatch(said, words):
            yield Command(name)
    for name, said in _NUMBERED.items():
        if re.fullmatch(rf"(?:{said}) ?{_NUMBERS}|{_NUMBERS} ?(?:{said})", words):
            yield Command(name, _numbers_in(words))
    for name, said in _REPORTS.items():
        if found := re.fullmatch(rf"(?:{said}) ?(?P<period>{_PERIOD})?", words):
            yield Command(name, text=found["period"] or "")


def _numbers_in(words: str) -> tuple[int, ...]:
    spelled_out = _RANGE.sub(
        lambda ends: " ".join(map(str, range(int(ends[1]), int(ends[2]) + 1))) or ends[0], words
    )
    return tuple(dict.fromkeys(map(number_in, re.findall(_DIGITS, spelled_out))))
