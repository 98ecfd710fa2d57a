"""Asking a browser source one thing through its real link, and reading the real samples."""

import json

import pytest

from actors.contracts.source import Login
from storage.secrets import Secret
from tests.actors.sources.linked import linked
from tests.standins.network import virtual_world


@pytest.fixture
def ask(tmp_path):
    """Each call starts the link again, with the browser that it is given."""

    async def ask(name, browser, operation, *arguments, me=""):
        async with linked(name, tmp_path, virtual_world(), browser=browser) as link:
            if me:
                await link.set_login(Login(Secret(me), me))
            return await link.use(object, lambda client: getattr(client, operation)(*arguments))

    return ask


@pytest.fixture
def sample(shared):
    def read(path):
        text = (shared / "samples" / path).read_text(encoding="utf-8")
        return json.loads(text) if path.endswith(".json") else text

    return read
