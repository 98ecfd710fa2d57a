"""The small parts of a typed request: its spelling, its courtesies, its numbers and its topics."""

import re

from actors.taste.fields import OTHER, field_called, field_of_term
from actors.taste.words import CJK

LONGEST_TOPIC_WORDS = 4
LONGEST_TOPIC_CHARACTERS = 12
LONGEST_NAME = 40

# Only what the rules and the fields' names are spelled with. Each pair is traditional, then simplified.
_TRADITIONAL = """
記记 憶忆 薦荐 來来 點点 別别 給给 對对 興兴 歡欢 討讨 厭厌 膩腻 夠够 煩烦 沒没 這这 個个 們们 麼么 麽么 嗎吗
請请 幫帮 謝谢 視视 頻频 內内 類类 關关 於于 題题 鍵键 詞词 鐘钟 時时 過过 長长 標标 創创 寫写 讀读 檔档 詳详
細细 銷销 後后 說说 錯错 確确 實实 尋寻 條条 幾几 兩两 減减 與与 還还 現现 經经 東东 為为 號号 開开 從从 會会
裡里 裏里 隨随 換换 當当 暫暂 準准 復复 遊游 戲戏 動动 畫画 樂乐 學学 習习 職职 場场 財财 運运 體体 戶户 車车
藝艺 術术 設设 計计 電电 劇剧 聞闻 娛娱 臺台 數数 碼码 業业 飲饮 妝妆 貓猫 歷历 紅红 書书 嗶哔 囉啰 話话 讓让
種种 樣样 兒儿 頭头 夾夹
"""
_SPELLING = {
    **{ord(pair[0]): pair[1] for pair in _TRADITIONAL.split()},
    **{wide: chr(wide - 0xFEE0).lower() for wide in range(0xFF01, 0xFF5F)},
    **{capital: chr(capital).lower() for capital in range(ord("A"), ord("Z") + 1)},
    **{ord(mark): "'" for mark in "‘’"},
    **{ord(mark): '"' for mark in "“”「」『』《》"},
    **{ord(space): " " for space in "\t\r\u00a0\u3000"},
}

POLITELY = (
    r"(?:(?:please|pls|plz|kindly|hey|hi|ok|okay|just|also|and|then|actually|honestly|from now on)\b[, ]*"
    r"|(?:can|could|would|will) (?:you|u) |请你?|麻烦你?|帮我运行:?|帮我|帮忙|给我|能不能|可不可以|能否|可以|能"
    r"|以后|今后|另外|还有|然后|顺便|那就|还是| )*"
)
_LONGEST_AFTERWORD = 16
_AFTERWORD = re.compile(
    r"(?:\b(?:please|pls|plz|thanks|thank you|thx|any ?more|again|from now on|lately|these days|instead)"
    r"|\b(?:in|on|from) my feed|谢谢你?|[好行]不[好行]|(?:好|行|可以)[吗么]|就[好行]|[了吧啦啊呀哦喔嘛哈呗啰吗]"
    r"|[ .,!?~。…\u2600-\u27bf\ufe0f\U0001f300-\U0001faff])$"
)
NUMBER = (
    r"(?:[0-9]{1,9}|[一二两三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九]"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|first|second|third|fourth|fifth)"
)
_NUMBER_WORDS = {
    word: value
    for words in (
        "one two three four five six seven eight nine ten",
        "first second third fourth fifth",
        "一 二 三 四 五 六 七 八 九",
    )
    for value, word in enumerate(words.split(), 1)
} | {"两": 2}
LENGTH = (
    rf"(?P<amount>[0-9]{{1,3}}\.[0-9]|{NUMBER}|half an|an?|半)[ -]?个?"
    r"(?P<unit>minutes?|mins?|hours?|hrs?|分钟|小时)"
)

