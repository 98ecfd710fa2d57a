"""Zhihu's pages and the user's own lists, with invented answers in the site's shapes."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.standins.browser import saw
from tests.standins.loaded_pages import loaded

SITE = "https://www.zhihu.com"
ME, CREATOR, QUESTION = "wo-12", "song-ci", 77
# More than a double holds exactly, and sent as a bare number.
FIRST_ID = 1_936_787_046_304_842_490
ROWS_PER_PAGE = 2


def answer(number):
    return {
        "type": "answer",
        "id": FIRST_ID + number,
        "url": f"https://api.zhihu.com/answers/{FIRST_ID + number}",
        "question": {"id": QUESTION, "title": "宋词该从哪里读起？"},
        "excerpt": f"先读<em>小令</em> {number}",
        "author": {"name": "词客", "url_token": CREATOR},
        "created_time": 1_700_000_000 + number,
        "voteup_count": 5,
    }


def article(number):
    return answer(number) | {"type": "article", "question": None, "title": f"词牌小考 {number}"}


def history_row(number):
    extra = {
        "content_type": "answer",
        "content_token": str(FIRST_ID + number),
        "question_token": str(QUESTION),
    }
    return {
        "data": {
            "extra": extra | {"read_time": 1_790_000_000 - number},
            "header": {"title": "宋词该从哪里读起？"},
        }
    }


def initial_data(state):
    return (
        "script#js-initialData",
        f'<script id="js-initialData">{json.dumps({"initialState": state})}</script>',
    )


class Zhihu:
    def __init__(self):
        self.numbers = [1, 2, 3]
        self.logged_in = True
        # The last parts of the paths that want a signature.
        self.signed = ()

    def __call__(self, task):
        if task.fetch:
            return saw(task, *((SITE + path, *self._get(urlsplit(path))) for path in task.fetch))
        entities, lists = self._load(urlsplit(task.url).path, task)
        responses = [
            (f"{SITE}/api/{path}", {"data": [*rows], "paging": {"is_end": True}})
            for path, rows in lists.items()
        ]
        if not self.logged_in:
            responses = [(url, {"error": {"code": 100}}, 401) for url, _ in responses]
        return loaded(task, *responses, html=initial_data({"entities": entities}))

    def _load(self, path, task):
        cards = [{"type": "feed", "target": answer(n)} for n in self.numbers]
        first_screen = {"answers": {str(FIRST_ID + n): answer(n) for n in self.numbers[:1]}}
        if path == "/search":
            return {}, {
                "v4/search_v3": ({"type": "search_result", "object": answer(n)} for n in self.numbers)
            }
        if path == "/":
            return first_screen, {"v3/feed/topstory/recommend": cards[1:]}
        if path == "/hot":
            hot = ({"target": {"type": "question", "id": n, "title": f"问题 {n}？"}} for n in self.numbers)
            return {}, {"v3/feed/topstory/hot-lists/total": hot}
        if path == f"/people/{CREATOR}/answers":
            return first_screen, {f"v4/members/{CREATOR}/answers": map(answer, self.numbers[1:])}
        if path == f"/people/{CREATOR}/posts":
            return {}, {f"v4/members/{CREATOR}/articles": (article(n + 10) for n in self.numbers)}
        if path == f"/question/{QUESTION}":
            return first_screen, {f"v4/questions/{QUESTION}/feeds": cards[1:]}
        number = path.rpartition("/")[2]
        comments = (
            {"content": f"<p>评论 {n}</p>", "like_count": n, "author": {"name": "读者"}} for n in self.numbers
        )
        opened = {f"v4/comment_v5/answers/{number}/root_comment": comments} if task.press else {}
        return {"answers": {number: answer(int(number) - FIRST_ID)}}, opened

    def _get(self, url):
        name = url.path.rpartition("/")[2]
        if not self.logged_in:
            return {"error": {"code": 100}}, 401
        if name in self.signed:
            return {"error": {"code": 10003, "message": "请求参数异常"}}, 403
        if name == "me":
            return {"url_token": ME, "name": "我"}, 200
        rows = {
            "collections": [{"id": 9, "title": "诗词"}],
            "read_history": [*map(history_row, self.numbers)],
            "activities": [
                {"verb": "MEMBER_VOTEUP_ANSWER", "created_time": 1_780_000_000 - n, "target": answer(n)}
                for n in self.numbers
            ],
            "items": [{"content": article(n)} for n in self.numbers],
            "followees": [{"url_token": f"author-{n}", "name": f"作者 {n}"} for n in self.numbers],
        }[name]
        end = int(parse_qs(url.query)["offset"][0]) + ROWS_PER_PAGE
        paging = {
            "is_end": end >= len(rows),
            "next": f"https://api.zhihu.com{url.path}?offset={end}&limit=20",
        }
        return {"data": rows[end - ROWS_PER_PAGE : end], "paging": paging}, 200
