"""An archive as people read it: its status in words, and its Markdown as HTML that can do nothing."""

from html import escape
from typing import Any

from actors.contracts.platforms import web_url
from storage.archives import Archive, Status
from storage.wording import Text

LABELS = {
    Status.PENDING: Text("排队中", "Waiting"),
    Status.FETCHING: Text("正在抓取", "Fetching"),
    Status.ARCHIVED: Text("已存档", "Archived"),
    Status.AWAITING: Text("待补正文", "Needs its text"),
    Status.FAILED: Text("没有成功", "Failed"),
}
_NOTES = {
    Status.PENDING: Text("{why}稍后会自动重试。", "{why} It will be tried again."),
    Status.AWAITING: Text(
        "{why}链接已留下，可以把正文粘贴进来。", "{why} The link is kept, and you can paste its text."
    ),
}


def note_on(archive: Archive) -> Text:
    why = archive.task.note
    if why is None or archive.status is Status.FETCHING:
        return Text("", "")
    return _NOTES[archive.status].fill(why=why) if archive.status in _NOTES else why


def as_html(markdown: str) -> str:
    """Tags stay text, and links lead only to the web. A picture is a link: loading it would tell its site."""
    from markdown_it import MarkdownIt

    class WebLinksOnly(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(web_url(url))

    reader = WebLinksOnly("commonmark", {"html": False}).enable("table")
    reader.add_render_rule("image", _picture)
    return str(reader.render(markdown))


def _picture(_renderer: object, tokens: Any, index: int, *_: object) -> str:
    picture, before = tokens[index], [token.type for token in tokens[:index]]
    words = escape("".join(child.content for child in picture.children or ()))
    if before.count("link_open") > before.count("link_close"):
        return f'<span class="picture">{words}</span>'
    return f'<a class="picture" href="{escape(picture.attrs["src"])}">{words}</a>'
