"""YouTube, as a visitor who is not signed in sees it."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.youtube.api import LABEL
from actors.sources.platforms.youtube.client import YouTubeClient
from actors.sources.platforms.youtube.hot_lists import SECTIONS
from actors.sources.platforms.youtube.identity import NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "搜索视频，查看相关视频和频道的更新，不需要登录。在中国大陆需要代理。",
        "Searches videos, and reads related ones and channels' uploads, with no login needed.",
    ),
    aliases=("yt", "油管"),
    captured_from="https://www.youtube.com/",
    savable_ids=r"[\w-]{11}",
    saves_to={
        "favorite": Text("YouTube 播放列表“OpenBiliClaw”", "the YouTube playlist “OpenBiliClaw”"),
        "watch_later": Text("YouTube 稍后观看", "YouTube's Watch later"),
    },
    hosts=("youtube.com", "youtu.be", "youtube-nocookie.com"),
    cover_hosts=("ytimg.com", "ggpht.com"),
    identify=identify,
    from_id=from_id,
    distinctive_ids=True,
    title_suffix=r" - YouTube( Music)?",
    client=YouTubeClient,
    describes_per_round=3,
    ranking_sections=SECTIONS,
    language="en",
    query_style="3 to 6 words as in a video's title, such as pour over coffee water temperature test",
    pacing=Pacing(gap_s=2, slow_gap_s=5, daily_requests=500, daily_slow_requests=150),
)
