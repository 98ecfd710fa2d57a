"""Which pages of a browser's history are content. The rest is nobody's business, and is never stored."""

import re
from urllib.parse import SplitResult

from actors.contracts.platforms import WEB, Platforms, split_web_url, under
from actors.contracts.routes import is_local
from actors.sources.importers.reading import NOT_WEB, Skipped
from storage.records import Item
from storage.wording import Text

LOCAL = Skipped(Text("本机或内网的页面", "page on this computer or an intranet"))
PERSONAL = Skipped(
    Text("邮件、银行、账号、办公等私人页面", "mail, banking, account, work or other personal page")
)
SEARCH = Skipped(Text("搜索结果页", "page of search results"))
NO_CONTENT = Skipped(Text("首页、列表或没有标题的页面", "front page, listing or page with no title"))


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_INTRANET_ENDINGS = ("corp", "home", "intranet", "localdomain", "test")
_PERSONAL_HOST = re.compile(
    r"mail\d*\.|bank|porn|(?:^|[.-])"
    + _any_of(
        """accounts? admin app auth billing calendar chat cloud confluence console corp crm dashboard drive erp
        ehall gov hr id inbox internal intra intranet jira jwc? jwxt login meet meeting member my mychart oa oauth
        outlook pan passport patient pay payments? portal secure signin sso staging vpn wallet webvpn"""
    )
    + r"\d*[.-]"
)
_PERSONAL_SITES = """
    abchina.com abchina.com.cn alipay.com boc.cn ccb.com chase.com citi.com cmbchina.com coinbase.com binance.com
    fidelity.com hsbc.com hsbc.com.hk icbc.com.cn paypal.com psbc.com schwab.com spdb.com.cn tenpay.com
    unionpay.com wellsfargo.com wise.com
    12306.cn amazon.com booking.com ctrip.com jd.com pinduoduo.com taobao.com tmall.com
    1password.com aliyundrive.com alipan.com atlassian.net dingtalk.com doc.weixin.qq.com docs.qq.com dropbox.com
    feishu.cn figma.com icloud.com kdocs.cn larksuite.com live.com notion.so office.com sharepoint.com shimo.im
    slack.com trello.com work.weixin.qq.com yuque.com zoom.us
    discord.com facebook.com messenger.com qzone.qq.com telegram.org whatsapp.com wx.qq.com
    chatgpt.com claude.ai doubao.com kimi.com moonshot.cn perplexity.ai tongyi.com yuanbao.tencent.com
    amap.com fanyi.baidu.com map.baidu.com deepl.com google.com google.com.hk yiyan.baidu.com
""".split()  # noqa: SIM905
_PERSONAL_PATH = re.compile(
    "/"
    + _any_of(
        """accounts? admin auth authorize billing callback cart chat checkout dashboard inbox invite invoices?
        log_?in log_?out mail messages? messaging my notifications oauth2? orders? owa password pay payment
        register reset(?:[_-]password)? settings sign[_-]?in sign[_-]?up unsubscribe verify wp-admin"""
    )
    # An id too long to guess is often all that guards a shared document.
    + r"(?:[/.;]|$)|[a-z0-9]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-",
    re.IGNORECASE,
)
_PERSONAL_TITLE = re.compile(
    r"\w@[\w-]+\.[a-z]{2}|^(?:sign in|log ?in|inbox)\b|^(?:登录|登入|收件箱)|网上银行", re.IGNORECASE
)
_SEARCH = re.compile(
    r"//(?:search|so)\.|/search(?:[/?.]|$)|[?&]"
    + _any_of("q s wd word kw query keywords? search search_query")
    + "=",
    re.IGNORECASE,
)
# The parts of a query that say which page it is. Any other may be a secret.
_NAMING = re.compile(_any_of("id p aid tid mod page curid title __biz mid idx sn") + "=")


def content_at(url: str, title: str, platforms: Platforms) -> Item | Skipped:
    parts = split_web_url(url)
    if parts is None:
        return NOT_WEB
    identity = platforms.identify(url)
    assert identity is not None
    # What a platform knows as one of its items is content, and its address is rebuilt from its id.
    if not identity.content_id.startswith("url:"):
        return Item(identity, platforms.bare_title(identity, title))
    if reason := _objection(parts, title):
        return reason
    query = "&".join(filter(_NAMING.match, parts.query.split("&")))
    page = platforms.identify(parts._replace(query=query, fragment="").geturl())
    title = platforms.bare_title(identity, title)
    if page is None or page.platform != WEB or not title or not (parts.path.strip("/") or query):
        return NO_CONTENT
    return Item(page, title)


def _objection(parts: SplitResult, title: str) -> Skipped | None:
    host = (parts.hostname or "").rstrip(".")
    if is_local(host) or under(host, _INTRANET_ENDINGS) or parts.port not in (None, 80, 443):
        return LOCAL
    if _SEARCH.search(parts.geturl()):
        return SEARCH
    if parts.username or _PERSONAL_HOST.search(host) or under(host, _PERSONAL_SITES):
        return PERSONAL
    return PERSONAL if _PERSONAL_PATH.search(parts.path) or _PERSONAL_TITLE.search(title) else None
