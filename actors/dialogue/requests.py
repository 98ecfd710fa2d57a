"""What a message asks for, read by rule in Chinese and English. Whatever is in doubt is not a request."""

import re
from functools import cache
from typing import Literal, TypeAlias

from attrs import frozen

from actors.dialogue.request_wishes import wishes_in
from actors.dialogue.request_words import (
    CONTENT,
    LENGTH,
    NUMBER,
    POLITELY,
    as_typed,
    could_be_topic,
    minutes_in,
    number_in,
    plain,
    unquoted,
    unwrapped,
    without_afterwords,
    without_courtesies,
)
from actors.sources.platforms import built_in_sources
from actors.taste.fields import OTHER, field_of_term
from storage.turns import Action, Wish

A_FEW = 3
MOST_SHOWN = 10
SHORT_MINUTES = 10
# Only a memory, a file's content or a text to preview may make a request longer.
LONGEST_REQUEST = 240
LONGEST_QUERY = 60

CommandName: TypeAlias = Literal["memories", "context", "context_verbose", "undo", "help", "read_file"]
Stance: TypeAlias = Literal["yes", "no", "later"]


@frozen
class Wishes:
    wishes: tuple[Wish, ...]
    # False if the message has other clauses, which were not understood.
    whole: bool


@frozen
class Show:
    count: int


@frozen
class Find:
    query: str
    # As typed, or empty.
    platform: str
    # 0 for no limit.
    max_minutes: int


@frozen
class Command:
    name: CommandName
    argument: str = ""


Request: TypeAlias = Wishes | Show | Find | Command

