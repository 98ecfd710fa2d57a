"""Bangumi: the identity of its links."""

import re
from urllib.parse import SplitResult

from actors.contracts.source import Source
from storage.records import Identity
from storage.wording import Text


def from_id(content_id: str) -> Identity | None:
    link = f"https://bgm.tv/subject/{content_id}"
    return Identity("bangumi", content_id, link, "subject") if content_id.isdecimal() else None


def identify(url: SplitResult) -> Identity | None:
    subject = re.match(r"/subject/(\d+)", url.path)
    return from_id(subject[1]) if subject else None


SOURCE = Source(
    "bangumi",
    Text("Bangumi", "Bangumi"),
    aliases=("bgm",),
    hosts=(
        "bgm.tv",
        "bangumi.tv",
        "chii.in",
    ),
    cover_hosts=("lain.bgm.tv",),
    identify=identify,
    from_id=from_id,
    title_suffix=r" \| Bangumi 番组计划",
)