CONTENT = r"(?:videos?|vids|clips|content|stuff|posts|articles|recommendations|视频|影片|内容|文章|帖子|东西)"
_WRAPPED = re.compile(
    rf"(?:(?:{CONTENT}|anything|things) (?:about|on|of|with|related to) |关于|有关|[和跟与](?=.+[相有]关))?"
    rf"(?P<bare>.+?)(?:[ -]related)?(?: {CONTENT}|(?:之?类型?|[相有]关|方面|题材)?的? ?(?![a-z]){CONTENT}"
    r"|(?:之?类型?|[相有]关|方面|题材)的|(?<=..)(?:[相有]关|方面|题材|的))?"
)
_QUOTED = re.compile(r"""(["'])[^"]+\1""")
# A topic holds none of these. They point at something, or make a sentence.
_GRAMMAR = re.compile(
    r"\b(?:i|me|my|you|your|u|we|us|our|he|him|his|she|her|it|its|they|them|their|this|that|these|those|such"
    r"|here|there|is|are|was|were|be|being|been|am|do|does|did|has|have|had|will|would|can|could|should|may"
    r"|not|no|or|but|if|so|as|than|then|to|for|at|by|from|with|about|on|in|like|because|unless|except|when|what"
    r"|why|how|who|which|where|more|less|fewer|too|very|every|all|any|some|ones?|same|now|today|tonight"
    r"|tomorrow|later|soon|often|(?:some|any|every|no)(?:thing|one|body)|means?|makes?|sounds|seems|needed)\b"
    r"|[我你您他她它这那哪啥谁吗呢吧了不没别是很就也都还才给]|什么|怎么|因为|但|如果|的话|一[点些下个]|太(?![空阳极平])"
    r"|今[天晚]|明天|刚刚|类似|一样|同样|[多少]推|[?:=/<>{}|]"
)
# Nor is it only these, which speak of the conversation or of the feed itself.
_VAGUE_WORDS = """
a an the of and other others else new old good bad better best long short longer shorter similar different
interesting boring fun random popular recent relevant videos video content stuff things posts recommendations
results options ideas suggestions cards picks items examples details detail info information context time
questions words text talk talking chat chatting variety likely importantly specifically precisely generally
slowly quickly clearly simply seriously accurately frequently recently formal casual concise verbose specific
detailed wordy repetitive please thanks thank help worries problem problems idea way excuses creator channel
word keyword people much many lots quality notifications memory memories
其他 其它 视频 内容 东西 推荐 好看 好玩 有趣 有意思 无聊 重复 废话 细节 信息 例子 时间 问题 医生 评论 消息 更多
高质量 优质 有用 新鲜 最新 热门 up up主 作者 博主 关键词 记忆 功能 列表 规则 几个 几条 点儿 出来 下去 过来
"""
_VAGUE = frozenset(_VAGUE_WORDS.split())


def plain(text: str) -> str:
    """Lower case, half width and simplified. It is as long as the text, so a match's span fits both."""
    return text.translate(_SPELLING)


def without_courtesies(clause: str) -> str:
    start = re.match(POLITELY, plain(clause))
    return without_afterwords(clause[start.end() if start else 0 :])


def without_afterwords(clause: str) -> str:
    spelled, end = plain(clause), len(clause)
    while found := _AFTERWORD.search(spelled, max(0, end - _LONGEST_AFTERWORD), end):
        end = found.start()
    return clause[:end]


def as_typed(text: str, found: re.Match[str], group: str) -> str:
    """What a group matched in `plain(text)`, in the user's own spelling."""
    return text[found.start(group) : found.end(group)].strip()


def number_in(word: str) -> int:
    if "十" in word:
        tens, _, ones = word.partition("十")
        return 10 * _NUMBER_WORDS.get(tens, 1) + _NUMBER_WORDS.get(ones, 0)
    return _NUMBER_WORDS.get(word) or int(word)


def minutes_in(found: re.Match[str]) -> int:
    """Of a match that holds `LENGTH`."""
    amount = {"half an": "0.5", "半": "0.5", "a": "1", "an": "1"}.get(found["amount"], found["amount"])
    count = float(amount) if "." in amount else number_in(amount)
    return round(count * (60 if found["unit"].startswith(("h", "小")) else 1))


def is_quoted(words: str) -> bool:
    return _QUOTED.fullmatch(plain(words)) is not None


def unquoted(words: str) -> str:
    return words[1:-1].strip() if is_quoted(words) else words


def unwrapped(words: str) -> str:
    """Without "videos about", 的视频 and the like. What stands in quotes is left as it is."""
    words = " ".join(words.split())
    found = _WRAPPED.fullmatch(plain(words))
    bare = as_typed(words, found, "bare") if found else words
    if bare.endswith(("类", "類")) and field_of_term(plain(bare[:-1])) != OTHER:
        return bare[:-1]
    # 短视频 and 人类 are words of their own.
    is_fragment = len(bare) == 1 and not bare.isascii() and field_of_term(plain(bare)) == OTHER
    if not is_fragment:
        return bare
    return f"{bare}类" if f"{bare}类" in words else words


def topic_named(words: str) -> str:
    """A broad field's label, in the language of the words, if they mean all of it. Else the bare words."""
    bare = unquoted(unwrapped(unquoted(words.strip())))
    field = field_called(plain(bare))
    return field.label.say("en" if plain(bare).isascii() else "zh") if field else bare


def could_be_topic(bare: str) -> bool:
    words = plain(bare)
    if is_quoted(bare):
        return 0 < len(unquoted(bare)) <= LONGEST_NAME
    if set(words.split()) <= _VAGUE:
        return False
    return field_of_term(words) != OTHER or (
        1 < len(words) <= LONGEST_NAME
        and len(words.split()) <= LONGEST_TOPIC_WORDS
        and len(re.findall(f"[{CJK}]", words)) <= LONGEST_TOPIC_CHARACTERS
        and any(character.isalpha() for character in words)
        and not _GRAMMAR.search(words)
        and not re.match(r"(?:of|an?) |[0-9]+ ?[个条]|.*(?:'s|n't|'m|'re)$", words)
    )
