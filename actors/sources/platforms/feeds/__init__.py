"""RSS, Atom and JSON feeds that the user subscribes to."""

from actors.contracts.source import Source
from actors.sources.platforms.feeds.client import NAME, FeedsClient
from storage.wording import Text

SOURCE = Source(
    NAME,
    Text("订阅源", "Feeds"),
    summary=Text(
        "填上你喜欢的博客、播客或新闻网站的网址，就能从它们的更新里为你挑选。",
        "Add the address of a blog, podcast or news site you like, and get picks from its new posts.",
    ),
    aliases=("rss", "feed"),
    client=FeedsClient,
)
