"""The one way to build a prompt: sections with budgets, fitted to the window of the instance that is tried."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from importlib import resources
from itertools import accumulate

from attrs import asdict, evolve, field, frozen

from actors.llm.calls import Fault, Image, JsonSchema, Message, ModelFailure, Request, Tool
from actors.llm.scrub import scrub
from storage.traces import Part, Trim, Why
from storage.wording import Text

# A small cover. Providers charge from 85 to about this.
IMAGE_TOKENS = 500
# What a chat template adds to each message.
MESSAGE_TOKENS = 8

_DENSE = re.compile(r"[\n!-@\[-`{-~]")
_TOO_LONG = Text(
    "这次请求约需 {needed} 个 token，超出了模型 {window} 的上下文窗口。请调大 context_tokens，或换用窗口更大的模型。",
    "This request needs about {needed} tokens, and the model's window is {window}. "
    "Raise context_tokens, or choose a model with a larger window.",
)


@frozen
class Section:
    # For the trace. The model sees only the text.
    name: str
    # The most important lines come first, since trimming takes whole lines from the end.
    text: str
    # A section with no budget, as instructions are, is never trimmed.
    budget_tokens: int | None = None
    # The same from call to call, so it goes first, where providers cache it.
    stable: bool = False


@frozen
class Prompt:
    sections: Sequence[Section]
    reply_tokens: int
    schema: JsonSchema | None = None
    tools: Sequence[Tool] = ()
    # Earlier turns, which come between the stable sections and the others.
    history: Sequence[Message] = ()
    images: Sequence[Image] = ()
    # Says what the images are, and is left out with them.
    caption: str = field(default="", kw_only=True)
    # The asker can split it, and would rather do that than squeeze the sections that have budgets.
    divisible: bool = field(default=False, kw_only=True)


@frozen
class Pack:
    """A prompt as one instance will get it."""

    request: Request
    parts: tuple[Part, ...]
    trims: tuple[Trim, ...]
    input_tokens: int


@cache
def instructions(package: str, name: str) -> str:
    """The text of `name`.txt in the package's folder."""
    return (resources.files(package) / f"{name}.txt").read_text(encoding="utf-8").strip()


def estimate_tokens(text: str) -> int:
    """Errs high for the usual tokenizers. Digits, signs and line ends take more tokens than letters do."""
    plain = len(text.encode("ascii", "ignore"))
    other_bytes = len(text.encode("utf-8", "replace")) - plain
    return math.ceil(plain / 3 + len(_DENSE.findall(text)) / 2 + other_bytes * 0.36)