_START = rf"(?s)(?>{POLITELY})/?"
_REST = r"(?:[:\s]+(?P<rest>.*))?"
_FILE_NAME = r'(?:"[^"\n]+"|[^\s:]+\.[a-z0-9]{1,5})'
_WITH_TEXT: dict[CommandName, re.Pattern[str]] = {
    "context_verbose": re.compile(rf"(?s)/?(?:context|上下文) *(?:verbose|详细){_REST}"),
    "context": re.compile(rf"(?s)(?:/context|context$|/?上下文){_REST}"),
    "read_file": re.compile(
        rf"{_START}(?:(?:read (?:the )?file |(?:读|读取|打开)(?:文件|档案))[: ]{{0,8}}"
        r"(?=\S+$|.*\.\w{1,5}\"?$)(?!.*[吗呢?]|.*[怎什]么)"
        r"|(?:read |读取? ?)(?!\S*://)(?=(?:\S+|\"[^\"]+)\.(?:md|txt|csv|json|log|toml|ya?ml)\"?$))(?P<rest>[^\n]{1,200})"
    ),
}
_ALONE: dict[CommandName, str] = {
    "memories": r"(?:(?:list|show)(?: me)? )?(?:all )?(?:my )?memories|what do you remember(?: about me)?"
    r"|(?:查看|看看|列出|显示)?我的记忆|(?:查看|列出)记忆|记忆列表|你都?记[住得]了?些?什么",
    "undo": r"undo(?: that| it| the last change)?|take that back|撤[销消回](?:一下|刚才的?(?:操作|修改)?|上一步)?",
    "help": r"help|commands|what can you do|(?:使用)?帮助|你[能会]做些?什么|怎么用",
}
_WRITE = re.compile(
    rf"{_START}(?:(?P<create>create|创建|新建)|write|写入?)"
    rf"(?:(?: file |文件|档案)[: ]{{0,8}}(?P<named>[^\n]{{1,200}}?)"
    rf"| (?P<path>{_FILE_NAME}|\S+(?= ))) *+:: ?\n?(?P<content>.*)"
)
_REMEMBER = re.compile(
    rf"{_START}(?:remember(?: that| this(?=:))?+[:,\s]+|记住[:,!\s]*|记一下[:,\s]+)(?P<rest>.+)"
)
_REMINISCING = re.compile(
    r"(?s)remember,? (?:when|how|what|who|where|why|me|us|it|(?:that|the|this) (?:time|day|one|video|thing))\b"
    r"|remember (?:that|this)\W*$|记住(?:[了啦没吗的]|这[个些点]?\W*$)|.*(?:\?|[吗呢]|没有|了没)\W{0,5}$"
)
_SHOW = re.compile(
    rf"(?:recommend|suggest|show|give|find)(?: me)? (?:something|anything|(?:a few|some|an?|(?P<count>{NUMBER}))"
    rf"(?: more)?(?: {CONTENT}| things| picks| recommendation)?|{CONTENT})(?: good| new| else)?(?: to (?:watch|read))?"
    r"|recommend|(?:more )?picks|(?:any )?recommendations|what should i (?:watch|read)|surprise me"
    rf"|(?:随便|再)?(?:推荐|推|来)(?:一?[点些]儿?|几[个条]|一下| ?(?P<zh_count>{NUMBER}) ?[个条])"
    rf"(?:好看的|新的|别的)?(?:{CONTENT}|推荐)?"
    r"|推荐|换一批|有(?:什么|啥)(?:推荐的?|好看的)"
)
_SEARCH = re.compile(
    r"(?:search(?: for)?+ |look (?:for|up) |find(?: me)?+ (?!out\b)|(?:搜索|搜寻|搜)(?:一下|一?[点些]|几个|[: ])|搜搜"
    r"|(?P<vaguely>(?:recommend|suggest|show)(?: me)?+ |搜索?+"
    r"|(?:找|推荐|来)(?:一下|找|一?[点些]儿?|几[个条]|一?个)?+))"
    r"(?:(?:some|a few|an?) )?(?P<rest>.+)"
)
_SOMETHING_ON = re.compile(
    rf"(?:something|anything|{CONTENT})?(?: ?(?P<short>short|quick)(?: {CONTENT})?)?(?<=.) +(?:on|about) "
    rf"|(?P<brief>short (?=.+ {CONTENT}$)|简?短(?:一?[点些])?的)"
)
_ZH_SHORT = re.compile(r"的?短(?=视频$)|[, ]*要?短一?[点些]的?$")
_AT_MOST = re.compile(
    rf",? ?(?:(?:under|shorter than|less than|within) |不超过|(?=.{{1,7}}(?:以内|之内|以下)))"
    rf"{LENGTH}(?:以内|之内|以下)?的?"
)
_POINTING = re.compile(
    r"(?:it|this|that|these|those|them|me|my|you|your|him|her|more|less|something|anything|why|what|way)\b"
    r"|.*\blike (?:this|that|it)|[这那你他她它不了到]|我(?!的世界)|.*(?:类似|[,;!?。])"
)
_STANCES: dict[Stance, str] = {
    "yes": r"yes|yeah|yep|yup|sure|ok|okay|correct|exactly|true|right|indeed|absolutely|definitely|of course"
    r"|(?:that'?s|that is|you'?re|you are) (?:right|true|correct)|i agree|agreed|spot on|do it|go ahead|confirm"
    r"|对的?(?!了)|是的?|是这样的?|嗯|好的?|行|可以|没错|确实(?:是|如此)?|当然|同意|确认|你?说[得的]很?(?:对|没错)|很?准",
    "no": r"no|nope|nah|not (?:really|at all|quite|true|me)|wrong|i don'?t think so|i disagree"
    r"|(?:that'?s|that is|you'?re|you are) (?:wrong|not (?:right|true|me))"
    r"|并?不是(?:这样)?的?|不太?[对准]|不[要用行]?|没有|你?[说猜]?错了|你?说[得的]不对|不同意",
    "later": r"(?:maybe |ask me |ask again )?later|not now|not right now|(?:some )?other time|another time|next time"
    r"|(?:以后|下次|回头|改天|晚点|稍后|等会儿?|之后)再?(?:说|聊|问我?)|再说|稍后|先不[说聊]|暂时不[说聊]",
}


