"""An archived page's files. Someone else's HTML is only ever a download, never a page of our origin."""

from pathlib import PurePath
from urllib.parse import quote

from quart import Quart, Response

from actors.library.archive.folders import HTML, MARKDOWN, SCREENSHOT
from actors.tree import Tree
from gateway.api.replies import refusal_reply
from storage.records import LARGEST_INTEGER
from storage.wording import Cause, Refusal, Text

_SERVED_AS = {
    MARKDOWN: ("text/markdown; charset=utf-8", "attachment"),
    HTML: ("application/octet-stream", "attachment"),
    SCREENSHOT: ("image/jpeg", "inline"),
}
_POLICY = "sandbox; default-src 'none'; frame-ancestors 'none'"
_NO_FILE = Text("这个存档没有这个文件。", "That archive has no such file.")


def add_archive_files(app: Quart, tree: Tree) -> None:
    @app.get(f"/archive/<int(max={LARGEST_INTEGER}):number>/<name>")
    async def archive_file(number: int, name: str) -> Response:
        try:
            archive = await tree.library.archivist.get(number)
        except Refusal as refusal:
            return refusal_reply(tree, refusal)
        if (content := await tree.library.archivist.shelves.file(archive, name)) is None:
            return refusal_reply(tree, Refusal(_NO_FILE, Cause.MISSING))
        content_type, disposition = _SERVED_AS[name]
        saved_as = quote(archive.task.folder + PurePath(name).suffix, safe="")
        headers = {
            "Content-Disposition": f"{disposition}; filename*=UTF-8''{saved_as}",
            "Content-Security-Policy": _POLICY,
        }
        return Response(content, content_type=content_type, headers=headers)
