"""The extension as a zip that already knows this daemon's address."""

import io
import zipfile
from functools import partial

from quart import Quart, Response, request

from actors.tree import Tree
from gateway.api.caller import caller
from gateway.api.replies import refusal_reply
from gateway.web.extension_builds import Browser, Builds, files_for
from storage.wording import Cause, Refusal, Text

_NOT_BUILT = Text(
    "还没有可以下载的扩展。请在终端运行 openbiliclaw extension。",
    "There is no extension to download yet. Run `openbiliclaw extension` in a terminal.",
)


def add_extension_download(app: Quart, tree: Tree) -> None:
    blocking = tree.around.world.blocking

    @app.get("/extension/openbiliclaw-<any(chromium, firefox):browser>.zip")
    async def download(browser: Browser) -> Response:
        packed = await blocking(partial(_zipped, browser, caller().provenance.own_origin))
        if packed is None:
            return refusal_reply(tree, Refusal(_NOT_BUILT, Cause.MISSING))
        return Response(packed, content_type="application/zip", headers={"Content-Disposition": "attachment"})

    @app.context_processor
    async def tell_the_page() -> dict[str, bool]:
        is_asked = request.path.rstrip("/") == "/extension"
        return {"has_build": is_asked and await blocking(partial(Builds().find, "chromium")) is not None}


def _zipped(browser: Browser, address: str) -> bytes | None:
    if (build := Builds().find(browser)) is None:
        return None
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_for(build, address).items():
            archive.writestr(name, content)
    return packed.getvalue()
