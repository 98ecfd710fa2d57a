"""What the ledger of queries says, in words."""

from actors.discovery.wording import Flaw
from storage.queries import Origin, Row, State
from storage.records import How, clean_text
from storage.wording import Text

ORIGINS = {
    Origin.RULE: Text("按规则生成", "Made by rule"),
    Origin.MODEL: Text("模型想的", "Planned by your model"),
    Origin.PROBE: Text("为找灵感试搜", "Tried for ideas"),
    Origin.INSPIRED: Text("来自灵感", "Inspired by real results"),
    Origin.REPAIRED: Text("模型补写的", "Your model's second try"),
    Origin.BACKFILL: Text("按规则补齐", "Filled in by rule"),
    Origin.COMMENT: Text("评论里有人推荐", "Recommended in a comment"),
    Origin.TREND: Text("来自热搜", "From a trending search"),
}
_FLAWS = {
    Flaw.NOT_WORDS: Text("不是普通的搜索词", "not plain search words"),
    Flaw.OVERLONG: Text("太长", "too long"),
    Flaw.WRONG_LANGUAGE: Text("语言不对", "wrong language"),
    Flaw.COPY: Text("照抄了标题或已有的搜索词", "a copy of a title or another query"),
}
_STATES = {
    State.PLANNED: Text("等待搜索", "Waiting its turn"),
    State.RUNNING: Text("进行中", "Under way"),
    State.FRUITFUL: Text("找到 {found} 条，留下 {admitted} 条", "Found {found}, kept {admitted}"),
    State.BARREN: Text("找到 {found} 条，都没留下", "Found {found}, kept none"),
    State.EMPTY: Text("没有结果", "Found nothing"),
    State.SCOUTED: Text("只作参考", "Read for ideas"),
    State.FAILED: Text("没有成功", "Failed"),
    State.EXPIRED: Text("过期未用", "Never needed"),
}
_ASKED: dict[str, Text] = {
    How.RELATED: Text("与《{subject}》相关的", "Related to “{subject}”"),
    How.RANKING: Text("排行榜", "A ranking"),
    How.UPLOADS: Text("{subject} 的新作品", "Uploads by {subject}"),
    How.FEED: Text("你的账号动态", "Your account's feed"),
    How.MENTIONED: Text("评论里的链接", "A link in a comment"),
    How.COMMENTS: Text("《{subject}》的评论", "Comments on “{subject}”"),
    How.TRENDS: Text("热搜榜", "Trending searches"),
    "": Text("（内容已随遗忘清除）", "(Its words were forgotten)"),
}
_SEARCHED = Text("“{subject}”", "“{subject}”")


def asked(row: Row) -> Text:
    return _ASKED.get(row.key.partition(" ")[0], _SEARCHED).fill(subject=clean_text(row.subject, 100))


def flaw_label(flaw: Flaw | None) -> Text | None:
    return _FLAWS[flaw] if flaw else None


def ending(row: Row) -> Text:
    return _STATES[row.state].fill(found=row.found, admitted=row.admitted)
