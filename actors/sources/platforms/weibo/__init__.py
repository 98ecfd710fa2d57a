"""Weibo: posts from its mobile site, which wants the session that the user's browser already has."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.weibo.client import WeiboClient
from actors.sources.platforms.weibo.identity import LABEL, NAME, REFERER, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "在你的浏览器里搜索微博，并读取热搜，需要浏览器扩展。",
        "Searches posts in your own browser, and reads the hot searches. Needs the extension.",
    ),
    aliases=("wb", "微博"),
    captured_from="https://weibo.com/",
    hosts=("weibo.com", "weibo.cn", "t.cn"),
    cover_hosts=("sinaimg.cn",),
    cover_referer=REFERER,
    short_hosts=("t.cn",),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=r" - 微博",
    client=WeiboClient,
    language="zh",
    query_style="1 or 2 keywords, a name or a hashtag's words, such as 天文摄影 or 故宫 特展",
    uses_browser=True,
    pacing=Pacing(gap_s=5, slow_gap_s=30, daily_requests=200, daily_slow_requests=40),
)