def fit(prompt: Prompt, window_tokens: int, *, vision: bool, scrubbed: bool) -> Pack:
    """Raises `Fault.TOO_LONG` if what may not be trimmed leaves no room for the reply."""
    trims: list[Trim] = []
    prompt = _scrubbed(prompt) if scrubbed else prompt
    prompt = prompt if vision else _without_images(prompt, trims)
    caption = [Section("caption", prompt.caption)] if prompt.images else []
    ordered = sorted([*prompt.sections, *caption], key=lambda section: not section.stable)
    sections = [_trim(section, section.budget_tokens, "budget", trims) for section in ordered]
    extras = _extras(prompt)
    turns = _turns(prompt.history)
    # With nothing to follow it, the last turn is the question itself.
    question = turns.pop() if turns and all(section.stable for section in sections) else []

    overhead = 2 * MESSAGE_TOKENS + sum(part.tokens for part in extras)
    flexible = sum(_tokens(section) for section in sections if section.budget_tokens is not None)
    needed = overhead + sum(map(_tokens, sections)) - flexible + _said_tokens(question) + prompt.reply_tokens
    room = window_tokens - needed
    if room < (min(flexible, window_tokens // 2) if prompt.divisible else 0):
        raise ModelFailure(Fault.TOO_LONG, _TOO_LONG.fill(needed=needed + flexible, window=window_tokens))

    earlier = _latest_turns(turns, max(room - flexible, room // 2), trims)
    sections = _squeeze(sections, flexible + _said_tokens(earlier) - room, trims)
    history = [*earlier, *question]
    parts = (
        *(Part(s.name, s.text, _tokens(s)) for s in sections if s.stable and s.text),
        *(Part(message.role, _said(message), _said_tokens([message])) for message in history),
        *(Part(s.name, s.text, _tokens(s)) for s in sections if not s.stable and s.text),
        *extras,
    )
    input_tokens = 2 * MESSAGE_TOKENS + sum(part.tokens for part in parts)
    return Pack(_request(prompt, sections, history), parts, tuple(trims), input_tokens)


def _request(prompt: Prompt, sections: Sequence[Section], history: Sequence[Message]) -> Request:
    system = "\n\n".join(section.text for section in sections if section.stable and section.text)
    asked = "\n\n".join(section.text for section in sections if not section.stable and section.text)
    if not asked and not history:
        # Servers refuse a conversation in which the user says nothing.
        system, asked = "", system
    last = [Message("user", asked, tuple(prompt.images))] if asked or prompt.images else []
    return Request(system, (*history, *last), prompt.reply_tokens, prompt.schema, tuple(prompt.tools))


def _scrubbed(prompt: Prompt) -> Prompt:
    def message(said: Message) -> Message:
        calls = tuple(evolve(call, arguments=scrub(call.arguments)) for call in said.tool_calls)
        return evolve(said, text=scrub(said.text), tool_calls=calls)

    return evolve(
        prompt,
        sections=[evolve(section, text=scrub(section.text)) for section in prompt.sections],
        history=[message(said) for said in prompt.history],
        caption=scrub(prompt.caption),
    )


def _without_images(prompt: Prompt, trims: list[Trim]) -> Prompt:
    if count := len(prompt.images) + sum(len(message.images) for message in prompt.history):
        trims.append(Trim("images", "no_vision", count, count * IMAGE_TOKENS))
    return evolve(prompt, images=(), history=[evolve(message, images=()) for message in prompt.history])


def _extras(prompt: Prompt) -> list[Part]:
    """What is sent beside the words."""
    declared = {"schema": prompt.schema, "tools": [asdict(tool) for tool in prompt.tools]}
    texts = {
        name: json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        for name, value in declared.items()
        if value
    }
    return [
        *(Part(name, text, estimate_tokens(text)) for name, text in texts.items()),
        *(Part("image", _described(image), IMAGE_TOKENS) for image in prompt.images),
    ]


def _described(image: Image) -> str:
    return f"{image.media_type}, {len(image.data)} B"


def _tokens(section: Section) -> int:
    return sum(map(_line_tokens, section.text.splitlines()))


def _line_tokens(line: str) -> int:
    return estimate_tokens(line + "\n")


def _trim(section: Section, tokens: int | None, why: Why, trims: list[Trim]) -> Section:
    lines = section.text.splitlines()
    costs = [_line_tokens(line) for line in lines]
    if tokens is None or sum(costs) <= max(tokens, 0):
        return section
    kept = bisect_right(list(accumulate(costs)), tokens)
    trims.append(Trim(section.name, why, len(lines) - kept, sum(costs[kept:])))
    return evolve(section, text="\n".join(lines[:kept]))


def _squeeze(sections: Sequence[Section], excess_tokens: int, trims: list[Trim]) -> list[Section]:
    """Later sections give way first, which also spares the cached start."""
    squeezed = list(sections)
    for at, section in reversed(list(enumerate(sections))):
        if excess_tokens > 0 and section.budget_tokens is not None:
            squeezed[at] = _trim(section, _tokens(section) - excess_tokens, "window", trims)
            excess_tokens -= _tokens(section) - _tokens(squeezed[at])
    return squeezed


def _turns(history: Sequence[Message]) -> list[list[Message]]:
    """Each starts with the user, so that a tool's result is never parted from its call."""
    turns: list[list[Message]] = []
    for message in history:
        if message.role == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def _latest_turns(turns: Sequence[Sequence[Message]], tokens: int, trims: list[Trim]) -> list[Message]:
    first = len(turns) - bisect_right(list(accumulate(map(_said_tokens, reversed(turns)))), tokens)
    if dropped := [message for turn in turns[:first] for message in turn]:
        trims.append(Trim("history", "window", len(dropped), _said_tokens(dropped)))
    return [message for turn in turns[first:] for message in turn]


def _said(message: Message) -> str:
    calls = (call.written for call in message.tool_calls)
    return "\n".join(filter(None, [message.text, *calls, *map(_described, message.images)]))


def _said_tokens(messages: Sequence[Message]) -> int:
    return sum(MESSAGE_TOKENS + estimate_tokens(_said(m)) + IMAGE_TOKENS * len(m.images) for m in messages)
