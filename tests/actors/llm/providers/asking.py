"""A provider before a stand-in model, called the way that its caller does."""

import pytest

from actors.llm.calls import Fault, Message, ModelFailure, Request
from actors.llm.providers import provider_for
from storage.settings import InstanceSettings
from tests.standins.network import virtual_world

KEY = "sk-very-secret-0123"
SCHEMA = {
    "type": "object",
    "properties": {"kind": {"type": "string", "enum": ["cooking", "music"]}},
    "required": ["kind"],
}
both_wires = pytest.mark.parametrize("wire", ["openai", "anthropic"])
streamed_or_not = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


def provider(
    server, wire="openai", base_url="https://llm.example", *, key=KEY, host="llm.example", **settings
):
    instance = InstanceSettings(wire, base_url, model="small", **settings)
    return provider_for(instance, key, virtual_world({host: server}))


def request(text="Hello", system="Be brief.", reply_tokens=50, **options):
    return Request(system, (Message("user", text),), reply_tokens, **options)


class Ear(list):
    async def __call__(self, piece):
        self.append(piece)


async def ask(provider, asked=None, *, avoided=(), streamed=False):
    return await provider.complete(asked or request(), frozenset(avoided), Ear() if streamed else None)


async def failure(provider, asked=None, **options):
    with pytest.raises(ModelFailure) as raised:
        await ask(provider, asked, **options)
    assert KEY not in repr(raised.value.text)
    return raised.value


async def step_down(provider, asked, **options):
    """The completion, and the options that had to be avoided for it, in order."""
    avoided = []
    while True:
        try:
            return await ask(provider, asked, avoided=avoided, **options), avoided
        except ModelFailure as failed:
            if failed.fault is not Fault.OPTION:
                raise
            assert failed.avoid not in ("", *avoided)
            avoided.append(failed.avoid)
