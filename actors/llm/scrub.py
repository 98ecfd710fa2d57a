"""Takes secrets and personal numbers out of what is sent to a model.

Every pattern starts only at the edge of a run or has a bounded length, so the time is linear. They are ASCII
patterns, since `\\b` would otherwise see no edge beside a Chinese character. None but the private key's crosses
a line or a `|`, so one row of a batch cannot swallow another.
"""

import ipaddress
import re
from collections.abc import Callable
from functools import cache, partial
from itertools import cycle

# Not inside a longer word, number or decimal.
_START = r"(?<![A-Za-z0-9_])(?<!\d\.)"
_END = r"(?![A-Za-z0-9_]|\.\d)"
_VALUE = r"""[^\s|&;"'<>\x80-\U0010ffff]"""
_BREAK = r"(?:\s|\\[rn])"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
# A card's first four digits, which are never a year.
_ISSUER = r"(?:2[2-7]|[3-6]\d)\d\d"
_SECRET_NAME = r"(?:api[_ -]?key|(?:access|secret|private)[_-]?key|secret|token|sessdata|bili_jct|密钥|令牌)"
_PASSWORD_NAME = r"(?:password|passwd|pwd|密码|口令)"
_IS = r"""["']?[ \t]{0,3}[:=：是为][ \t]{0,3}["']?"""
_VERSION_BEFORE = re.compile(
    r"(?:\bv|\bver|version|build|update|patch|firmware|版本号?|固件|驱动|补丁|(?:更新|升级)[至到]?)[\s.:：]*$",
    re.I | re.A,
)
_VERSION_AFTER = re.compile(r"\s?(?:正式|测试|最新)?(?:版|更新|补丁|固件|推送|[集季期部])")
_ID_WEIGHTS = (7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)


def _always(_found: re.Match[str]) -> bool:
    return True


def _is_no_plain_word(found: re.Match[str]) -> bool:
    """Tells `password: hunter2` from the title `Password: Explained`."""
    value = found[0].removeprefix(found["kept"]).rstrip(".,!?:")
    return "=" in found["kept"] or not value.replace("-", "").isalpha() or len(value) > 20


def _has_a_digit(found: re.Match[str]) -> bool:
    return any(map(str.isdigit, found[0]))


def _is_resident_id(found: re.Match[str]) -> bool:
    total = sum(int(digit) * weight for digit, weight in zip(found[0], _ID_WEIGHTS, strict=False))
    # An id with a slip in it still gives away a birthplace and a birthday.
    return "10X98765432"[total % 11] == found[0][-1].upper() or bool(
        re.match(r"\d{6}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])", found[0])
    )


def _is_card(found: re.Match[str]) -> bool:
    digits = [int(digit) for digit in found[0] if digit.isdigit()]
    luhn = sum(sum(divmod(digit * factor, 10)) for digit, factor in zip(reversed(digits), cycle((1, 2))))
    return luhn % 10 == 0


def _is_no_version(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 16) : found.start()]
    if _VERSION_BEFORE.search(before) or _VERSION_AFTER.match(found.string, found.end()):
        return False
    # As in 4.2.0.207: few addresses look like that, and most versions do.
    major, *minor = found[0].split(".")
    return len(major) > 1 or "0" not in minor


def _is_ipv6(found: re.Match[str]) -> bool:
    try:
        ipaddress.IPv6Address(found[0])
    except ValueError:
        return False
    return len(found[0]) > 6 and _has_a_digit(found)


