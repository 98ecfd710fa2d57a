"""Bangumi: a catalogue of anime, books, games, music and live action, read through its official API."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.bangumi.api import LABEL
from actors.sources.platforms.bangumi.client import SECTIONS, BangumiClient
from actors.sources.platforms.bangumi.identity import HOSTS, NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "寻找动画、书籍、游戏、音乐和影视作品，不需要登录。在中国大陆可能需要代理。",
        "Finds anime, books, games, music and live action, with no login needed.",
    ),
    aliases=("bgm",),
    hosts=HOSTS,
    cover_hosts=("lain.bgm.tv",),
    # Unlike other Chinese sites, its servers are abroad.
    in_china=False,
    identify=identify,
    from_id=from_id,
    title_suffix=r" \| Bangumi 番组计划",
    client=BangumiClient,
    describes_per_round=3,
    ranking_sections=SECTIONS,
    language="zh",
    query_style="one genre, theme, creator or work's name, such as 赛博朋克 or 藤本树",
    login_with=Text(
        "你的用户名或主页链接；要读取私密收藏，则粘贴访问令牌（next.bgm.tv/demo/access-token）",
        "Your user name or profile link. For private entries too, an access token (next.bgm.tv/demo/access-token)",
    ),
    pacing=Pacing(gap_s=1, slow_gap_s=2, daily_requests=600, daily_slow_requests=200),
)
