"""The identity of Weibo's links. A post's number is its id, and the desktop site writes it in base 62."""

import re
import string
from urllib.parse import SplitResult

from storage.records import Identity
from storage.wording import Text

NAME = "weibo"
LABEL = Text("微博", "Weibo")
SITE = "https://m.weibo.cn"
REFERER = "https://weibo.com/"
USER_ID = re.compile(r"[0-9]{1,20}")

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase
_POST_PATH = re.compile(r"/(?:detail|status|comment|[0-9]+)/(\w+)/?")


def from_id(content_id: str) -> Identity | None:
    number = content_id if re.fullmatch(r"[1-9][0-9]{11,19}", content_id) else _from_base_62(content_id)
    return Identity(NAME, number, f"{SITE}/detail/{number}", "post") if number else None


def identify(url: SplitResult) -> Identity | None:
    post = _POST_PATH.fullmatch(url.path)
    return from_id(post[1]) if post else None


def _from_base_62(bid: str) -> str:
    """From the right, each four characters stand for seven digits."""
    if not re.fullmatch(r"[1-9a-zA-Z][0-9a-zA-Z]{8,10}", bid):
        return ""
    groups = [
        sum(_DIGITS.index(digit) * 62**place for place, digit in enumerate(reversed(group)))
        for group in (bid[:-8], bid[-8:-4], bid[-4:])
    ]
    return "{}{:07}{:07}".format(*groups) if max(groups) < 10**7 else ""
