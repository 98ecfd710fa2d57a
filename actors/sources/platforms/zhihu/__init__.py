"""Zhihu: answers, articles and questions, read in the user's browser."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.zhihu.client import ZhihuClient
from actors.sources.platforms.zhihu.identity import LABEL, NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "在你已登录的浏览器里搜索回答和文章、读取推荐和热榜，需要浏览器扩展。",
        "Searches answers and articles, and reads your feed and the hot list, in your own logged-in browser. "
        "Needs the extension.",
    ),
    aliases=("zh", "知乎"),
    captured_from="https://www.zhihu.com/",
    savable_ids=r"(answer|article):[0-9]+",
    saves_to={"favorite": Text("知乎收藏夹“OpenBiliClaw”", "the Zhihu folder “OpenBiliClaw”")},
    hosts=("zhihu.com",),
    cover_hosts=("zhimg.com",),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=r" - 知乎",
    share_texts=(r"(?m:^)(?P<title>.+?)(?: - [^-\n]+的(?:回答|文章|想法))? - 知乎\s*LINK",),
    client=ZhihuClient,
    describes_per_round=2,
    ranking_sections=("total",),
    language="zh",
    query_style="a topic or a short question, such as 如何入门天文摄影 or 宋词 格律",
    uses_browser=True,
    pacing=Pacing(gap_s=3, slow_gap_s=60, daily_requests=300, daily_slow_requests=40),
)
