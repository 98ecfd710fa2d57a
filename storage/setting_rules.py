"""What a setting accepts, and how that is put to the user. Each rule is a field's metadata."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any

from storage.wording import Text


def _rule(accepts: Callable[[Any], bool], expected: Text) -> dict[str, Any]:
    return {"accepts": accepts, "expected": expected}


def whole_number(low: int, high: int) -> dict[str, Any]:
    return _rule(
        lambda value: type(value) is int and low <= value <= high,
        Text(f"{low} 到 {high} 之间的整数", f"a whole number from {low} to {high}"),
    )


def one_of(*choices: str) -> dict[str, Any]:
    *others, last = (f'"{choice}"' for choice in choices)
    return _rule(
        lambda value: value in choices,
        Text(f"{'、'.join(others)} 或 {last}", f"{', '.join(others)} or {last}"),
    )


def address(*schemes: str) -> dict[str, Any]:
    starts = tuple(f"{scheme}://" for scheme in schemes)
    return _rule(
        lambda value: isinstance(value, str) and (value == "" or value.startswith(starts)),
        Text(f"以 {' 或 '.join(starts)} 开头的网址", f"an address that starts with {' or '.join(starts)}"),
    )


def trimmed(text: str) -> str:
    return text.strip()


def without_slash(address: str) -> str:
    return address.removesuffix("/")


def is_origin(value: object) -> bool:
    return isinstance(value, str) and bool(
        re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]+)?", value)
    )


def _is_network(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(ipaddress.ip_network(value))
    except ValueError:
        return False


def _list_of(accepts: Callable[[object], bool], example: str) -> dict[str, Any]:
    return _rule(
        lambda value: isinstance(value, list) and all(map(accepts, value)),
        Text(f'地址列表，如 ["{example}"]', f'a list of addresses, such as ["{example}"]'),
    )


def path(example: str) -> dict[str, Any]:
    """A path under a service's origin. It has `{jobId}` once if the example does."""
    holes = example.count("{jobId}")

    def accepts(value: object) -> bool:
        if not isinstance(value, str) or not value:
            return value == ""
        is_plain = (
            re.fullmatch(r"/(?!/)[^?#%\\{}\s]*", value.replace("{jobId}", "id")) and value.isprintable()
        )
        return bool(is_plain) and ".." not in value and value.count("{jobId}") == holes

    once = Text("，其中 {jobId} 恰好出现一次", ", and with {jobId} exactly once") if holes else ""
    expected = Text(
        '形如 "{example}" 的路径，不含 .. ? # % 和反斜杠{once}',
        'a path such as "{example}", with no .. ? # % or backslash{once}',
    )
    return _rule(accepts, expected.fill(example=example, once=once))


ORIGINS = _list_of(is_origin, "http://127.0.0.1:3080")
NETWORKS = _list_of(_is_network, "127.0.0.1")
SWITCH = _rule(lambda value: isinstance(value, bool), Text("true 或 false", "true or false"))
HOST = _rule(lambda value: isinstance(value, str) and value != "", Text("加引号的地址", "a quoted address"))
TEXT = _rule(lambda value: isinstance(value, str), Text("加引号的文字", "text in quotes"))
URL = address("http", "https")
KEY = _rule(
    lambda value: isinstance(value, str) and value.strip().isascii() and value.strip().isprintable(),
    Text("加引号的密钥，只含英文字母、数字和符号", "a quoted key of plain letters, digits and signs"),
)
NAMES = _rule(
    lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
    Text('名称列表，如 ["main"]', 'a list of names, such as ["main"]'),
)
TIME = _rule(
    lambda value: isinstance(value, str) and bool(re.fullmatch(r"(([01][0-9]|2[0-3]):[0-5][0-9])?", value)),
    Text('加引号的时间，如 "08:30"', 'a quoted time, such as "08:30"'),
)
NAMESPACE = _rule(
    lambda value: isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9_-]{0,64}", value)),
    Text("加引号的名称，只含英文字母、数字、- 和 _", "a quoted name of plain letters, digits, - and _"),
)
SCORE = _rule(
    lambda value: type(value) in (int, float) and 0 <= value <= 1,
    Text("0 到 1 之间的数", "a number from 0 to 1"),
)
SERVICE = _rule(
    lambda value: value == "" or (isinstance(value, str) and is_origin(value.removesuffix("/"))),
    Text(
        '不带路径的小写网址，如 "http://127.0.0.1:9000"',
        'an address in small letters with no path, such as "http://127.0.0.1:9000"',
    ),
)
FEW_ORIGINS = _rule(
    lambda value: isinstance(value, list) and len(value) <= 8 and all(map(is_origin, value)),
    Text(
        '最多 8 个地址的列表，如 ["http://127.0.0.1:9001"]',
        'a list of up to 8 addresses, such as ["http://127.0.0.1:9001"]',
    ),
)
LABEL = _rule(
    lambda value: isinstance(value, str) and len(value) <= 256 and value.isprintable(),
    Text("加引号的一行文字，最多 256 个字", "one quoted line of up to 256 characters"),
)
PRICE = _rule(
    lambda value: type(value) in (int, float) and 0 <= value < 10**6,
    Text("每百万 token 的价格", "a price for a million tokens"),
)
