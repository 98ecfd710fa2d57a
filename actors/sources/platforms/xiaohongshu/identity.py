"""The identity of Xiaohongshu's links."""

import re
from urllib.parse import SplitResult, parse_qs, urlencode

from storage.records import Identity
from storage.wording import Text

NAME = "xiaohongshu"
LABEL = Text("小红书", "Xiaohongshu")
SITE = "https://www.xiaohongshu.com"
# Of notes and of users alike.
ID = re.compile(r"[0-9a-f]{24}")

_NOTE_PATH = re.compile(r"/(?:explore|discovery/item|search_result|user/profile/\w+)/(\w+)")


def from_id(note_id: str, token: str = "", issued_at: str = "") -> Identity | None:
    """A note does not open without its token, so the link keeps it. The key ignores it."""
    note_id = note_id.lower()
    if not ID.fullmatch(note_id):
        return None
    access = {"xsec_token": token} | ({"xsec_source": issued_at} if issued_at else {})
    query = f"?{urlencode(access)}" if token else ""
    return Identity(NAME, note_id, f"{SITE}/explore/{note_id}{query}", "note")


def identify(url: SplitResult) -> Identity | None:
    note = _NOTE_PATH.match(url.path)
    query = {name: values[0] for name, values in parse_qs(url.query).items()}
    return from_id(note[1], query.get("xsec_token", ""), query.get("xsec_source", "")) if note else None


def can_open(identity: Identity) -> bool:
    return identity.url.startswith(f"{SITE}/explore/") and "?xsec_token=" in identity.url
