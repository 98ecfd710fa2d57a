"""V2EX's open API and feeds."""

from html import escape

from tests.standins.feeds import Answer
from tests.standins.json_site import JsonSite, as_json


def topic(number, title, node=("programmer", "程序员"), author="mei"):
    return {
        "id": number,
        "title": title,
        "url": f"https://www.v2ex.com/t/{number}",
        "content": "**正文**",
        "content_rendered": "<p><strong>正文</strong></p>",
        "replies": 2,
        "created": 1_790_000_000 + number,
        "member": {"username": author},
        "node": {"name": node[0], "title": node[1]},
    }


class StandInV2ex(JsonSite):
    def __init__(self):
        super().__init__()
        self.topics = [
            topic(1, "家里的 NAS 怎么备份"),
            topic(2, "[开源] 写了一个记账工具"),
            topic(3, "机械键盘推荐", ("hardware", "硬件"), "lan"),
            topic(4, "云服务器一折", ("promotions", "推广")),
        ]
        self.replies = [
            {"content": "同问", "member": {"username": "lan"}},
            {"content": "看看 https://blog.example/restic", "thanks": 3, "member": {"username": "bo"}},
        ]

    def empty(self):
        self.topics, self.replies = [], []

    def reply(self, path, query):
        match path.split("/")[1:]:
            case ["api", "topics", "hot.json" | "latest.json"]:
                return as_json(self.topics)
            case ["api", "topics", "show.json"]:
                return as_json([one for one in self.topics if str(one["id"]) == query["id"]])
            case ["api", "replies", "show.json"]:
                return as_json(self.replies)
            case ["feed", "tab", _]:
                return _atom(self.topics)
            case ["feed", "member", "mei.xml"]:
                return _atom([one for one in self.topics if one["member"]["username"] == "mei"])
            case ["feed", name]:
                return _json_feed([one for one in self.topics if f"{one['node']['name']}.json" == name])
        return Answer("Not found", 404)


def _atom(topics):
    entries = (
        f"<entry><title>[{one['node']['title']}] {escape(one['title'])}</title><id>{one['id']}</id>"
        f'<link rel="alternate" href="{one["url"]}#reply2"/><published>2026-09-0{one["id"]}T08:00:00Z</published>'
        f"<author><name>{one['member']['username']}</name></author></entry>"
        for one in topics
    )
    return Answer(f'<feed xmlns="http://www.w3.org/2005/Atom"><title>V2EX</title>{"".join(entries)}</feed>')


def _json_feed(topics):
    items = [
        {
            "id": one["url"],
            "url": one["url"],
            "title": one["title"],
            "author": {"name": one["member"]["username"]},
        }
        for one in topics
    ]
    return as_json({"version": "https://jsonfeed.org/version/1", "title": "V2EX", "items": items})
