"""The real program, with one more route by which a test calls `save_natively`."""

import runpy

from attrs import evolve
from quart import request

from gateway.api.extension import socket
from storage.saved import SavedList

add_socket = socket.add_extension_socket


def add_socket_and_route(app, tree, *others):
    add_socket(app, tree, *others)

    @app.post("/api/save-natively")
    async def save():
        asked = await request.get_json()
        identity = tree.around.platforms.identify(asked["url"])
        link = tree.supplies[identity.platform].link
        # Some sites are given half a minute between two pages.
        link.source = evolve(link.source, pacing=evolve(link.source.pacing, gap_s=0))
        result = await link.save_natively(identity, SavedList(asked["to"]))
        return {"outcome": result.outcome}


if __name__ == "__main__":
    socket.add_extension_socket = add_socket_and_route
    runpy.run_module("openbiliclaw", run_name="__main__")
