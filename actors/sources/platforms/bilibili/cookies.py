"""Login cookies, from whatever form they came in to one header that is safe to send."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from storage.secrets import Secret

# A browser holds many more, which only track the user.
_KEPT = ("SESSDATA", "bili_jct", "DedeUserID", "DedeUserID__ckMd5", "buvid3")
_VALUE = re.compile(r"[\w,*.~+/=-]{1,2000}", re.ASCII)
_BARE_SESSION = re.compile(r"\w+,\d+,[^;]+", re.ASCII)


def from_pasted(pasted: Secret) -> Secret | None:
    """Read a whole Cookie header, `SESSDATA=...`, or that value alone."""
    text = re.sub(r"(?i)^cookie:", "", _unwrapped(pasted.value))
    if _BARE_SESSION.fullmatch(_decoded(text)):
        return from_pairs([f"SESSDATA={text}"])
    return from_pairs(text.split(";"))


def from_pairs(pairs: Iterable[str]) -> Secret | None:
    """The header for these `name=value` texts. None unless a well-formed SESSDATA is among them."""
    given = {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs)}
    kept = {name: value for name in _KEPT if (value := encoded(given.get(name, "")))}
    if "SESSDATA" not in kept:
        return None
    return Secret("; ".join(f"{name}={value}" for name, value in kept.items()))


def value_in(cookie: Secret, name: str) -> str:
    return dict(pair.partition("=")[::2] for pair in cookie.value.split("; ")).get(name, "")


def encoded(value: str) -> str:
    """A value percent-encoded exactly once, or nothing if it holds what none of these cookies does."""
    plain = _decoded(value)
    return quote(plain, safe="*") if _VALUE.fullmatch(plain) else ""


def _decoded(value: str) -> str:
    # Twice, because some cookie exporters encode what was encoded already.
    return unquote(unquote(_unwrapped(value)))


def _unwrapped(text: str) -> str:
    return text.strip().strip("\"'")