def understand(message: str) -> Request | None:
    message = message.strip()
    if request := _with_free_text(message):
        return request
    if len(message) > LONGEST_REQUEST:
        return None
    words = without_courtesies(" ".join(message.split())).removeprefix("/")
    for name, pattern in _ALONE.items():
        if re.fullmatch(pattern, plain(words)):
            return Command(name)
    if found := _SHOW.fullmatch(plain(words)):
        count = found["count"] or found["zh_count"]
        return Show(min(max(number_in(count), 1), MOST_SHOWN) if count else A_FEW)
    wishes, is_whole = wishes_in(message)
    return Wishes(tuple(wishes), is_whole) if wishes else _find(words)


def stance_of(message: str) -> Stance | None:
    """For a whole message that is only an answer."""
    spelled = plain(message.strip())
    if len(spelled) > 40 or re.search("[?吗呢]|yeah,? right", spelled):
        return None
    words = " ".join(re.sub(r"[^\w']|please|thanks|thank you|谢谢", " ", spelled).split())
    for stance, answers in _STANCES.items():
        if re.fullmatch(
            rf"(?:(?:well|hm+|um+|oh|嗯|哦|呃) ?)?(?:(?:{answers})[了吧啊呀啦哦哒]? ?){{1,4}}", words
        ):
            return stance
    return None


def _with_free_text(message: str) -> Request | None:
    spelled = plain(message)
    for name, pattern in _WITH_TEXT.items():
        if found := pattern.fullmatch(spelled):
            rest = as_typed(message, found, "rest")
            return Command(name, unquoted(rest) if name == "read_file" else rest)
    if found := _WRITE.fullmatch(spelled):
        action = Action.CREATE_FILE if found["create"] else Action.WRITE_FILE
        path = unquoted(as_typed(message, found, "named" if found["named"] else "path"))
        return Wishes((Wish(action, path, content=message[found.start("content") :]),), True)
    if found := _REMEMBER.fullmatch(spelled):
        start = re.match(_START, spelled)
        is_memory = any(map(str.isalnum, found["rest"])) and not _REMINISCING.match(
            spelled, start.end() if start else 0
        )
        return Wishes((Wish(Action.REMEMBER, as_typed(message, found, "rest")),), True) if is_memory else None
    return None


def _find(words: str) -> Find | None:
    platform, minutes = "", 0
    if found := _AT_MOST.search(plain(words)):
        minutes, words = minutes_in(found), _without(words, found)
    if found := _on_platform().search(plain(words)):
        platform = next(as_typed(words, found, group) for group, name in found.groupdict().items() if name)
        words = without_courtesies(_without(words, found))
    if not (search := _SEARCH.fullmatch(plain(words))):
        return None
    asked = query = as_typed(words, search, "rest")
    if found := _SOMETHING_ON.match(plain(query)):
        minutes = minutes or (SHORT_MINUTES if found["short"] or found["brief"] else 0)
        query = _without(query, found)
    elif found := _ZH_SHORT.search(plain(query)):
        minutes, query = minutes or SHORT_MINUTES, _without(query, found)
    query = unwrapped(without_afterwords(query))
    # "Show me the settings" and 找个时间 are no searches.
    is_about_content = platform or query != asked or field_of_term(plain(query)) != OTHER
    if search["vaguely"] and not (is_about_content and could_be_topic(query)):
        return None
    is_query = 0 < len(query) <= LONGEST_QUERY and not _POINTING.match(plain(query))
    return (
        Find(unquoted(query), platform, minutes)
        if is_query and not re.fullmatch(CONTENT, plain(query))
        else None
    )


def _without(words: str, found: re.Match[str]) -> str:
    return words[: found.start()] + words[found.end() :]


@cache
def _on_platform() -> re.Pattern[str]:
    sites = (source for source in built_in_sources() if source.hosts)
    names = "|".join(re.escape(name) for source in sites for name in (source.name, *source.aliases))
    return re.compile(
        rf"^[在去到从用]? ?(?P<before>{names}) ?(?:上面?|里)? ?(?=帮我|给我|[搜找])"
        rf"|(?<=^search )(?P<searched>{names}) (?=for )"
        rf"| (?:on|from|in) (?P<after>{names})(?=$| for | about )|(?P<owning>{names})上的"
    )
