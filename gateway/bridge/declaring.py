"""What a skill of the bridge is. `capabilities` loads this, so the operation table is loaded only when asked."""

import importlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from storage.wording import Text

if TYPE_CHECKING:
    from gateway.operations.operation import Effect, Operation

Json: TypeAlias = dict[str, Any]
Kind: TypeAlias = Literal["string", "integer", "number", "boolean", "array", "string or number"]

PREFIX = "openbiliclaw_"


class Call(Protocol):
    """Performs an operation of the table, wherever the actors are. It raises `Refusal`."""

    def __call__(self, operation: "Operation", /, **request: Any) -> Awaitable[Json]: ...


@dataclass(frozen=True)
class Input:
    name: str
    about: Text
    kind: Kind = "string"
    is_required: bool = False
    default: str | int | None = None
    choices: tuple[str, ...] = ()
    least: int | None = None
    most: int | None = None
    # A number over `most`, up to this, is taken as `most`.
    tolerated: int | None = None
    # In characters.
    longest: int | None = None
    # Where the flag is not the name with dashes.
    spelled: str = ""
    # It is left out of the schema.
    is_flag_only: bool = False

    @property
    def flag(self) -> str:
        return self.spelled or f"--{self.name.replace('_', '-')}"

    @property
    def schema(self) -> Json:
        stated = {
            "type": self.kind.split(" or ") if " or " in self.kind else self.kind,
            "description": self.about.en,
            "items": {"type": "string"} if self.kind == "array" else None,
            "enum": list(self.choices) or None,
            "default": self.default,
            "minimum": self.least,
            "maximum": self.most,
            "maxLength": self.longest,
        }
        return {key: value for key, value in stated.items() if value is not None}


@dataclass(frozen=True)
class Skill:
    command: str
    # "module.function" under `views`. The function's name, after the prefix, is the skill's.
    view: str
    about: Text
    # Their names in the table. The view can perform no other.
    performs: tuple[str, ...]
    inputs: tuple[Input, ...] = ()
    # It may contact a platform, or wait for a model.
    reaches_outside: bool = False

    @property
    def name(self) -> str:
        return PREFIX + self.view.partition(".")[2]

    @property
    def description(self) -> str:
        return self.about.en

    @property
    def input_schema(self) -> Json:
        listed = [one for one in self.inputs if not one.is_flag_only]
        schema: Json = {"type": "object", "properties": {one.name: one.schema for one in listed}}
        required = [one.name for one in listed if one.is_required]
        return schema | {"required": required} if required else schema

    @property
    def operations(self) -> "list[Operation]":
        from gateway.operations.table import OPERATIONS

        return [OPERATIONS[name] for name in self.performs]

    @property
    def effect(self) -> "Effect":
        """The gravest of its operations'."""
        from gateway.operations.operation import Effect

        return max((one.effect for one in self.operations), key=list(Effect).index, default=Effect.READS)

    def load_view(self) -> Callable[..., Awaitable[Any]]:
        module, function = self.view.split(".")
        view: Callable[..., Awaitable[Any]] = getattr(
            importlib.import_module(f"gateway.bridge.views.{module}"), function
        )
        return view
