"""Each site's adapter alone, on pages that are handed straight to the browser."""

import json
import subprocess

import pytest

from tests.browser.chromium import chromium
from tests.extension.conftest import ROOT
from tests.extension.watching import PLATFORMS

NOTE = "65ABCDEF0000000000000001"
ADDRESSES = {
    "bilibili": """www.bilibili.com/video/BV17x411w7KC/?p=2 m.bilibili.com/video/av170001 www.bilibili.com/bv17x411w7KC
        www.bilibili.com/video/av111298867365120/ www.bilibili.com/video/av0 www.bilibili.com/video/av9999999999999999
        www.bilibili.com/list/watchlater?bvid=BV1xx411c7mD www.bilibili.com/list/ml1?aid=2 www.bilibili.com/video/BV1x
        www.bilibili.com/?bvid=BV1xx411c7mD www.bilibili.com/bangumi/play/ep1 space.bilibili.com/2/video""",
    "xiaohongshu": f"""www.xiaohongshu.com/explore/{NOTE}?xsec_token=a www.xiaohongshu.com/discovery/item/{NOTE}
        www.xiaohongshu.com/search_result/{NOTE} www.xiaohongshu.com/user/profile/{NOTE} www.xiaohongshu.com/explore
        www.xiaohongshu.com/user/profile/{"b" * 24}/{NOTE} www.xiaohongshu.com/explore/{NOTE}0""",
    "douyin": """www.douyin.com/video/7400000000000000001 www.douyin.com/note/72 www.douyin.com/video/1?modal_id=2
        www.douyin.com/video/1?modal_id= www.douyin.com/search/5 www.douyin.com/jingxuan?modal_id=x""",
    "youtube": """www.youtube.com/watch?v=-aaaaaaaa_1&t=3 www.youtube.com/shorts/aaaaaaaaaa2 www.youtube.com/@beans
        www.youtube.com/live/aaaaaaaaaa3?v=aaaaaaaaaa4 www.youtube.com/watch?v=short""",
    "twitter": "x.com/a/status/1900000000000000001/photo/1 x.com/i/web/status/2 x.com/status x.com/home",
    "zhihu": """www.zhihu.com/question/7/answer/1900000000000000001 www.zhihu.com/question/7 zhuanlan.zhihu.com/p/8
        www.zhihu.com/pin/9 www.zhihu.com/zvideo/10 www.zhihu.com/people/beans/answers
        www.zhihu.com/question/waiting""",
    "reddit": """www.reddit.com/r/a/comments/AB1/slug/ old.reddit.com/r/a/comments/ab1/slug/C2/
        www.reddit.com/gallery/ab3 www.reddit.com/r/a/comments/ab1/comment/c2/ www.reddit.com/r/a/
        www.reddit.com/user/a/comments/""",
    "weibo": """weibo.com/42/Qyj0ifs0m weibo.com/42/z0JH2lOMb m.weibo.cn/detail/5200000000000002 weibo.com/42/Q00010001
        m.weibo.cn/status/Qyj0ifs0m weibo.com/u/1234567890 weibo.com/42/ZZZZZZZZZ weibo.com/42/profile""",
}
PHONE_FIELD = '<input type="tel">'
WALLS = [
    ("douyin", "/", "<title>验证码中间页</title>", "challenge"),
    ("douyin", "/", "<title>验证码中间页是什么 - 抖音</title><div id=captcha_container hidden></div>", None),
    ("douyin", "/", f'<div data-e2e="login-modal">{PHONE_FIELD}</div>', "logged_out"),
    ("douyin", "/", f'<div data-e2e="login-modal" hidden>{PHONE_FIELD}</div>', None),
    ("douyin", "/", f'<div data-e2e="login-modal">{PHONE_FIELD}<i class="dy-close"></i></div>', None),
    ("linuxdo", "/", "<title>请稍候…</title><script>window._cf_chl_opt = {}</script>", "challenge"),
    ("linuxdo", "/t/1", "<title>Just a moment...</title><p>A topic about Cloudflare</p>", None),
    ("weibo", "/", "<a href=/login>登录</a>", None),
    ("weibo", "/login", "", "logged_out"),
    ("xiaohongshu", "/website-login/captcha", "", "challenge"),
    ("xiaohongshu", "/explore", '<div role="dialog">操作频繁</div>', "challenge"),
    ("xiaohongshu", "/explore", '<div role="dialog"><p id="noteContainer">安全验证怎么过</p></div>', None),
    ("xiaohongshu", "/search_result", "<p>登录后查看搜索结果</p>", "logged_out"),
    ("zhihu", "/signin", "", "logged_out"),
    ("zhihu", "/account/unhuman", "", "challenge"),
    ("zhihu", "/question/1", '<div class="signFlowModal"><button aria-label="关闭"></button></div>', None),
    ("twitter", "/i/flow/login", "", "logged_out"),
    ("twitter", "/account/access", "", "challenge"),
    ("reddit", "/", "<h1>whoa there, pardner!</h1>", "challenge"),
    ("reddit", "/", "<shreddit-app>whoa there, pardner!</shreddit-app>", None),
    ("youtube", "/sorry/index", "", "challenge"),
    ("bilibili", "/", '<div class="geetest_panel_box">拖动滑块</div>', "challenge"),
]


@pytest.fixture(scope="module")
def adapter(built):
    """Opens a page, and gives the value of an expression in which `site` is the adapter of this name."""
    files = (ROOT / "extension" / "src" / "sites").iterdir()
    listed = ", ".join(f'require("./extension/src/sites/{file.name}").default' for file in files)
    options = {"bundle": True, "stdin": {"contents": f"window.sites = [{listed}]", "resolveDir": "."}}
    bundle = f"require('esbuild').buildSync({json.dumps(options)})"
    script = subprocess.run(["node", "-e", bundle], cwd=ROOT, check=True, capture_output=True).stdout.decode()
    with chromium() as browser:
        page = browser.new_page()
        page.add_init_script(script)

        def evaluate(name, expression, path="/", html=""):
            page.route("**", lambda route: route.fulfill(body=html, content_type="text/html; charset=utf-8"))
            page.goto(f"https://site.test{path}")
            return page.evaluate(f"((site) => {expression})(sites.find((site) => site.name === '{name}'))")

        yield evaluate


@pytest.mark.parametrize("name", ADDRESSES)
def test_an_adapter_gives_an_address_the_id_that_the_daemon_does(adapter, name):
    urls = [f"https://{address}" for address in ADDRESSES[name].split()]
    ids = [PLATFORMS.identify(url).content_id for url in urls]
    expected = [None if one.startswith("url:") else one for one in ids]
    assert None in expected and any(expected)
    assert adapter(name, f"{urls}.map((url) => site.capture.itemAt(new URL(url)))") == expected


@pytest.mark.parametrize(("name", "path", "html", "wall"), WALLS)
def test_a_wall_is_told_from_a_page_that_only_looks_like_one(adapter, name, path, html, wall):
    assert adapter(name, "site.wall(document)", path, html) == wall
