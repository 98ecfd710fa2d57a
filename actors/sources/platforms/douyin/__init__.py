"""Douyin: videos and picture posts, as its own pages load them in the user's browser."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.douyin.client import DouyinClient
from actors.sources.platforms.douyin.identity import LABEL, NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "在你已登录的浏览器里搜索视频、读取推荐和热点，需要浏览器扩展。",
        "Searches videos and reads your feed and hot topics in your own logged-in browser. Needs the extension.",
    ),
    aliases=("dy", "tiktok", "抖音"),
    captured_from="https://www.douyin.com/",
    savable_ids=r"[0-9]+",
    saves_to={"favorite": Text("抖音收藏", "Douyin's favourites")},
    # Only this page marks which video a control belongs to.
    saving_page="https://www.douyin.com/jingxuan?modal_id={id}",
    hosts=("douyin.com", "iesdouyin.com"),
    cover_hosts=("douyinpic.com", "douyinvod.com", "pstatp.com"),
    short_hosts=("v.douyin.com", "jx.douyin.com"),
    in_china=True,
    identify=identify,
    from_id=from_id,
    title_suffix=r" - 抖音",
    share_texts=(
        r"(?:\d+\.\d+ +)?复制打开抖音[^，]*，看看(?:【(?>[^】的]*的)[^】]*作品】)?(?P<title>.*)LINK[ -~]*",
        r"(?m:^)(?:\d+\.\d+ ++(?>(?:\S+@\S+|\d\d/\d\d|\w*:\S*) +)*)?(?P<title>.*)LINK\s*复制此链接.*?视频[！!]?",
    ),
    client=DouyinClient,
    describes_per_round=1,
    language="zh",
    query_style="1 to 3 short spoken words or a hashtag's name, such as 家常菜 教程 or 天文 科普",
    uses_browser=True,
    # Its risk control is quick to answer. This is a page every 20 minutes, on average.
    pacing=Pacing(gap_s=30, slow_gap_s=90, daily_requests=72, daily_slow_requests=20),
)
