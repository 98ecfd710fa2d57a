"""Weibo's mobile API as a tab sees it, and its hot searches, with invented posts in the site's shapes."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.standins.browser import saw

ME, CREATOR = 1234567, 7654321
NOTHING = {"ok": 0, "msg": "这里还没有内容", "data": {"cards": []}}
POSTS_PER_PAGE = 2


def post_id(number):
    return str(5_000_000_000_000_000 + number)


def post(number):
    return {
        "id": post_id(number),
        "created_at": f"Sun Aug 09 13:45:{number:02} +0800 2026",
        "text": f'<a href="https://m.weibo.cn/search?containerid=1">#天文#</a> 今晚的月亮<br />第 {number} 张',
        "user": {"id": CREATOR, "screen_name": "拍月亮"},
        "attitudes_count": "100万+",
        "pics": [{"large": {"url": f"https://wx1.sinaimg.cn/large/{number}.jpg"}}],
    }


def cards(*posts):
    grouped = [{"card_type": 9, "mblog": one} for one in posts]
    return {
        "ok": 1,
        "data": {"cards": [{"card_type": 4}, *grouped[:1], {"card_type": 11, "card_group": grouped[1:]}]},
    }


class Weibo:
    def __init__(self):
        self.numbers = [1, 2, 3]
        self.logged_in = True

    def __call__(self, task):
        return saw(task, *((f"https://m.weibo.cn{path}", self._get(urlsplit(path))) for path in task.fetch))

    async def hot_searches(self, scope, receive, send):
        headers = dict(scope["headers"])
        is_welcome = headers.get(b"referer") == b"https://weibo.com/" and b"cookie" not in headers
        words = [{"word": "买它", "is_ad": 1}, *({"word": f"#热搜 {n}#"} for n in self.numbers)]
        await send({"type": "http.response.start", "status": 200 if is_welcome else 403, "headers": []})
        await send(
            {
                "type": "http.response.body",
                "body": json.dumps({"ok": 1, "data": {"realtime": words}}).encode(),
            }
        )

    def _get(self, url):
        if url.path == "/api/config":
            return {"ok": 1, "data": {"login": True, "uid": str(ME)} if self.logged_in else {"login": False}}
        if url.path == "/comments/hotflow":
            comments = [
                {"text": f"评论 {n}", "like_count": n, "user": {"screen_name": "路人"}} for n in self.numbers
            ]
            return {"ok": 1, "data": {"data": comments}} if comments else {"ok": 0}
        query = parse_qs(url.query)
        assert query.keys() == {"containerid", "page"}
        end = int(query["page"][0]) * POSTS_PER_PAGE
        numbers = self.numbers[end - POSTS_PER_PAGE : end]
        is_refused = query["containerid"] == ["230259"] and not self.logged_in
        return cards(*map(post, numbers)) if numbers and not is_refused else NOTHING