# What stands in, the pattern, and a last check. A group named `kept` stays.
_KINDS: tuple[tuple[str, str, Callable[[re.Match[str]], bool]], ...] = (
    (
        "[private key]",
        rf"-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY[A-Z ]{{0,6}}-----"
        rf"(?:{_BREAK}*+(?:[A-Za-z0-9+/=]{{16,}}+|(?:Proc-Type|DEK-Info): [\w,-]+))*+"
        rf"(?:(?:{_BREAK}*+[A-Za-z0-9+/=]{{1,15}}+){{0,2}}{_BREAK}*+-----END [A-Z ]{{1,40}}-----)?",
        _always,
    ),
    ("[login]@", r"(?P<kept>://)[^\s/|?#\x80-\U0010ffff]{1,512}@", _always),
    ("[key]", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*", _always),
    (
        "[key]",
        r"(?<![A-Za-z0-9])(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|gsk_|xai-|npm_)[\w-]{16,}",
        _has_a_digit,
    ),
    (
        "[key]",
        r"\b(?:AIza[\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:LTAI|AKID)\w{12,}|(?:ghp|hf)_[A-Za-z]{30,})",
        _always,
    ),
    ("[key]", r"(?P<kept>\b(?i:bearer|authorization: basic) )[\w.~+/=-]{12,}", _is_no_plain_word),
    ("[key]", rf"(?P<kept>(?i:{_SECRET_NAME}){_IS}){_VALUE}{{8,}}", _is_no_plain_word),
    ("[key]", rf"(?P<kept>(?i:{_PASSWORD_NAME}){_IS}){_VALUE}{{4,}}", _is_no_plain_word),
    ("[key]", rf"(?P<kept>[?&](?i:key|auth|sig|sign|signature)=){_VALUE}{{8,}}", _always),
    ("[email]", r"(?<![\w.%+-])[\w.%+-]++@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}", _always),
    ("[id number]", rf"{_START}[1-9]\d{{16}}[\dXx]{_END}", _is_resident_id),
    ("[id number]", rf"{_START}(?<!-)\d{{3}}-\d\d-\d{{4}}(?!-){_END}", _always),
    # The longest grouping is tried apart, so that a number after a card of sixteen does not hide it.
    ("[card]", rf"{_START}{_ISSUER}(?:[ -]\d{{4}}){{3}}[ -]\d{{3}}{_END}", _is_card),
    (
        "[card]",
        rf"{_START}(?<!/){_ISSUER}(?:\d{{9,15}}|(?:[ -]\d{{4}}){{3}}|[ -]\d{{6}}[ -]\d{{4,5}}){_END}",
        _is_card,
    ),
    (
        "[phone]",
        rf"(?:(?<=(?i:tel))|(?<=(?i:[vw]x))|{_START})(?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{{4}}[ -]?\d{{4}}{_END}",
        _always,
    ),
    ("[phone]", rf"{_START}\+[1-9](?:[ ()-]{{0,2}}\d){{9,14}}{_END}", _always),
    ("[phone]", rf"{_START}(?:0\d{{2,3}}[ -]|\(0\d{{2,3}}\) ?)[2-9]\d{{2,3}} ?\d{{4}}{_END}", _always),
    ("[phone]", rf"{_START}(?:\([2-9]\d\d\) ?|[2-9]\d\d[-.])\d{{3}}[-.]\d{{4}}{_END}", _always),
    ("[ip]", rf"{_START}(?:{_OCTET}\.){{3}}{_OCTET}{_END}", _is_no_version),
    ("[ip]", r"(?<!\w)(?:[0-9A-Fa-f]{1,4}:|::)(?:[0-9A-Fa-f]{0,4}:){1,7}[0-9A-Fa-f]{0,4}(?![\w:])", _is_ipv6),
)


def scrub(text: str) -> str:
    for pattern, replacement in _compiled():
        text = pattern.sub(replacement, text)
    return text


def holds_a_secret(text: str) -> bool:
    """A key, a password or a login, as opposed to a personal number."""
    scrubbed = scrub(text)
    return any(scrubbed.count(mark) > text.count(mark) for mark in ("[private key]", "[key]", "[login]"))


@cache
def _compiled() -> list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]]:
    return [
        (re.compile(pattern, re.ASCII), partial(_replacement, stand_in, is_real))
        for stand_in, pattern, is_real in _KINDS
    ]


def _replacement(stand_in: str, is_real: Callable[[re.Match[str]], bool], found: re.Match[str]) -> str:
    return found.groupdict().get("kept", "") + stand_in if is_real(found) else found[0]
