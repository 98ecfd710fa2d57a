"""YouTube, for the contract suite."""

from tests.actors.sources.contract import Case
from tests.standins.youtube import HOSTS, StandInYouTube, video

KEY = "youtube:-bc_DEF-123"


def case(folder):
    seed, *others = [video(number, f"Pour over coffee {number}", "Beans") for number in range(25)]
    site = StandInYouTube([seed, *others])
    site.comments = {seed["id"]: [{"content": "Well put"}]}
    return Case(
        links={
            "https://www.youtube.com/watch?v=-bc_DEF-123&list=PL1&t=30": KEY,
            "https://youtu.be/-bc_DEF-123?si=abc": KEY,
            "https://m.youtube.com/shorts/-bc_DEF-123": KEY,
            "https://music.youtube.com/watch?v=-bc_DEF-123": KEY,
            "https://www.youtube-nocookie.com/embed/-bc_DEF-123": KEY,
        },
        hosts=dict.fromkeys(HOSTS, site),
        empty=site.videos.clear,
        query="coffee",
        has_second_page=True,
        seed=f"https://youtu.be/{seed['id']}",
        creator=seed["channel_id"],
    )
