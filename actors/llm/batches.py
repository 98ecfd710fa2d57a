"""Asks about many rows at once, and gets as many good answers as it can at a bounded price."""

import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from attrs import Factory, define, frozen

from actors.llm.calls import Completion, Fault, Image, ModelFailure
from actors.llm.orders import reads_like_orders
from actors.llm.packs import Prompt, Section, instructions
from actors.llm.replies import find_items, items_schema, sketch
from storage.wording import Text

A = TypeVar("A")

# Sends a prompt, and reads the reply with the function that it is given.
Ask: TypeAlias = Callable[[Prompt, Callable[[Completion], dict[int, A]]], Awaitable[dict[int, A]]]

# How many replies may leave a row out before it is given up.
TRIES = 3
# The wrapper and a code fence, and then each item's id and braces.
WRAPPER_TOKENS = 24
ITEM_TOKENS = 8

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_SEPARATORS = str.maketrans("|｜│", "///")
_UNUSABLE = Text(
    "模型没有按要求的格式作答。如果经常这样，请换用更强的模型。",
    "The model did not answer in the form that was asked for. If this keeps happening, choose a stronger model.",
)


@frozen
class Row:
    fields: tuple[str, ...]
    image: Image | None = None


@define
class Answers(Generic[A]):
    """Rows go by their index."""

    answers: dict[int, A] = Factory(dict)
    # Rows that cannot be asked about: they give orders, or are refused or too long even alone.
    set_aside: set[int] = Factory(set)
    # Why the other rows have no answer.
    failure: ModelFailure | None = None


def prompt_about(
    sections: Sequence[Section], rows: Sequence[Row], shape: type, tokens_per_row: int
) -> Prompt:
    schema = items_schema(shape)
    numbered = list(enumerate(rows, 1))
    pictured = ",".join(str(number) for number, row in numbered if row.image)
    return Prompt(
        [
            *sections,
            Section("format", f"{instructions(__package__, 'rows')} {sketch(schema)}", stable=True),
            Section("rows", "\n".join(_line(number, row) for number, row in numbered)),
        ],
        WRAPPER_TOKENS + (ITEM_TOKENS + tokens_per_row) * len(rows),
        schema,
        images=[row.image for row in rows if row.image],
        caption=f"The images belong, in order, to rows {pictured}.",
        divisible=len(rows) > 1,
    )


def read_items(shape: type[A], count: int, completion: Completion) -> dict[int, A]:
    """The answers by their row's place in the prompt, from 0."""
    if items := find_items(completion.text, shape, range(1, count + 1)):
        return {number - 1: item for number, item in items.items()}
    raise ModelFailure(Fault.UNUSABLE_REPLY, _UNUSABLE)


async def ask_in_batches(
    ask: Ask[A], sections: Sequence[Section], rows: Sequence[Row], shape: type[A], tokens_per_row: int
) -> Answers[A]:
    got = Answers[A](set_aside={at for at, row in enumerate(rows) if reads_like_orders("|".join(row.fields))})
    askable = [at for at in range(len(rows)) if at not in got.set_aside]
    # Each batch goes with the number of replies that have left it out.
    waiting = [(askable, 0)] if askable else []
    while waiting:
        batch, misses = waiting.pop()
        # A reply that fell short may have run out of room.
        prompt = prompt_about(sections, [rows[at] for at in batch], shape, tokens_per_row * (1 + misses))
        try:
            items = await ask(prompt, partial(read_items, shape, len(batch)))
        except ModelFailure as failure:
            if failure.fault is Fault.UNUSABLE_REPLY and misses + 1 < TRIES:
                waiting += [(half, misses + 1) for half in _halves(batch)]
            elif failure.fault not in (Fault.CONTENT, Fault.TOO_LONG):
                got.failure = failure
                break
            elif len(batch) > 1:
                waiting += [(half, misses) for half in _halves(batch)]
            else:
                got.set_aside.update(batch)
            continue
        got.answers |= {batch[place]: item for place, item in items.items()}
        missing = [at for at in batch if at not in got.answers]
        if missing and misses + 1 < TRIES:
            waiting.append((missing, misses + 1))
        elif missing:
            got.failure = ModelFailure(Fault.UNUSABLE_REPLY, _UNUSABLE)
    return got


def _line(number: int, row: Row) -> str:
    fields = (_BREAKS.sub(" ", field).strip().translate(_SEPARATORS) for field in row.fields)
    return "|".join([str(number), *fields])


def _halves(batch: list[int]) -> list[list[int]]:
    """The first half last, where it is taken first."""
    middle = len(batch) // 2
    return [half for half in (batch[middle:], batch[:middle]) if half]
