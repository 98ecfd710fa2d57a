"""Tells a page from what a site shows in its place: a captcha, a login, or a notice that it has gone."""

import re
from urllib.parse import urlsplit

from actors.library.archive.extracted import Extracted
from storage.wording import Text

# A page that says more than this is about captchas or logins, and is not one.
LONGEST_NOTICE = 400
# Less than this, on a page with scripts, is their shell.
SHORTEST_BODY = 80
SHORTEST_ARTICLE = 20

CHECK = Text("网站要求人机验证。", "The site asks for a check that only a person can pass.")
LOGIN = Text("这个页面要登录或获得许可才能看。", "The page needs a login or a permission.")
GONE = Text(
    "网站说这篇内容已被删除或无法查看。", "The site says that this has been deleted or cannot be shown."
)

_CHECK = re.compile(
    r"环境异常|完成验证|安全验证|人机验证|滑动验证|拖动.{0,6}滑块|验证码(?:中间页|拦截)"
    r"|请输入.{0,6}验证码|访问过于频繁|访问异常|请求存在异常"
    r"|just a moment|checking your browser|(?:verify|confirm)(?:ing)? (?:that )?you(?: are|'re) (?:a )?human"
    r"|(?:not|are you) a robot|(?:solve|complete|enter) the captcha|^captcha$|unusual traffic|access denied"
    r"|you(?: have|'ve) been blocked",
    re.IGNORECASE | re.MULTILINE,
)
_LOGIN = re.compile(
    r"请先?登录|登录后(?:即可|才能|可|继续)?(?:查看|阅读|访问|浏览)|请在微信客户端打开|无权限?(?:访问|查看)"
    r"|visitor system|(?:log ?in|sign ?in|subscribe) to (?:continue|read|view|see)"
    r"|(?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"该内容已被发布者删除|此内容(?:因违规|被多人投诉|发送失败).{0,20}无法查看|此[账帐]号已被屏蔽"
    r"|链接已过期|^参数错误|(?:页面|内容|文章)不存在|^(?:404|page) not found$",
    re.IGNORECASE | re.MULTILINE,
)
_LOGIN_ADDRESS = re.compile(r"^(?:passport|login|accounts?|sso)\.|/(?:log-?in|sign-?in|sso)(?:[/.]|$)", re.I)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|requires?|turn on|without) javascript|(?:启用|开启) ?javascript", re.I
)


def wall(page: Extracted, url: str, *, was_redirected: bool) -> Text | None:
    parts = urlsplit(url)
    if was_redirected and "captcha" in parts.path.lower():
        return CHECK
    if was_redirected and _LOGIN_ADDRESS.search(f"{parts.hostname}{parts.path}"):
        return LOGIN
    if len(page.text) > LONGEST_NOTICE:
        return None
    # A short article's comment box may ask for a login too, so the rest counts only where there is no body.
    has_body = len(page.text) >= SHORTEST_BODY
    said = "\n".join((page.title, page.text, "" if has_body else page.all_words))
    known = ((_CHECK, CHECK), (_GONE, GONE), (_LOGIN, LOGIN))
    found = next((why for pattern, why in known if pattern.search(said)), None)
    return found or (LOGIN if page.asks_for_password and not has_body else None)


def is_shell(page: Extracted) -> bool:
    """Whether scripts have yet to draw it."""
    asks = len(page.text) <= LONGEST_NOTICE and _NEEDS_SCRIPTS.search(page.text)
    shortest = SHORTEST_ARTICLE if page.kind == "article" else SHORTEST_BODY
    return page.has_scripts and bool(asks or len(page.text) < shortest)
