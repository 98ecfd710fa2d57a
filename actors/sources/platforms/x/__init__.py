"""X: read in the user's own browser, from what its pages load, or through their `twitter` command."""

from actors.contracts.source import Pacing, Source
from actors.contracts.world import DAY_S
from actors.sources.platforms.x.client import PROGRAM, XClient
from actors.sources.platforms.x.identity import LABEL, NAME, from_id, identify
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "在你已登录的浏览器里搜索帖子、读取时间线，需要浏览器扩展。X 不欢迎自动浏览，所以每天只打开少量页面。",
        "Searches posts and reads your timeline in your own logged-in browser, through the extension. "
        "X frowns on automated browsing, so only a few pages are opened each day.",
    ),
    aliases=("x", "推特"),
    captured_from="https://x.com/home",
    savable_ids=r"[0-9]+",
    saves_to={"favorite": Text("X 书签", "X's bookmarks")},
    hosts=("x.com", "twitter.com"),
    cover_hosts=("twimg.com",),
    short_hosts=("t.co",),
    identify=identify,
    from_id=from_id,
    title_suffix=r" / (X|Twitter)",
    client=XClient,
    describes_per_round=1,
    language="en",
    query_style="1 to 3 words that a post would really contain, all of which must match, such as espresso grinder",
    uses_browser=True,
    program=PROGRAM,
    pacing=Pacing(
        gap_s=15, slow_gap_s=30, daily_requests=80, daily_slow_requests=30, challenge_cool_down_s=DAY_S
    ),
)
