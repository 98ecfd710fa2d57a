"""Bilibili: what anyone can see, and the user's own lists and following feed after a login."""

from actors.contracts.source import HasFeed, Pacing, Source
from actors.sources.platforms.bilibili.client import BilibiliClient
from actors.sources.platforms.bilibili.identity import LABEL, NAME, from_id, identify
from actors.sources.platforms.bilibili.parsing import COVER_HOSTS
from actors.sources.platforms.bilibili.writing import ACTIONS
from storage.wording import Text

_RANKINGS = {
    "everything": "0",
    "knowledge": "1010",
    "technology": "1012",
    "games": "1008",
    "music": "1003",
    "food": "1020",
    "animation": "1005",
    "film": "1001",
    "sport": "1018",
    "animals": "1024",
    "entertainment": "1002",
    "cars": "1013",
    "fashion": "1014",
    "dance": "1004",
    "remixes": "1007",
}

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "用你的兴趣和记录里的常见词搜索视频，不需要登录。",
        "Searches for your interests and for words from your history, with no login needed.",
    ),
    aliases=("bili", "b站", "哔哩哔哩"),
    captured_from="https://www.bilibili.com/",
    hosts=("bilibili.com", "b23.tv", "bili2233.cn"),
    cover_hosts=COVER_HOSTS,
    short_hosts=("b23.tv", "bili2233.cn"),
    in_china=True,
    identify=identify,
    from_id=from_id,
    distinctive_ids=True,
    title_suffix=r" ?[_-] ?哔哩哔哩(?:_?bilibili(?:_.*)?| ?\(゜-゜\)つロ ?干杯~-bilibili|视频)?",
    share_texts=(r"【(?P<title>.{1,120}?)】\s*【精准空降到[^】]*】\s*LINK",),
    client=BilibiliClient,
    describes_per_round=3,
    ranking_sections=tuple(_RANKINGS.values()),
    pacing=Pacing(gap_s=1, slow_gap_s=5, daily_requests=600),
    share=5,
    language="zh",
    query_style="2 to 4 plain keywords as in a video's title, such as 手冲咖啡 水温 对比",
    login_with=Text("浏览器里的 Cookie（含 SESSDATA）", "The cookie from your browser, with SESSDATA"),
    savable_ids=r"BV\w{10}",
    saves_to={
        "favorite": Text("哔哩哔哩私密收藏夹“OpenBiliClaw”", "the private Bilibili folder “OpenBiliClaw”"),
        "watch_later": Text("哔哩哔哩稍后再看", "Bilibili's Watch later"),
    },
    actions=ACTIONS,
    needs_login=(HasFeed,),
    uses_browser=True,
)
