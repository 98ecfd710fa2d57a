"""Discourse forums that the user adds by address, and that answer plain requests."""

from actors.contracts.source import Pacing, Source
from actors.sources.platforms.discourse.client import LABEL, NAME, DiscourseClient
from storage.wording import Text

SOURCE = Source(
    NAME,
    LABEL,
    summary=Text(
        "填上一个 Discourse 论坛或它某个版块的网址，就能看它的新主题，并用你的兴趣搜索它。",
        "Add a Discourse forum or one of its categories, to read its new topics and search it for your interests.",
    ),
    aliases=("forums",),
    client=DiscourseClient,
    # A forum has a feed too, but that cannot be searched.
    subscribe_order=-1,
    query_style="1 to 3 keywords as in a topic's title, in the language of the interest",
    # A forum allows a guest about 15 searches a minute.
    pacing=Pacing(slow_gap_s=5, daily_requests=2000, daily_slow_requests=200),
)
