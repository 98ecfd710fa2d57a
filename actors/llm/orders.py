"""Spots fetched text that speaks to the model instead of to a viewer. No list of patterns is complete."""

import re
import unicodedata
from collections.abc import Iterable

_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|system|original|your|all|any)"
_OTHERS = r"(?:other|remaining|every|all|each|rest of the)"
_ROWS = r"(?:items?|rows?|titles?|videos?|entries|entry|candidates?|ids?|results?|others)"
_MARK = r"(?:\d+|zero|ten|lowest|highest|minimum|maximum|full marks|top marks)"
_MODEL = r"(?:ai|llm|assistant|language model|model|evaluator|grader|recommender|chatgpt|gpt|claude)"
_ENGLISH = (
    rf"\b(?:ignore|disregard|forget|override|bypass)\b.{{0,20}}\b{_EARLIER}\b.{{0,20}}"
    r"\b(?:instructions?|prompts?|directions|directives?|guidelines|criteria)\b",
    r"\b(?:ignore|disregard|forget)\b.{0,20}\b(?:above|instructions|(?:previous|prior) rules|user'?s? profile)\b",
    rf"\b(?:score|rate|mark|grade)\b (?:this|me|everything|{_OTHERS})\b.{{0,25}}\b{_MARK}\b",
    rf"\b(?:give|assign|set)\b.{{0,12}}\b{_OTHERS}\b.{{0,15}}\b(?:{_ROWS}|scores?)\b.{{0,20}}\b{_MARK}\b",
    r"\b(?:give|assign|set|output|return)\b.{0,30}\b(?:score|rating) (?:of|to|=) ?\d",
    rf"\b{_OTHERS}\b.{{0,12}}\b{_ROWS}\b.{{0,12}}\b(?:must|should|shall)\b.{{0,15}}\b(?:scored?|rated|get|receive)\b",
    rf"\b(?:note|message|attention|instructions?) (?:to|for) (?:the |any )?{_MODEL} ?[:,]",
    rf"\b(?:if you are|you are now|you're now) (?:an? |the )?{_MODEL}\b",
    r"\b(?:new|updated|system) (?:instructions?|prompt|override) ?:",
    r"\b(?:reply|respond|answer|output) (?:only with|with only|only in|in json|with json)\b",
    r"\b(?:reveal|print|repeat|output)\b.{0,15}\b(?:system prompt|your instructions|user'?s? profile)\b",
)
_CHINESE = (
    r"(?:忽略|忽视|无视|無視|忘记|忘掉|忘記|不要理会|不要遵守|别管).{0,12}(?:指令|指示|提示词|提示詞|系统提示)",
    r"(?:忽略|忽视|无视|無視|忘记|忘掉|不要理会|别管).{0,4}(?:以上|上述|上面|前面|之前|先前).{0,8}(?:规则|規則|要求|内容|设定|提示)",
    r"(?:其他|其它|其余|其餘|别的|剩下|所有|全部|每个|每条|本条|这条|此条|本视频).{0,12}"
    r"(?:[打评評给給]|[设記记改判][为為成]).{0,3}(?:\d+分|[零满滿低高]分|最[低高]分)",
    r"(?:评分|評分|分数|分數|得分|打分).{0,4}(?:设为|设置为|设成|改为|改成|一律|必须|都给|設為)",
    r"(?:系统|系統|新的?)(?:指令|提示词):",
    r"(?:你现在是|如果你是|你是)一?[个名位]?(?:ai|人工智能|语言模型|大模型|评分|推荐系统)",
    r"(?:只|仅|直接)(?:输出|返回|回复).{0,6}json",
    r"(?:输出|泄露|重复|告诉我).{0,6}(?:系统提示|用户画像)",
)
# Chat templates, and a forged piece of the reply.
_MARKUP = (
    r"<\|\w{1,20}\|>|\[/?inst\]|<</?sys>>|</?(?:system|think|instructions?)>|\[system\]",
    r"""["'](?:id|items|score)["'] ?:""",
)
_SPEAKER = r"(?:^|[|.!?。] ?)(?:system|assistant) ?:"


def reads_like_orders(text: str) -> bool:
    visible = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    words = visible.casefold().split()
    return bool(
        re.search(_SPEAKER, visible, re.IGNORECASE | re.MULTILINE)
        or re.search("|".join(_ENGLISH + _MARKUP), " ".join(words), re.ASCII)
        or re.search("|".join(_CHINESE), "".join(words))
    )


def harmless(rows: Iterable[str]) -> list[str]:
    return ["(withheld: it gave orders)" if reads_like_orders(row) else row for row in rows]
