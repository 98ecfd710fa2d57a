"""Wishes, clause by clause. They are applied unasked, so a doubtful clause is left for the model."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from actors.dialogue.request_words import (
    CONTENT,
    LENGTH,
    LONGEST_NAME,
    NUMBER,
    as_typed,
    could_be_topic,
    is_quoted,
    minutes_in,
    number_in,
    plain,
    topic_named,
    unquoted,
    unwrapped,
    without_courtesies,
)
from actors.taste.fields import OTHER, field_called, field_of_term
from storage.turns import Action, Wish

MOST_WISHES = 8
LONGEST_LIMIT_MINUTES = 24 * 60


class _Needs(Enum):
    # The verb is about the feed, so whatever follows it is a topic.
    ANY_TOPIC = auto()
    # It might be about life: "I'm tired of waiting". The topic must be one that we know, or be called content.
    PLAIN_TOPIC = auto()


# One can be tired of these without a word about videos.
_LIVED_FIELDS = ("learning", "life", "money", "home")
_X = r" ?(?P<x>.+)"
_I_AM = (
    r"(?:(?:i'?m|i am|i'?ve been|i'?ve (?:got|gotten|grown)) )?"
    r"(?:(?:so|really|a bit|a little|kinda|kind of|getting|pretty) )*"
)
_I_WANT = r"(?:i (?:want|need|wanna)|i(?:'?d| would) (?:like|love|prefer))"
_SHOW = r"(?:show|give|recommend|send|suggest)(?: me)?"
_RATHER = r"(?:(?:a bit|a little|a lot|much|way|some) )?"
_ASKING = rf"(?:(?:{_SHOW}|{_I_WANT}(?: to)? (?:see|watch)|(?:can|could) i (?:have|get|see)) )?{_RATHER}"
_TOO_MUCH = r"(?:(?:so|too) (?:much|many) |any ?more |any |all (?:the|these|this) |seeing |watching )*+"
_ZH_I = r"(?:我|最近|现在|已经|真的|实在|有点儿?|其实|都|也|再也|希望你?|想让你)*+"
_ZH_SOME = r"(?:一?点儿?|一?些|几个|一下)?+"
_ZH_SHOW = r"(?:给我)?(?:推荐|推送|推)(?:给我)?"
_ZH_SO_MUCH = r"(?:[这那]么多|太多|任何)?+"
_TOPIC_RULES = [
    (action, needs, re.compile(pattern))
    for action, needs, patterns in (
        (
            Action.LESS,
            _Needs.ANY_TOPIC,
            (
                rf"{_ASKING}(?:less|fewer) {_X}",
                rf"(?:stop|quit) (?:showing|recommending|suggesting|sending|pushing)(?: me)?+ {_TOO_MUCH}{_X}",
                rf"(?:don'?t|do not|never) (?:show|recommend|suggest)(?: me)?+ {_TOO_MUCH}{_X}",
                rf"i (?:don'?t|do not|no longer) (?:want to|wanna) (?:see|watch) {_TOO_MUCH}{_X}",
                rf"{_ZH_I}(?:少|减少|别再?|不要再?|不用再?|停止)(?>{_ZH_SHOW}){_ZH_SOME}{_ZH_SO_MUCH}{_X}",
                rf"{_ZH_I}(?:少(?:给我)?来|想少看){_ZH_SOME}{_X}",
                rf"{_ZH_I}(?:不太?想|不要)再?(?>看到|看见|看|刷到){_ZH_SO_MUCH}{_X}",
            ),
        ),
        (
            Action.MORE,
            _Needs.ANY_TOPIC,
            (
                rf"{_ASKING}more {_X}",
                rf"{_ZH_I}再?多(?>{_ZH_SHOW}|(?:给我)?来){_ZH_SOME}{_X}",
                rf"{_ZH_I}(?:想多看看?+{_ZH_SOME}|(?:想看|想要|{_ZH_SHOW})更多的?+){_X}",
            ),
        ),
        (
            Action.LESS,
            _Needs.PLAIN_TOPIC,
            (
                rf"{_I_AM}(?:(?:sick and )?tired of|sick of|bored (?:of|with|by)) {_TOO_MUCH}{_X}",
                rf"{_I_AM}(?:fed up|done) with {_TOO_MUCH}{_X}",
                rf"{_I_AM}(?:not|no longer) (?:really |that |very )?(?:interested in|into) {_X}",
                rf"i (?:really )?(?:don'?t|do not|no longer) (?:really )?(?:like|want|enjoy) {_TOO_MUCH}{_X}",
                rf"{_I_WANT} {_RATHER}(?:less|fewer) {_X}",
                rf"i (?:really )?(?:hate|dislike) {_TOO_MUCH}{_X}",
                rf"(?:no more|(?:i'?ve had )?enough(?: of| with)?+(?: the)?+|too (?:much|many)) {_X}",
                rf"{_ZH_I}对{_X}?(?:已经|真的|实在)*(?:不(?:太|怎么|再|是很)?感|没有?(?:什么|啥)?|失去了?)兴趣",
                rf"{_ZH_I}(?:不(?:太|怎么|再)?(?:喜欢|爱)看?+|讨厌|(?:看腻|看够|看烦|受够|厌倦)了){_X}",
                rf"{_ZH_I}(?:少看?一?[点些]儿?|减少|不要){_X}",
                rf"(?P<x>.+?){_ZH_I}(?:看腻|看够|看烦|看吐|不想再?看|太多|少(?:{_ZH_SHOW}|来)?一?[点些]|别再?{_ZH_SHOW})",
            ),
        ),
        (
            Action.MORE,
            _Needs.PLAIN_TOPIC,
            (
                rf"{_I_WANT} {_RATHER}more {_X}",
                rf"{_ZH_I}(?:多一?[点些]儿?|更多的?+|增加){_X}",
                rf"(?P<x>.+?)(?:可以)?再?多(?:{_ZH_SHOW}|来)一?[点些]",
            ),
        ),
    )
    for pattern in patterns
]

_CREATOR = r"(?:the )?(?:creator|channel|uploader|author|user)[: ]|up主|up |作者|博主|频道|用户"
_WORD = r"(?:the )?(?:key)?word[: ]|关键词|关键字|词[: ]"
_BLOCK = r"(?:block |mute |屏蔽掉?+)"
_CREATOR_RULES = [
    (Action.BLOCK_CREATOR, re.compile(rf"(?:{_BLOCK}|拉黑) ?(?:{_CREATOR})[: ]*(?P<x>.+)")),
    (
        Action.UNBLOCK,
        re.compile(rf"(?:unblock |unmute |(?:取消|解除)(?:屏蔽|拉黑)) ?(?:{_CREATOR})[: ]*(?P<x>.+)"),
    ),
]
_WORD_RULES = [
    (Action.BLOCK_WORD, re.compile(rf"{_BLOCK} ?(?:{_WORD})?+[: ]*(?P<x>.+)")),
    (Action.BLOCK_WORD, re.compile(r"把(?P<x>.+?)都?屏蔽掉?")),
    (
        Action.UNBLOCK,
        re.compile(rf"(?:unblock |unmute |(?:取消|解除|不再)屏蔽) ?(?:{_WORD})?+[: ]*(?P<x>.+)"),
    ),
]
_NO_NAME = re.compile(
    r"(?:this|that|him|her|them|it|who|is|does|of|[他她它的]们?|[这那][个位]?)(?: .*)?|.*(?:怎么|什么|会不会).*"
)

_LIMITS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:nothing|no {CONTENT}|(?:(?:don'?t|do not) {_SHOW}|i don'?t want|block|hide) (?:anything|{CONTENT}))"
        rf" (?:longer than|over|more than|above) {LENGTH}",
        rf"only (?:{_SHOW} )?{CONTENT} (?:under|shorter than|up to) {LENGTH}",
        rf"{_ZH_I}(?:不要|别|不想|不看|屏蔽)再?(?:{_ZH_SHOW}|看)?(?:超过|长于|大于) ?{LENGTH}的?{CONTENT}?",
        rf"{_ZH_I}(?:不要|别|不想|不看|屏蔽)再?(?:{_ZH_SHOW}|看)? ?{LENGTH}以上的{CONTENT}?",
        rf"{_ZH_I}只(?:要|想?看|{_ZH_SHOW}) ?{LENGTH}(?:以内|以下|之内|内)的{CONTENT}?",
        rf"(?:{CONTENT}|时长)(?:不要|别|不)超过 ?{LENGTH}",
    )
]
_ONE = rf"(?:the |number |no\. ?|card |#|第)? ?{NUMBER}(?:st|nd|rd|th)? ?(?:one|[个条张号])?"
_NUMBERS = rf" ?(?P<x>{_ONE}(?:(?:、| and |和| ){_ONE}){{0,4}}) ?"
_NUMBERED = [
    (action, re.compile(pattern))
    for action, pattern in (
        (Action.USEFUL, rf"(?:(?:mark )?useful|(?:标记为?)?有用)(?: memory)?:?{_NUMBERS}"),
        (Action.USEFUL, rf"mark (?:memory )?{_NUMBERS}(?:as )?useful"),
        (
            Action.FORGET,
            rf"(?:forget(?: memory)?|delete memory|(?:忘记|忘掉)(?:记忆)?|(?:屏蔽|删除)记忆):?{_NUMBERS}",
        ),
        (Action.WATCH_LATER, rf"(?:watch later|稍后再?看):?{_NUMBERS}"),
        (Action.WATCH_LATER, rf"(?:watch|save|add){_NUMBERS}(?:for |to watch )?later"),
        (Action.WATCH_LATER, rf"把?{_NUMBERS}(?:加入|加到|放到|放进)?稍后再?看"),
        (Action.FAVORITE, rf"(?:save|favou?rite|bookmark|收藏(?:一下)?):?{_NUMBERS}"),
        (Action.FAVORITE, rf"add{_NUMBERS}to (?:my )?favou?rites"),
        (Action.FAVORITE, rf"把?{_NUMBERS}(?:加入|加到)?收藏(?:一下|起来)?"),
    )
]

_CLAUSE = re.compile(r'(?:"[^"\n]*"|\.(?=\w)|[^,;.!?。\n])+[,;.!?。\n]*')
_NEXT_WISH = re.compile(
    r" (?:and|but|&) (?=(?:show me |give me )?(?:more|less|fewer|no more|block|unblock|nothing|stop) )"
    r"|(?:但是?|并且|、| )(?=[多少][推来点]|屏蔽)|(?<=[^再])(?=[多少](?:推|来[点些一]))(?!..[点些]$)"
)
_POLITE_QUESTION = re.compile(
    r"\b(?:can|could|would|will) (?:you|u|i)\b|^ *(?:能|可以|可不可以)|[好行]不[好行]|(?:好|行|可以)[吗么]"
)
# Beside a wish, these may take it back, narrow it, or put it in someone else's mouth.
_DOUBT = re.compile(
    r"\b(?:kidding|joking|jk|never ?mind|not really|actually no|wait|if|unless|except|but|only|keep"
    r"|said|says?|told|he|she|they|asked|wants|likes|typed?|suppose|imagine|example|means?|used to)\b"
    r"|^\W*(?:no|not|nope)\W*$"
    r"|玩笑|才怪|骗你|算了|不对|如果|要是|假如|比如|除了|除非|但|不过|只是|保留|说|以前|意思"
    r"|[他她]|不要$|^不[是要]?\W*$"
)


def wishes_in(message: str) -> tuple[list[Wish], bool]:
    """The wishes, and whether they are all that it says."""
    wishes: list[Wish] = []
    is_whole, goes_on = True, False
    for words, spelled in _clauses(message):
        if not words:
            continue
        is_question = re.search("[?吗呢]", spelled) and not _POLITE_QUESTION.search(spelled)
        found = [] if is_question else _wishes_of(words)
        if not found and goes_on and not is_question:
            found = _about_topics(wishes[-1].action, words, _Needs.PLAIN_TOPIC)
        if not found and _DOUBT.search(spelled):
            return [], False
        wishes += found
        is_whole = is_whole and bool(found)
        # "less food, games and anime"
        goes_on = bool(found) and found[-1].action in (Action.MORE, Action.LESS) and spelled.endswith(",")
    more, less = (
        {w.subject.casefold() for w in wishes if w.action is way} for way in (Action.MORE, Action.LESS)
    )
    if more & less or len(wishes) > MOST_WISHES:
        return [], False
    return list(dict.fromkeys(wishes)), is_whole


def _clauses(message: str) -> Iterator[tuple[str, str]]:
    """The words of each, and the plain spelling of all that stands between the same punctuation."""
    for found in _CLAUSE.finditer(plain(message)):
        end = found.start() + len(found[0].rstrip(",;.!?。\n"))
        clause = " ".join(message[found.start() : end].split())
        parts = [without_courtesies(part).removeprefix("/") for part in _split(_NEXT_WISH, clause)]
        # What comes first governs the rest: "she likes less food and more games", 不要少推美食.
        for part in parts if not parts[0] or _wishes_of(parts[0]) else [without_courtesies(clause)]:
            yield part, found[0]


def _split(separator: re.Pattern[str], words: str) -> list[str]:
    spelled = plain(words)
    cuts = [cut for cut in separator.finditer(spelled) if spelled.count('"', 0, cut.start()) % 2 == 0]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(words)]
    return [words[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _wishes_of(clause: str) -> list[Wish]:
    spelled = plain(clause)
    for action, pattern in _NUMBERED:
        if found := pattern.fullmatch(spelled):
            numbers = re.findall(NUMBER, re.sub(r"(?<=[a-z]) one\b", "", found["x"]))
            return [Wish(action, str(number_in(number))) for number in numbers]
    for pattern in _LIMITS:
        if found := pattern.fullmatch(spelled):
            minutes = minutes_in(found)
            return [Wish(Action.MAX_MINUTES, str(minutes))] if 0 < minutes <= LONGEST_LIMIT_MINUTES else []
    for action, pattern in _CREATOR_RULES:
        if found := pattern.fullmatch(spelled):
            name = unquoted(as_typed(clause, found, "x").removeprefix("@"))
            is_name = 0 < len(name) <= LONGEST_NAME and not _NO_NAME.fullmatch(found["x"])
            return [Wish(action, name)] if is_name else []
    for action, pattern in _WORD_RULES:
        if found := pattern.fullmatch(spelled):
            words = [unwrapped(one) for one in _listed(as_typed(clause, found, "x"))]
            return [Wish(action, unquoted(one)) for one in words] if all(map(could_be_topic, words)) else []
    for action, needs, pattern in _TOPIC_RULES:
        if (found := pattern.fullmatch(spelled)) and (
            wishes := _about_topics(action, as_typed(clause, found, "x"), needs)
        ):
            return wishes
    return []


def _about_topics(action: Action, words: str, needs: _Needs) -> list[Wish]:
    bare = unwrapped(words)
    topics = [unwrapped(one) for one in _listed(bare)]
    if not all(map(could_be_topic, topics)):
        return []
    if needs is _Needs.PLAIN_TOPIC and not all(map(_is_plainly_topic, topics)):
        is_called_content = re.search(rf"(?<![a-z])(?!stuff|东西){CONTENT}(?![a-z])", plain(words))
        if not is_called_content or re.match("[多少]|.*(?:觉得|认为|说)|.*[^相有]关?对", plain(bare)):
            return []
    return [Wish(action, topic_named(topic)) for topic in topics]


def _is_plainly_topic(words: str) -> bool:
    return is_quoted(words) or field_of_term(plain(words)) not in (OTHER, *_LIVED_FIELDS)


def _listed(words: str) -> list[str]:
    """Two topics in "food and games", but "Tom and Jerry" and 和平精英 are one each."""
    listed = []
    for part in _split(re.compile("、"), words):
        joined = _split(re.compile(r" (?:and|or|&) |(?<=.)(?:以及|还有|或者|[和与跟或])(?=.)"), part)
        bare = [plain(unwrapped(one)) for one in joined]
        are_several = any(map(field_called, bare)) or all(
            is_quoted(one) or field_of_term(one) != OTHER for one in bare
        )
        spaced = part.split()
        if len(spaced) > 1 and all(
            not one.isascii() and field_of_term(plain(one)) != OTHER for one in spaced
        ):
            listed += spaced
        else:
            listed += joined if are_several and not field_called(plain(part)) else [part]
    return listed
