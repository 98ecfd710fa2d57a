"""The sites as a task's tab meets them: real pages, which load the other stand-ins' data as the sheets say."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

import trio

from actors.contracts.browsing import BrowserTask
from tests.standins import bilibili_pages, youtube
from tests.standins.discourse import StandInDiscourse, topic
from tests.standins.douyin import Douyin
from tests.standins.json_site import as_json
from tests.standins.reddit import StandInReddit
from tests.standins.weibo import Weibo
from tests.standins.x import StandInX
from tests.standins.xiaohongshu import Xiaohongshu
from tests.standins.zhihu import Zhihu

BY_FETCH = "url => fetch(url, {method: 'POST', body: '{}'}).then(answer => answer.json())"
BY_XHR = "url => { const request = new XMLHttpRequest(); request.open('GET', url); request.send(); }"
# Each of a store's fields is a ref, whose watchers lead back to it.
AS_VUE_REFS = """for (const store of Object.values(__INITIAL_STATE__))
    for (const [name, value] of Object.entries(store))
        store[name] = {__v_isRef: true, _rawValue: value, _value: value, dep: {watched: store}};"""


@dataclass
class Reply:
    body: str = ""
    status: int = 200
    kind: str = "application/json"
    headers: dict = field(default_factory=dict)


def page(body="", script="", title="A page"):
    html = f"<!doctype html><title>{title}</title><body>{body}<script>{script}</script>"
    return Reply(html, kind="text/html; charset=utf-8")


class Served:
    """An ASGI app from a function of a whole address, and of whether the browser asks for it as a page."""

    def __init__(self, reply):
        self.reply = reply
        self.asked = []
        # An answer to one of these paths waits until the path is taken out.
        self.held = set()

    async def __call__(self, scope, receive, send):
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        query = scope["query_string"].decode()
        url = f"https://{headers['host']}{scope['raw_path'].decode()}{'?' * bool(query)}{query}"
        reply = Reply(status=404)
        if scope["path"] != "/favicon.ico":
            self.asked.append(url)
            reply = self.reply(url, "text/html" in headers.get("accept", ""))
        while scope["path"] in self.held:  # noqa: ASYNC110 - the test is in another thread
            await trio.sleep(0.05)
        sent = {"content-type": reply.kind, "access-control-allow-origin": "*", **reply.headers}
        encoded = [(name.encode(), value.encode()) for name, value in sent.items()]
        await send({"type": "http.response.start", "status": reply.status, "headers": encoded})
        await send({"type": "http.response.body", "body": reply.body.encode()})


def loading(site, request):
    """Its pages ask for their data in their first script. What they have not asked for is a plain GET."""
    responses = {}

    def reply(url, is_page):
        if not is_page:
            return responses.get(url) or _fetched(site, url)
        seen = site(BrowserTask("", url, capture=("",), state="state", html="script#js-initialData"))
        responses.update({one.url: Reply(one.body, one.status) for one in seen.responses})
        state = f"window.__INITIAL_STATE__ = {seen.state}; {AS_VUE_REFS}" if seen.state else ""
        html = seen.html.replace("<script ", '<script type="text/json" ')
        return page(html, f"{json.dumps([one.url for one in seen.responses])}.forEach({request}); {state}")

    return Served(reply)


def fetched_from(site):
    return Served(lambda url, is_page: page() if is_page else _fetched(site, url))


def _fetched(site, url):
    [response] = site(BrowserTask("", url, fetch=("/" + url.split("/", 3)[3],))).responses
    return Reply(response.body, response.status)


def _parameter(url, name):
    return parse_qs(urlsplit(url).query)[name][0]


def task_sites(bilibili, youtube_videos):
    """By host name."""

    def bilibili_results(url, _is_page):
        task = BrowserTask("", url, html=".bili-video-card")
        return page(bilibili_pages.ADVERT + bilibili_pages.SearchPage(bilibili)(task).html)

    def youtube_results(url, _is_page):
        rows = (row for row in youtube_videos if _parameter(url, "search_query") in row["title"])
        data = youtube.search_page([{"videoRenderer": youtube.renderer(row)} for row in rows])
        return page(script=f"var ytInitialData = {json.dumps(data)};")

    forum = StandInDiscourse()
    hit = {"topic_id": 1, "post_number": 1, "username": "mei", "blurb": "九十二度"}
    found = {"posts": [hit], "topics": [topic(1, "手冲咖啡的水温怎么选？")], "grouped_search_result": {}}
    forum.pages["/search.json"] = as_json(found)
    xiaohongshu, douyin = loading(Xiaohongshu(), BY_XHR), loading(Douyin(), BY_FETCH)
    return {
        "search.bilibili.com": Served(bilibili_results),
        "www.youtube.com": Served(youtube_results),
        "www.xiaohongshu.com": xiaohongshu,
        "edith.xiaohongshu.com": xiaohongshu,
        "www.douyin.com": douyin,
        "www-hj.douyin.com": douyin,
        "x.com": loading(StandInX(), BY_XHR),
        "www.zhihu.com": loading(Zhihu(), BY_FETCH),
        "www.reddit.com": fetched_from(StandInReddit()),
        "m.weibo.cn": fetched_from(Weibo()),
        "linux.do": fetched_from(forum.in_browser),
    }
