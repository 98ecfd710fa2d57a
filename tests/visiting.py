"""The real app in-process, called as this computer's page, a phone, another page or an extension would."""

from contextlib import asynccontextmanager

import httpx
import trio

from gateway.daemon import create_app
from gateway.operations import table
from tests.in_process import product

PASSWORD = "正确的 horse battery"
HERE, ON_THE_LAN = "http://127.0.0.1:8420", "http://192.168.1.5:8420"
EXTENSION = "chrome-extension://" + "a" * 32
KEY = "obc_ext_0123abcd." + "k" * 43


class Door:
    """No socket is opened: the addresses are only what the app is told."""

    def __init__(self, app):
        self.app, self.server = app, create_app(app.tree, "the token", trio.Event())
        # A file is read in a thread, and meanwhile the virtual clock would run out.
        self.server.config["RESPONSE_TIMEOUT"] = None

    def client(self, address="127.0.0.1", url=HERE, **headers):
        transport = httpx.ASGITransport(self.server, client=(address, 50_000))
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return httpx.AsyncClient(transport=transport, base_url=url, headers=named)

    def phone(self, address="192.168.1.20", **headers):
        return self.client(address, ON_THE_LAN, **headers)

    async def logged_in(self, address="192.168.1.20"):
        """As the mobile app does it."""
        phone = self.phone(address)
        assert (await log_in(phone)).json()["ok"]
        phone.headers.update({"Origin": ON_THE_LAN, "X-OBC-Auth": "1"})
        return phone

    async def paired(self):
        extension = self.client(Origin=EXTENSION)
        await extension.post("/api/extension/knock", json={"key": KEY})
        [knock] = (await self.app(table.NETWORK))["knocks"]
        await self.app(table.PAIR, id=knock["id"])
        extension.headers["Authorization"] = f"Bearer {(await exchange(extension, KEY)).json()['token']}"
        return extension


async def log_in(client, password=PASSWORD):
    return await client.post("/api/auth/login", json={"password": password})


async def exchange(client, key):
    return await client.post("/api/auth/extension-token", json={"key": key})


async def status_of(client, path="/api/rules"):
    return (await client.get(path)).status_code


@asynccontextmanager
async def door(folder, server="", *, password=PASSWORD, **options):
    async with product(folder, settings=server and f"[server]\n{server}", **options) as app:
        if password:
            await app(table.SWITCH_PASSWORD, enabled=True, password=password)
        yield Door(app)
