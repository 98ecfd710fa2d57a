"""A backup as a download. It never holds logins or keys, since any program on this computer may ask."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import IO

import trio
from quart import Quart, Response

from actors.tree import Tree
from gateway.operations.handlers.backups import see_through
from storage.backups.making import PIECE_BYTES, Backup
from storage.home import cannot_write


def add_backup_download(app: Quart, tree: Tree) -> None:
    # Each needs room for two copies of the database.
    one_at_a_time = trio.Lock()

    async def pieces(file: IO[bytes]) -> AsyncIterator[bytes]:
        with file:
            while piece := await tree.around.world.blocking(lambda: file.read(PIECE_BYTES)):
                yield piece

    @app.post("/backup")
    async def download_backup() -> Response:
        backup = Backup(tree.home, tree.around.world.now())
        async with one_at_a_time:
            try:
                with ExitStack() as on_failure:
                    # The system removes it, however the download or this process ends.
                    file = on_failure.enter_context(tempfile.TemporaryFile(dir=tree.home.make_scratch()))
                    await see_through(tree, backup.write(file))
                    file.seek(0)
                    on_failure.pop_all()
            except OSError as error:
                raise cannot_write(tree.home.scratch, error) from error
        headers = {
            "Content-Disposition": f'attachment; filename="{backup.name}"',
            "Content-Length": str(backup.size),
            "X-Left-Out": str(len(backup.left_out)),
        }
        response = Response(pieces(file), content_type="application/zip", headers=headers)
        response.timeout = None
        return response
