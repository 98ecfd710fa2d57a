"""Xiaohongshu: notes, as its own pages load them in the user's browser."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.xiaohongshu.client import XiaohongshuClient
from actors.sources.platforms.xiaohongshu.identity import LABEL, NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "在你已登录的浏览器里搜索笔记、读取首页推荐，需要浏览器扩展。",
        "Searches notes and reads your home feed in your own logged-in browser. Needs the extension.",
    ),
    aliases=("xhs", "rednote", "小红书"),
    captured_from="https://www.xiaohongshu.com/explore",
    savable_ids=r"[0-9a-f]{24}",
    saves_to={"favorite": Text("小红书收藏", "Xiaohongshu's favourites")},
    hosts=("xiaohongshu.com", "rednote.com", "xhslink.com"),
    cover_hosts=("xhscdn.com", "rednotecdn.com"),
    short_hosts=("xhslink.com",),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=" - 小红书",
    share_texts=(
        r"(?:\d+ +)?【(?P<title>.{1,100}?)(?: - [^|]*)? \| 小红书[^】]*】[^\n【]*LINK",
        r"(?m:^).*发布了一篇小红书笔记.*LINK(?:.*?小红书.*?[！!])?",
        r"(?m:^)(?>(?P<title>.*)\s*LINK)[\s，]*[^\n，]{0,4}复制.*?小红书.*?(?:[！!~]|$)",
    ),
    client=XiaohongshuClient,
    describes_per_round=1,
    language="zh",
    query_style="a short everyday phrase with a need or a scene, such as 小户型 收纳 or 新手 露营 攻略",
    uses_browser=True,
    # The site bans accounts that look automated. This is a page every 20 minutes, on average.
    pacing=Pacing(gap_s=30, slow_gap_s=90, daily_requests=72, daily_slow_requests=20),
)
