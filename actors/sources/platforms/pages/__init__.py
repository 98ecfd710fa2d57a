"""Pages that list articles but have no feed."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.pages.client import NAME, PagesClient
from storage.wording import Text

SOURCE = Source(
    NAME,
    Text("网页列表", "Web pages"),
    summary=Text(
        "没有订阅源的网站也能关注：填上它列出文章的那一页的网址。",
        "Follow a site that has no feed: add the address of the page that lists its articles.",
    ),
    aliases=("page", "网页"),
    client=PagesClient,
    subscribe_order=1,
    program="Chromium",
    # Each script that a rendered page loads is a request too.
    pacing=Pacing(daily_requests=5000),
)
