"""Pages for a user to browse: the least markup by which each site's adapter finds its way, and nothing real."""

import io
import json
import wave
from dataclasses import dataclass, field

from tests.standins.network import body_of

TITLE, CARD_TITLE, CREATOR = "手冲咖啡入门", "为什么我不喜欢早起", "豆子老师"
VIDEO_S = 120

_PAGE = """<!doctype html><meta charset="utf-8"><title>{title}</title>
<style>video, .bar {{ display: block; width: 300px; height: 40px; background: gray }}</style>
<body>{body}<p><button id="press">不喜欢</button> <a id="marker" href="{marker}">.</a>
<div id="feed" style="height: 100px; overflow: auto"><div style="height: 3000px"></div></div>
<div style="height: 5000px"></div>
<script>
// As a single-page site does, it follows no link by itself.
addEventListener("click", (event) => event.target.closest("a") && !window.followsLinks && event.preventDefault());
// Whatever is pressed next sends the request that has been made ready.
addEventListener("click", () => {{ window.answer = window.ready?.(); window.ready = undefined; }});
window.byFetch = async ({{ url, method, body }}) => (await fetch(url, {{ method, body }})).text();
window.byXhr = ({{ url, method, body }}) => new Promise((answered) => {{
  const request = new XMLHttpRequest();
  request.open(method, url);
  request.onloadend = () => answered(request.responseText);
  request.send(body);
}});
</script>"""

_PLAYER = """<div id="{frame}"><video src="/video.wav"></video><div class="bar {bar}"></div></div>
<video id="preview" src="/video.wav"></video>
<script>
const video = document.querySelector("video");
const toggle = () => (video.paused ? video.play() : video.pause());
video.onclick = toggle;
document.querySelector(".bar").onclick = () => {{ video.currentTime = 90; }};
onkeydown = ({{ key }}) => {{ if (key === "ArrowRight") video.currentTime += 5; if (key === "k") toggle(); }};
</script>"""


@dataclass
class BrowsedSite:
    """An ASGI app for all of a site's hosts. Every page is the same, and every write gets `reply`."""

    name: str
    hosts: list[str]
    # The links to the open item, to the one on a card, to a third, and to a search for {query}.
    item: str
    card: str
    marker: str
    search: str
    private: str
    page_title: str
    body: str
    # Whether the site's own scripts use XMLHttpRequest.
    uses_xhr: bool = False
    reply: tuple[int, str] = (200, "{}")
    writes: list = field(default_factory=list)

    @property
    def home(self):
        return f"https://{self.hosts[0]}/"

    async def __call__(self, scope, receive, send):
        status, kind, content = 200, "text/html", self._page().encode()
        headers = [(b"access-control-allow-" + what, b"*") for what in (b"origin", b"headers", b"methods")]
        if scope["method"] in ("POST", "PUT", "DELETE"):
            self.writes.append(
                (scope["method"], scope["path"], dict(scope["headers"]), await body_of(receive))
            )
            status, kind, content = self.reply[0], "application/json", self.reply[1].encode()
        elif scope["path"] == "/video.wav":
            # A browser seeks only where it may ask for a range.
            whole = _silence()
            start = int(dict(scope["headers"]).get(b"range", b"bytes=0-")[6:].partition(b"-")[0])
            status, kind, content = 206, "audio/wav", whole[start:]
            headers.append((b"content-range", f"bytes {start}-{len(whole) - 1}/{len(whole)}".encode()))
        headers += [(b"content-type", kind.encode()), (b"content-length", str(len(content)).encode())]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": content})

    def answer_with(self, reply, status=200):
        self.reply = status, reply if isinstance(reply, str) else json.dumps(reply)

    def _page(self):
        return _PAGE.format(
            title=self.page_title, body=self.body.replace("CARD", self.card), marker=self.marker
        )


def _silence():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * VIDEO_S)
    return file.getvalue()


