"""Reddit: read in the user's own browser, through their `rdt` command, or else from its public feeds."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.reddit.client import POPULAR, PROGRAM, RedditClient
from actors.sources.platforms.reddit.identity import LABEL, NAME, from_id, identify
from storage.wording import Text

_COMMUNITIES = (
    "science",
    "technology",
    "books",
    "movies",
    "Games",
    "Music",
    "history",
    "space",
    "Cooking",
    "DIY",
    "Art",
    "travel",
    "programming",
    "sports",
)

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "搜索帖子、浏览热门社区，不需要登录。装上浏览器扩展后，还能读取你的首页、评论和收藏。",
        "Searches posts and reads popular communities, with no login needed. "
        "With the extension it also reads your home feed, comments and saved posts.",
    ),
    aliases=("rd",),
    captured_from="https://www.reddit.com/",
    savable_ids=r"t3_\w+",
    saves_to={"favorite": Text("Reddit 已保存", "Reddit's saved posts")},
    hosts=("reddit.com", "redd.it"),
    cover_hosts=("redd.it", "redditmedia.com"),
    identify=identify,
    from_id=from_id,
    title_suffix=r" : r/\w+",
    client=RedditClient,
    describes_per_round=50,
    ranking_sections=(POPULAR, *_COMMUNITIES),
    language="en",
    query_style="2 to 4 plain keywords as in a post's title, such as pour over grind size",
    uses_browser=True,
    program=PROGRAM,
    pacing=Pacing(gap_s=6, slow_gap_s=15, daily_requests=300, daily_slow_requests=100),
)
