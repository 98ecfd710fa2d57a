"""What a tool is, and how one is made from a skill or an operation."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any, TypeAlias

import attrs
from attrs import frozen

from gateway.bridge.declaring import PREFIX, Call, Json, Skill
from gateway.bridge.reading import arguments_of
from gateway.bridge.running import answer_of
from gateway.operations import wire
from gateway.operations.operation import Effect, Operation
from gateway.operations.schemas import for_a_model


@frozen
class Asker:
    """The agent that is calling, and its way to the operations."""

    name: str
    call: Call


View: TypeAlias = Callable[[Asker, Json], Awaitable[Json]]


@frozen
class Tool:
    name: str
    description: str
    input_schema: Json
    # It can perform no other.
    operations: tuple[Operation, ...]
    # Checks the arguments, so that bad ones are refused without opening the home.
    read: Callable[[Json], Json]
    view: View
    # It may contact a platform, a website or a model's server.
    reaches_outside: bool = False
    # A write that can replace or take away what the user has, though none of its operations is a deletion.
    overwrites: bool = False
    # A write that does nothing more when it is sent again.
    is_repeatable: bool = False

    @property
    def is_read_only(self) -> bool:
        return all(one.effect is Effect.READS for one in self.operations)

    @property
    def is_destructive(self) -> bool:
        return self.overwrites or any(one.effect is Effect.DELETES for one in self.operations)

    @property
    def is_idempotent(self) -> bool:
        return self.is_repeatable or all(one.effect is not Effect.WRITES for one in self.operations)

    async def answer(self, asker: Asker, arguments: Json) -> Json:
        async def declared(operation: Operation, /, **request: Any) -> Json:
            assert operation in self.operations, f"{self.name} does not declare {operation.name}"
            return await asker.call(operation, **request)

        return await self.view(Asker(asker.name, declared), arguments)


def of_skill(skill: Skill, *, overwrites: bool, is_repeatable: bool) -> Tool:
    async def view(asker: Asker, arguments: Json) -> Json:
        return asdict(await answer_of(skill, arguments, asker.call))

    return Tool(
        skill.name,
        skill.description,
        skill.input_schema,
        tuple(skill.operations),
        partial(arguments_of, skill),
        view,
        skill.reaches_outside,
        overwrites,
        is_repeatable,
    )


def of_operation(
    name: str,
    description: str,
    operations: Operation | tuple[Operation, ...],
    inputs: Mapping[str, str],
    *,
    request: type | None = None,
    view: View | None = None,
    **hints: bool,
) -> Tool:
    """`inputs` describes the fields of the request that an agent may set. It cannot reach the others."""
    first, *rest = operations if isinstance(operations, tuple) else (operations,)
    shape = request or first.request
    fields = for_a_model(shape)
    properties = {
        field: fields[field] | ({"description": about} if about else {}) for field, about in inputs.items()
    }
    required = [field.name for field in attrs.fields(shape) if field.default is attrs.NOTHING]
    schema = {"type": "object", "properties": properties, **({"required": required} if required else {})}

    def read(given: Json) -> Json:
        if unknown := [key for key in given if key not in inputs]:
            raise wire.BadFields([([key[:40]], "no such argument") for key in unknown[:5]])
        checked: Any = wire.read(given, shape)
        return {field: getattr(checked, field) for field in inputs}

    async def as_it_is(asker: Asker, arguments: Json) -> Json:
        return await asker.call(first, **arguments)

    return Tool(PREFIX + name, description, schema, (first, *rest), read, view or as_it_is, **hints)
