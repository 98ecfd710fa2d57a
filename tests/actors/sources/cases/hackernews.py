from tests.actors.sources.contract import Case
from tests.standins.hackernews import StandInHackerNews

STORY = "https://news.ycombinator.com/item?id=1"


def case(folder):
    site = StandInHackerNews()
    return Case(
        links=dict.fromkeys((STORY, "http://news.ycombinator.com/item?p=2&id=1#15"), "hackernews:1"),
        hosts={"hn.algolia.com": site},
        empty=site.empty,
        query="sqlite",
        has_second_page=True,
        seed=STORY,
        creator="mei",
    )
