"""The kinds of person whose lives are simulated."""

from attrs import frozen

SUBSCRIBED = {"feeds": "https://blog.example/", "pages": "kiln.example", "discourse": "forum.example"}
IN_THE_BROWSER = ("douyin", "xiaohongshu", "zhihu", "weibo", "twitter", "reddit", "linuxdo")
OVERSEAS = ("youtube", "hackernews", "v2ex", "bangumi")


@frozen(kw_only=True)
class Person:
    sources: tuple[str, ...] = ("bilibili", "feeds", "catalog")
    interests: tuple[str, ...] = ("天文",)
    has_model: bool = False
    has_vectors: bool = False
    daily_tokens: int = 40_000
    chat_apps: tuple[str, ...] = ()
    # Whether they are logged in to Bilibili, and let it comment and send messages for them.
    writes: bool = False
    # As POSIX spells it, which needs no zone files.
    zone: str = "UTC0"
    # The chances that a day has a sitting, and that the computer then stays on until the next morning.
    comes: float = 0.9
    leaves_on: float = 0.0
    # If set, they try every source on the first day, and after that have this many on, drawn anew every few weeks.
    keeps: int = 0
    # Whether the life ends with a whole day of being left alone, in which no model may be called.
    ends_idle: bool = False

    @property
    def has_extension(self):
        return any(source in IN_THE_BROWSER for source in self.sources)


PEOPLE = {
    "viewer": Person(interests=("天文", "美食"), writes=True, zone="CST-8", comes=0.7, leaves_on=0.1),
    "talker": Person(
        sources=("bilibili", "feeds"),
        has_model=True,
        has_vectors=True,
        daily_tokens=15_000,
        chat_apps=("wechat",),
        zone="CST-8",
        leaves_on=0.02,
    ),
    "student": Person(
        sources=("bilibili", "douyin", "xiaohongshu", "zhihu", "weibo"),
        interests=("篮球", "土星", "阳台 种菜", "宋词", "月亮"),
        chat_apps=("qq",),
        zone="CST-8",
    ),
    "reader": Person(
        sources=(*OVERSEAS, *SUBSCRIBED, "twitter", "reddit", "linuxdo"),
        interests=("园艺", "espresso", "kiln", "sqlite", "星际"),
        zone="EST5EDT,M3.2.0,M11.1.0",
        comes=0.7,
    ),
    "weekender": Person(
        sources=("bilibili", "youtube", "catalog"),
        has_model=True,
        daily_tokens=5_000,
        writes=True,
        zone="CET-1CEST,M3.5.0,M10.5.0/3",
        comes=0.3,
        leaves_on=0.2,
    ),
    "omnivore": Person(
        sources=("bilibili", "catalog", *OVERSEAS, *SUBSCRIBED, *IN_THE_BROWSER),
        interests=("天文", "园艺", "espresso", "kiln", "宋词"),
        has_model=True,
        has_vectors=True,
        chat_apps=("wechat", "qq"),
        writes=True,
        zone="IST-5:30",
        comes=0.35,
        keeps=5,
    ),
    "hermit": Person(sources=("feeds", "catalog"), comes=0.6),
}
