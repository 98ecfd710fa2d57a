"""Which reader a document needs, judged by how it opens."""

import re
from collections.abc import Callable
from typing import TypeAlias

from actors.contracts.platforms import Platforms
from actors.sources.importers import (
    bookmarks,
    link_lists,
    opml,
    reddit_export,
    tables,
    takeout_html,
    takeout_json,
    takeout_playlists,
    takeout_subscriptions,
    x_archive,
)
from actors.sources.importers.contents import DAMAGED
from actors.sources.importers.document import Document
from actors.sources.importers.reading import Reading, Unfinished
from storage.wording import Refusal, Text

Reader: TypeAlias = Callable[[Document, Platforms], Reading]

SPREADSHEET = Text(
    "{name} 是电子表格或 Office 文档，请另存为 CSV。",
    "{name} is a spreadsheet or an Office document, so save it as CSV.",
)

_EXPORTS: tuple[tuple[Callable[[str], bool], Reader], ...] = (
    (x_archive.recognises, x_archive.read),
    (takeout_json.recognises, takeout_json.read),
    (bookmarks.recognises, bookmarks.read),
    (takeout_html.recognises, takeout_html.read),
    (opml.recognises, opml.read),
    (link_lists.is_pockets, link_lists.read),
    (takeout_subscriptions.recognises, takeout_subscriptions.read),
    (takeout_playlists.recognises, takeout_playlists.read),
    (reddit_export.recognises, reddit_export.read),
)
# Tables of passwords and of messages are full of links too.
_PRIVATE_HEADINGS = {"password", "loginpassword", "密码", "密碼", "threadid", "conversationtype"}
_PRIVATE_SCRIPT = re.compile(r"window\.YTD\.direct_?message", re.IGNORECASE)


def export_reader(opening: str) -> Reader | None:
    """For what a service or a browser wrote. Nothing else is looked for in an archive."""
    if _is_barred(opening):
        return None
    return next((reader for recognises, reader in _EXPORTS if recognises(opening)), None)


def read_document(document: Document, platforms: Platforms) -> Reading:
    """At most one Unfinished is yielded, and last."""
    reader = export_reader(document.opening)
    if reader is None and (_is_barred(document.opening) or not link_lists.recognises(document.opening)):
        raise not_accepted(_why_unknown(document).fill(name=document.name))
    for record, done in (reader or link_lists.read)(document, platforms):
        if document.whole or not isinstance(record, Unfinished):
            yield record, done
    if not document.whole:
        yield Unfinished(DAMAGED.fill(name=document.name)), 1.0


def not_accepted(why: Text) -> Refusal:
    return Refusal(
        Text(
            "{why}可以导入：浏览器的书签（HTML）或历史记录，Google Takeout 的 YouTube 数据，"
            "Reddit、X 或 Pocket 的导出文件，链接清单（文本或 CSV），以及订阅源列表（OPML）。",
            "{why} You can import a browser's bookmarks (HTML) or history, YouTube data from Google Takeout, "
            "an export from Reddit, X or Pocket, a list of links (text or CSV) or a list of feeds (OPML).",
        ).fill(why=why)
    )


def _is_barred(opening: str) -> bool:
    # Another kind of archive may hold text that would be recognised.
    return "\0\0" in opening[:200] or _is_private(opening)


def _is_private(opening: str) -> bool:
    def has_private_column(headings: set[str]) -> bool:
        return len(headings) > 2 and bool(headings & _PRIVATE_HEADINGS)

    # Only headings count, and they come before the first link.
    return bool(
        _PRIVATE_SCRIPT.match(opening) or tables.headed(opening.partition("://")[0], has_private_column)
    )


def _why_unknown(document: Document) -> Text:
    opening = document.opening
    if not document.whole:
        return DAMAGED
    if not opening:
        return Text("{name} 是空的。", "{name} is empty.")
    if _is_private(opening):
        return Text(
            "{name} 里是私信或密码，不会导入。",
            "{name} holds private messages or passwords, which are never imported.",
        )
    if "\0ustar" in opening[:300]:
        return Text("{name} 是 tar 压缩包，请先解压。", "{name} is a tar archive, so unpack it first.")
    if opening.startswith(("Rar!", "7z")):
        return Text(
            "{name} 是 RAR 或 7z 压缩包，请先解压。", "{name} is a RAR or 7z archive, so unpack it first."
        )
    if opening.startswith("window.YTD."):
        return Text(
            "X 的存档里只导入 like.js，不导入 {name}。",
            "Of X's archive, like.js is imported and {name} is not.",
        )
    return Text("无法识别 {name} 的格式。", "The format of {name} was not recognised.")
