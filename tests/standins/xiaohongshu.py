"""Xiaohongshu's pages, with invented notes in the site's shapes."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from tests.standins.loaded_pages import loaded

ME, CREATOR = "a" * 24, "b" * 24
API = "https://edith.xiaohongshu.com/api/sns/web"


def note_id(number):
    return f"{1_700_000_000 + number:08x}{number:016x}"


def card(number, user_id=CREATOR):
    return {
        "note_id": note_id(number),
        "xsec_token": f"token{number}=",
        "type": "normal",
        "display_title": f"阳台种菜第 {number} 天",
        "user": {"user_id": user_id, "nickname": "菜园子"},
        "cover": {"url": "", "url_default": f"http://sns-webpic-qc.xhscdn.com/1/2/{number}"},
        "interact_info": {"liked_count": "1.5万"},
    }


def row(number, user_id=CREATOR):
    inside = card(number, user_id)
    return {
        "id": inside.pop("note_id"),
        "xsec_token": inside.pop("xsec_token"),
        "model_type": "note",
        "note_card": inside,
    }


def answer(path, **data):
    return f"{API}/{path}", {"success": True, "code": 0, "msg": "成功", "data": data}


def camel_cased(state):
    return re.sub(r'_(\w)(?=\w*":)', lambda found: found[1].upper(), json.dumps(state))


class Xiaohongshu:
    def __init__(self):
        self.numbers = [1, 2, 3, 4]
        self.logged_in = True

    def __call__(self, task):
        url = urlsplit(task.url)
        me = {"user_id": ME, "nickname": "我", "guest": not self.logged_in}
        state = {"user": {"logged_in": self.logged_in, "user_info": me}}
        responses = self._load(url.path, parse_qs(url.query), task.scrolls, state) if self.logged_in else []
        return loaded(task, answer("v2/user/me", **me), *responses, state=camel_cased(state))

    def _load(self, path, query, scrolls, state):
        first, later = self.numbers[:2], self.numbers[2:]
        if path == "/search_result":
            items = {"items": [*map(row, self.numbers)]} if self.numbers else {}
            return [answer("v1/search/notes", has_more=False, **items)]
        if path == "/explore":
            state["feed"] = {"feeds": [*map(row, first)]}
            return [answer("v1/homefeed", items=[*map(row, later)])] if scrolls else []
        if path.startswith("/user/profile/"):
            index = ["note", "fav", "liked"].index(query.get("tab", ["note"])[0])
            state["user"]["notes"] = [[*map(row, first)] if tab == index else [] for tab in range(4)]
            state["user"]["note_queries"] = [{"has_more": bool(later) or tab != index} for tab in range(4)]
            more = ["v1/user_posted", "v2/note/collect/page", "v1/note/like/page"][index]
            return [answer(more, notes=[*map(card, later)], has_more=False)] if scrolls and later else []
        number = int(path[-16:], 16)
        assert query["xsec_token"] == [f"token{number}="]
        state["note"] = {"note_detail_map": {note_id(number): {"note": card(number) | {"desc": "先泡种子"}}}}
        comments = [
            {"content": f"评论 {n}", "like_count": str(n), "user_info": {"nickname": "邻居"}}
            for n in self.numbers
        ]
        return [answer("v2/comment/page", comments=comments, has_more=False)]
