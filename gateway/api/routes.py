"""A route for every operation in the table, and the upload that feeds the import operation."""

import json
import shutil
from contextlib import suppress
from functools import partial

import trio
from quart import Quart, Response, request
from werkzeug.exceptions import HTTPException

from actors.tree import Tree
from gateway.api.caller import caller
from gateway.api.guard import as_told_to_caller
from gateway.api.replies import json_reply, language_of, refusal_reply
from gateway.operations import table
from gateway.operations.limits import DEEPEST, MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from gateway.operations.operation import Operation
from gateway.operations.performing import perform
from storage.home import cannot_write
from storage.wording import Cause, Refusal, Text

_UPLOAD = "upload"
_TOO_DEEP = Text(
    f"请求内容的嵌套超过了 {DEEPEST} 层。", f"The request body is nested more than {DEEPEST} levels deep."
)


def add_routes(app: Quart, tree: Tree) -> None:
    # Anything here was left by a daemon that was killed during an upload.
    shutil.rmtree(tree.home.uploads, ignore_errors=True)
    for operation in table.OPERATIONS.values():
        view = partial(_operate, operation, tree)
        rule = operation.path.replace("{", "<").replace("}", ">")
        app.add_url_rule(f"/api{rule}", operation.name, view, methods=[operation.method])
    app.add_url_rule("/api/import/upload", _UPLOAD, partial(_upload, tree), methods=["POST"])
    app.add_url_rule("/api/openapi.json", "openapi", _describe)
    app.before_request(_check_stated_length)

    @app.errorhandler(Refusal)
    async def refused(refusal: Refusal) -> Response:
        return refusal_reply(tree, refusal)

    @app.errorhandler(HTTPException)
    async def failed(error: HTTPException) -> Response:
        return json_reply({"detail": error.name}, error.code or 500)


async def _describe() -> Response:
    from gateway.api.openapi import document

    return json_reply(document())


async def _check_stated_length() -> None:
    limit = MAX_UPLOAD_BYTES if request.endpoint == _UPLOAD else MAX_JSON_BYTES
    if (request.content_length or 0) > limit:
        raise _too_large(limit)


async def _operate(operation: Operation, tree: Tree, **in_path: str) -> Response:
    payload = request.args.to_dict() if operation.method == "GET" else await json_body()
    payload = payload | in_path if isinstance(payload, dict) else payload
    try:
        answer = await perform(operation, tree, payload, language_of(tree, request))
    except Refusal as refusal:
        return refusal_reply(tree, refusal, operation.invalid_status, coded=operation.has_coded_errors)
    return json_reply(
        as_told_to_caller(answer), 202 if answer.get("outcome") == "processing" else operation.status
    )


async def json_body() -> object:
    body = bytearray()
    async for chunk in request.body:
        body += chunk
        if len(body) > MAX_JSON_BYTES:
            raise _too_large(MAX_JSON_BYTES)
    try:
        return json.loads(body) if body.strip() else {}
    except RecursionError:
        raise Refusal(_TOO_DEEP) from None
    except ValueError:
        raise Refusal(Text("请求内容不是有效的 JSON。", "The request body is not valid JSON.")) from None


async def _upload(tree: Tree) -> Response:
    """The body is the file itself. It waits in the home, not in memory, and is deleted afterwards."""
    path = tree.home.uploads / tree.around.world.new_id()
    try:
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            async with await trio.open_file(path, "wb") as file:
                async for chunk in request.body:
                    await file.write(chunk)
                    if await file.tell() > MAX_UPLOAD_BYTES:
                        raise _too_large(MAX_UPLOAD_BYTES)
        except OSError as error:
            raise cannot_write(path, error) from error
        name = request.args.get("name", "upload")
        payload = {"path": str(path), "name": name, "from_afar": not caller().can_manage}
        return json_reply(await perform(table.IMPORT, tree, payload, language_of(tree, request)))
    finally:
        # On Windows a reader may still hold it open. The next start clears it.
        with suppress(OSError):
            path.unlink()


def _too_large(limit: int) -> Refusal:
    size = limit // 2**20
    return Refusal(
        Text(f"内容超过了 {size} MB 的上限。", f"That is over the limit of {size} MB."), Cause.TOO_LARGE
    )
