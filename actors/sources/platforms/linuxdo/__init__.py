"""Linux.do, a Discourse forum that answers only a browser."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.linuxdo.client import SECTIONS, LinuxDoClient
from actors.sources.platforms.linuxdo.identity import LABEL, NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "通过浏览器扩展搜索主题、查看热门，也可以读取你的书签、点赞和阅读记录。",
        "Searches and reads hot topics through the browser extension, and can read your bookmarks, likes and history.",
    ),
    aliases=("linux.do", "l站"),
    hosts=("linux.do",),
    cover_hosts=("linux.do", "ldstatic.com"),
    identify=identify,
    from_id=from_id,
    title_suffix=r" - LINUX DO",
    client=LinuxDoClient,
    describes_per_round=2,
    ranking_sections=SECTIONS,
    language="zh",
    query_style="1 to 3 keywords as in a topic's title, with product names in English, such as Docker 备份",
    uses_browser=True,
    pacing=Pacing(gap_s=10, slow_gap_s=30, daily_requests=200, daily_slow_requests=40),
)
