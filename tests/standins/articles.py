"""Pages to archive: an article, what sites show in its place, and one that scripts draw."""

import io
from html import escape

from PIL import Image

from tests.standins.feeds import Answer, StandInSite

HTML = {"content-type": "text/html; charset=utf-8"}
TITLE = "手冲咖啡入门"
PARAGRAPHS = (
    "手冲咖啡的第一步是研磨，咖啡豆磨得太细会苦，磨得太粗又会发酸，所以先从砂糖的粗细试起。",
    "水温以九十二度为宜。先用少量热水闷蒸三十秒，等咖啡粉鼓起来，再从中心向外慢慢画圈注水。",
    "粉和水的比例是一比十五。做完以后记下每一次的味道，下一杯咖啡只改动一个条件，才知道是什么起了作用。",
    "滤纸要先用热水冲一遍，既能去掉纸的味道，也顺便温了杯子。新鲜的咖啡豆最好在一个月之内喝完。",
    "最后是耐心。同一包豆子从第一天到第三十天都在变化，每天早上的这一杯，味道本来就不会完全一样。",
)
RED = (220, 20, 20)


def page(body, title=TITLE, head=""):
    return Answer(
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head><body>{body}</body></html>",
        headers=HTML,
    )


def prose(*more):
    return "".join(f"<p>{escape(one)}</p>" for one in (*PARAGRAPHS, *more))


def article(title=TITLE, *more, menu="首页", markup=""):
    return page(
        f'<nav><a href="/">{menu}</a></nav><article><h1>{escape(title)}</h1>{prose(*more)}{markup}</article>'
        "<footer>版权所有</footer>",
        title,
        '<meta property="article:published_time" content="2024-05-06T08:00:00Z">',
    )


CAPTCHA = page("<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a>去验证</a>", "")
SHELL = page(
    '<div id="app"></div><noscript>Please enable JavaScript.</noscript><script src="/app.js"></script>'
)
WECHAT = page(
    f'<h1 id="activity-name">{TITLE}</h1><a id="js_name"> 咖啡研究所 </a><script>var ct = "1714950000";</script>'
    f'<div id="js_content" style="visibility: hidden; opacity: 0"><section>{prose()}</section>'
    '<div style="height: 2500px"></div><p><img data-src="/cup.png" width="1200" height="400"></p></div>'
    "<div>微信扫一扫 关注该公众号</div>",
    "",
    f'<meta property="og:title" content="{TITLE}">',
)


def library_site():
    site, picture = StandInSite(), io.BytesIO()
    Image.new("RGB", (8, 8), RED).save(picture, "PNG")
    drawing = f"document.querySelector('#app').innerHTML = `<article>{prose()}</article>`"
    site.pages |= {
        "/a": article(),
        "/captcha": CAPTCHA,
        "/shell": SHELL,
        "/s/wechat": WECHAT,
        "/app.js": Answer(drawing, headers={"content-type": "text/javascript; charset=utf-8"}),
        "/cup.png": Answer(picture.getvalue(), headers={"content-type": "image/png"}),
    }
    return site
