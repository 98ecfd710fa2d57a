"""Whole sites for real Chromium: one HTTPS port on loopback, which tells them apart by `Host`."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import trustme

from tests.standins.network import on_socket


class Websites(dict):
    """Host names to ASGI apps. It may be changed while the browser runs."""

    port = 0

    async def serve(self, scope, receive, send):
        if app := self.get(dict(scope["headers"]).get(b"host", b"").decode()):
            await app(scope, receive, send)
        elif scope["type"] == "http":
            await send({"type": "http.response.start", "status": 404, "headers": []})
            await send({"type": "http.response.body", "body": b""})


@contextmanager
def websites():
    sites = Websites()
    with tempfile.TemporaryDirectory() as folder:
        certificate = Path(folder) / "sites.pem"
        trustme.CA().issue_cert("stand-in.example").private_key_and_cert_chain_pem.write_to_path(certificate)
        with on_socket(sites.serve, certificate=certificate) as url:
            sites.port = int(url.rpartition(":")[2])
            yield sites
