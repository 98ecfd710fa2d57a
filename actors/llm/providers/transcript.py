"""One reply as it arrives, whole or in pieces, and the verdict on it."""

from collections.abc import Hashable
from typing import Literal

from actors.llm.calls import Completion, Fault, Listener, ToolCall, Usage
from actors.llm.providers import sentences
from actors.llm.providers.endpoint import Endpoint
from actors.llm.providers.options import ANY_FORMAT, TIGHT_CAP, Options, format_in
from actors.llm.providers.thinking import answer_so_far, opens_untagged, without_reasoning
from storage.packing import encodable

Ending = Literal["done", "cut_off", "filtered"]


class Transcript:
    def __init__(self, listener: Listener | None, *, untagged: bool = False) -> None:
        self.usage: Usage | None = None
        self.ending: Ending | None = None
        self._listener = listener
        self._untagged = untagged
        self._text = self._told = ""
        self._calls: dict[Hashable, ToolCall] = {}

    @property
    def opens_untagged(self) -> bool:
        return opens_untagged(self._text)

    async def add_text(self, piece: str) -> None:
        self._text += piece
        if self._listener is not None:
            await self._tell(answer_so_far(self._text, untagged=self._untagged))

    def add_call(self, place: Hashable, call_id: str, name: str, arguments: str) -> None:
        """A call's id and name come once, and its arguments in pieces."""
        known = self._calls.get(place, ToolCall("", "", ""))
        self._calls[place] = ToolCall(known.id or call_id, known.name or name, known.arguments + arguments)

    async def finish(self, endpoint: Endpoint, options: Options, avoided: frozenset[str]) -> Completion:
        text, usage = without_reasoning(self._text), self.usage
        calls = tuple(
            ToolCall(
                encodable(call.id) or f"call_{at}", encodable(call.name), encodable(call.arguments) or "{}"
            )
            for at, call in enumerate(self._calls.values())
        )
        if self.ending is None:
            raise endpoint.failure(Fault.UNREACHABLE, sentences.BROKE_OFF, usage=usage)
        if self.ending == "filtered":
            raise endpoint.failure(Fault.CONTENT, usage=usage)
        if text or calls:
            await self._tell(text)
            return Completion(encodable(text).rstrip(), usage, calls, cut_off=self.ending == "cut_off")
        if self.ending == "cut_off" and TIGHT_CAP in avoided:
            raise endpoint.failure(Fault.UNUSABLE_REPLY, sentences.ONLY_REASONING, usage=usage)
        if self.ending == "cut_off":
            raise endpoint.failure(Fault.OPTION, sentences.ONLY_REASONING, avoid=TIGHT_CAP, usage=usage)
        if format_in(options):
            # Each empty reply is paid for, so the other format is not tried.
            raise endpoint.failure(Fault.OPTION, avoid=ANY_FORMAT, usage=usage)
        raise endpoint.failure(Fault.UNUSABLE_REPLY, usage=usage)

    async def _tell(self, answer: str) -> None:
        if self._listener is not None and answer != self._told and answer.startswith(self._told):
            news, self._told = answer.removeprefix(self._told), answer
            await self._listener(encodable(news))
