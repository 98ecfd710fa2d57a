"""What is asked of a model and what comes back, whoever provides it."""

from collections.abc import Awaitable, Callable, Mapping
from enum import StrEnum
from typing import Any, Literal, Protocol, TypeAlias

from attrs import field, frozen

from storage.wording import Cause, Refusal, Text

JsonSchema: TypeAlias = Mapping[str, Any]
# Hears each piece of a reply as it arrives.
Listener: TypeAlias = Callable[[str], Awaitable[None]]


class Job(StrEnum):
    """What a call is for. Each job may have its own chain, and is counted apart."""

    SOUL = "soul"
    DISCOVERY = "discovery"
    EVALUATION = "evaluation"
    EXPRESSION = "expression"
    DIALOGUE = "dialogue"


class Priority(StrEnum):
    """How a call is admitted."""

    # A person is waiting for the answer.
    DIALOGUE = "dialogue"
    # Learning from the user's own corrections.
    CORRECTION = "correction"
    # The rest are background, in the order that they are served.
    SET_UP = "set_up"
    EXPRESSION = "expression"
    EVALUATION = "evaluation"
    SUPPLY = "supply"
    MAINTENANCE = "maintenance"

    @property
    def is_background(self) -> bool:
        return self not in (Priority.DIALOGUE, Priority.CORRECTION)

    @property
    def is_refill(self) -> bool:
        return self in (Priority.EXPRESSION, Priority.EVALUATION, Priority.SUPPLY)


@frozen
class Image:
    media_type: str
    data: bytes = field(repr=False)


@frozen
class Tool:
    name: str
    description: str
    parameters: JsonSchema


@frozen
class ToolCall:
    id: str
    name: str
    # JSON as the model wrote it, which may be malformed.
    arguments: str

    @property
    def written(self) -> str:
        return f"{self.name}({self.arguments})"


@frozen
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    images: tuple[Image, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    # For a tool's result: the call that it answers.
    tool_call_id: str = ""


@frozen
class Request:
    # What stays the same from call to call, which providers cache.
    system: str
    messages: tuple[Message, ...]
    reply_tokens: int
    # The reply should be one JSON object of this shape. Servers may ignore it, so replies are checked.
    schema: JsonSchema | None = None
    tools: tuple[Tool, ...] = ()
    temperature: float | None = None


@frozen
class Usage:
    # The cached tokens are part of the input, and reasoning is part of the output.
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens


@frozen
class Completion:
    # Without any reasoning.
    text: str
    # None if the server did not say.
    usage: Usage | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False


class Fault(StrEnum):
    # Only the user can mend these.
    KEY = "key"
    BALANCE = "balance"
    MODEL = "model"
    ADDRESS = "address"
    CERTIFICATE = "certificate"
    # Waiting may mend these.
    BUSY = "busy"
    UNREACHABLE = "unreachable"
    # Only another request can mend these.
    OPTION = "option"
    TOO_LONG = "too_long"
    CONTENT = "content"
    REQUEST = "request"
    UNUSABLE_REPLY = "unusable_reply"
    # Nothing was sent.
    NO_MODEL = "no_model"
    BUDGET = "budget"
    PAUSED = "paused"

    @property
    def needs_user(self) -> bool:
        return self in (Fault.KEY, Fault.BALANCE, Fault.MODEL, Fault.ADDRESS, Fault.CERTIFICATE)


class ModelFailure(Refusal):
    """Its sentence names the cause and the remedy, and never holds a key."""

    def __init__(
        self,
        fault: Fault,
        text: Text,
        *,
        retry_after_s: float | None = None,
        avoid: str = "",
        usage: Usage | None = None,
    ) -> None:
        super().__init__(text, Cause.UPSTREAM)
        self.fault = fault
        self.retry_after_s = retry_after_s
        # With `Fault.OPTION`: what to add to `avoided`, before trying again.
        self.avoid = avoid
        # Set if the attempt was paid for all the same.
        self.usage = usage


class Provider(Protocol):
    """One instance's wire protocol. Each method sends one request and raises only `ModelFailure`."""

    @property
    def context_tokens(self) -> int: ...

    async def complete(
        self, request: Request, avoided: frozenset[str], listener: Listener | None = None
    ) -> Completion:
        """`avoided` names the options that this server has refused. With a listener, the reply streams."""

    async def list_models(self) -> list[str]: ...