def browsed_sites():
    note = "https://www.xiaohongshu.com/explore/65000000000000000000000"
    sites = [
        BrowsedSite(
            "bilibili",
            [f"{host}.bilibili.com" for host in ("www", "api", "search", "message")],
            "https://www.bilibili.com/video/BV17x411w7KC/?vd_source=SECRET",
            "https://www.bilibili.com/video/BV1L9Uoa9EUx",
            "https://www.bilibili.com/video/av3",
            "https://search.bilibili.com/all?keyword={query}",
            "https://message.bilibili.com/",
            f"{TITLE}_哔哩哔哩_bilibili",
            f"""<h1 class="video-title">{TITLE}</h1>
            <a class="staff-name" href="//space.bilibili.com/421">别人</a>
            <a class="up-name" href="//space.bilibili.com/42/">{CREATOR}</a>
            <div class="bili-video-card"><a id="card" href="CARD">12:30 <i class="bili-watch-later">+</i></a>
            <h3 class="bili-video-card__info--tit">{CARD_TITLE}</h3></div>"""
            + _PLAYER.format(frame="bilibili-player", bar="bpx-player-progress-area"),
            uses_xhr=True,
        ),
        BrowsedSite(
            "xiaohongshu",
            ["www.xiaohongshu.com", "edith.xiaohongshu.com"],
            f"{note}a?xsec_token=AB%3D&xsec_source=pc_feed&share_id=SECRET",
            f"{note}b?xsec_token=CD%3D",
            f"{note}c",
            "https://www.xiaohongshu.com/search_result?keyword={query}",
            "https://www.xiaohongshu.com/notification",
            "小红书 - 你的生活指南",
            f"""<div id="noteContainer"><div id="detail-title">{TITLE}</div>
            <a class="name" href="/user/profile/42?xsec_token=x">{CREATOR}</a></div>
            <section class="note-item"><a hidden href="{note}b"></a><a id="card" class="cover" href="CARD">图</a>
            <span class="title">{CARD_TITLE}</span></section>""",
            uses_xhr=True,
        ),
        BrowsedSite(
            "douyin",
            ["www.douyin.com", "www-hj.douyin.com"],
            "https://www.douyin.com/jingxuan?modal_id=7400000000000000001&did=SECRET",
            "https://www.douyin.com/video/7400000000000000002",
            "https://www.douyin.com/note/7400000000000000003",
            "https://www.douyin.com/search/{query}?type=general",
            "https://www.douyin.com/chat",
            "抖音",
            f"""<div data-e2e="feed-active-video"><p data-e2e="video-desc">{TITLE}</p>
            <p id="byline" data-e2e="feed-video-nickname">@{CREATOR}</p></div>
            <div data-aweme-id="1"><a id="card" href="CARD">图</a><p data-e2e="video-desc">{CARD_TITLE}</p></div>""",
            uses_xhr=True,
        ),
        BrowsedSite(
            "youtube",
            ["www.youtube.com"],
            "https://www.youtube.com/watch?v=aaaaaaaaaa1&si=SECRET",
            "https://www.youtube.com/shorts/aaaaaaaaaa2",
            "https://www.youtube.com/watch?v=aaaaaaaaaa3",
            "https://www.youtube.com/results?search_query={query}",
            "https://www.youtube.com/account_privacy",
            f"(3) {TITLE} - YouTube",
            f"""<div id="owner"><ytd-channel-name><a href="/@beans">{CREATOR}</a></ytd-channel-name>
            <button id="byline">Subscribe</button></div>
            <yt-lockup-view-model><a id="card" href="CARD">12:30</a><h3>{CARD_TITLE}</h3></yt-lockup-view-model>"""
            + _PLAYER.format(frame="movie_player", bar="ytp-progress-bar-container"),
        ),
        BrowsedSite(
            "twitter",
            ["x.com"],
            "https://x.com/beans/status/1900000000000000001?t=SECRET",
            "https://x.com/lark/status/1900000000000000002",
            "https://x.com/i/status/1900000000000000003",
            "https://x.com/search?q={query}",
            "https://x.com/messages/1-2",
            "X",
            f"""<article data-testid="tweet" tabindex="-1"><p data-testid="tweetText">{TITLE}</p></article>
            <article data-testid="tweet"><a id="card" href="CARD">2h</a>
            <p data-testid="tweetText">{CARD_TITLE}</p></article>
            <div data-testid="DMDrawer"><a id="whispered" href="/pal/status/1900000000000000009">看这个</a></div>
            <textarea id="draft"></textarea><input id="password" type="password">""",
            uses_xhr=True,
        ),
        BrowsedSite(
            "zhihu",
            ["www.zhihu.com", "api.zhihu.com"],
            "https://www.zhihu.com/question/7/answer/1900000000000000001?utm_psn=SECRET",
            "https://zhuanlan.zhihu.com/p/1900000000000000002",
            "https://www.zhihu.com/question/3",
            "https://www.zhihu.com/search?type=content&q={query}",
            "https://www.zhihu.com/question/7/write",
            f"(2 封私信 / 5 条消息) {TITLE} - 知乎",
            f"""<a class="UserLink-link" href="/people/beans">{CREATOR}</a>
            <div class="ContentItem"><h2 class="ContentItem-title">
            <a id="card" href="CARD">{CARD_TITLE}</a></h2></div>""",
        ),
        BrowsedSite(
            "reddit",
            ["www.reddit.com"],
            "https://www.reddit.com/r/coffee/comments/ab1/pour_over/?share_id=SECRET",
            "https://www.reddit.com/r/sleep/comments/ab2/early/",
            "https://www.reddit.com/comments/ab3/",
            "https://www.reddit.com/r/coffee/search/?q={query}",
            "https://www.reddit.com/message/inbox",
            f"{TITLE} : r/coffee",
            f"""<div class="masthead"><h1>r/coffee</h1><button id="byline">Join</button></div>
            <shreddit-post><a id="card" slot="title" href="CARD">{CARD_TITLE}</a></shreddit-post>""",
        ),
        BrowsedSite(
            "weibo",
            ["weibo.com", "s.weibo.com", "m.weibo.cn"],
            "https://weibo.com/42/Qyj0ifs0m?refer_flag=SECRET",
            "https://m.weibo.cn/detail/5200000000000002",
            "https://m.weibo.cn/status/5200000000000003",
            "https://s.weibo.com/weibo?q={query}",
            "https://m.weibo.cn/message",
            "微博正文 - 微博",
            f"""<article><div class="detail_wbtext_4CRf9">{TITLE}</div></article>
            <div class="card-wrap"><a id="card" href="CARD">昨天</a><p class="txt">{CARD_TITLE}</p></div>""",
            uses_xhr=True,
        ),
    ]
    return {site.name: site for site in sites}
