"""How an actor answers an ask whose work may be refused."""

from collections.abc import Awaitable
from typing import TypeVar

from storage.wording import Cause, Refusal, Text
from supervision.mailbox import Reply

T = TypeVar("T")


async def answer(reply: Reply[T], work: Awaitable[T]) -> None:
    """A refusal goes back to the asker. Anything else is a bug, and crashes the actor."""
    try:
        reply(await work)
    except Refusal as refusal:
        reply.fail(refusal)


def about_the_request(refusal: Refusal) -> Text:
    """What to tell the user. A fault of ours is raised again, so that their whole message can be tried again."""
    if refusal.cause is Cause.UNAVAILABLE:
        raise refusal
    return refusal.text
