"""Runs one operation of the table against a tree."""

import importlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import trio

from actors.tree import Tree
from gateway.operations import wire
from gateway.operations.operation import Effect, Operation
from gateway.operations.table import WHILE_DEGRADED
from storage.wording import Cause, Language, Refusal, Text
from supervision.mailbox import ActorGone


async def perform(
    operation: Operation, tree: Tree, payload: object, language: Language, *, is_users: bool = True
) -> dict[str, Any]:
    """A write shows that the user is there, unless it is made unasked."""
    request: object = wire.read(payload, operation.request)
    if is_users and operation.effect is not Effect.READS:
        tree.around.presence.note_activity(tree.around.world.now())
    with telling_when_busy():
        await tree.settings.notice_edits()
        if operation not in WHILE_DEGRADED:
            tree.around.database.refuse_if_damaged()
            await tree.hold.released()
        response = await _handler(operation.name)(tree, request)
    assert isinstance(response, operation.response)
    return wire.write(response, language)


@contextmanager
def telling_when_busy() -> Iterator[None]:
    try:
        yield
    except (ActorGone, trio.TooSlowError) as error:
        raise Refusal(
            Text(
                "这部分功能正忙或正在重启，请稍后再试。",
                "That part is busy or restarting. Try again in a moment.",
            ),
            Cause.UNAVAILABLE,
        ) from error


@cache
def _handler(name: str) -> Callable[[Tree, Any], Awaitable[object]]:
    module, function = name.split(".")
    handler: Callable[[Tree, Any], Awaitable[object]] = getattr(
        importlib.import_module(f"gateway.operations.handlers.{module}"), function
    )
    return handler
