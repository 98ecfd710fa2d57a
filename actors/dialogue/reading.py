"""Has a model read what the user said. What they ask for is read from their own words alone.

No title, search result, file or earlier reply is in that prompt, so nothing that was fetched can cause a change.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

import trio
from attrs import field, frozen

from actors.dialogue.pasted import without_shared_titles
from actors.dialogue.request_words import topic_named
from actors.llm import replies
from actors.llm.calls import Fault, Job, JsonSchema, ModelFailure, Priority
from actors.llm.models import Models
from actors.llm.packs import Prompt, Section, instructions
from actors.taste.words import folded
from storage.records import clean_text
from storage.turns import Action, Turn, Wish
from storage.wording import Text

A = TypeVar("A")

TIMEOUT_S = 90.0
MOST_WISHES = 5
LONGEST_SUBJECT = 200
WISHES_TOKENS = 250
OPTION_TOKENS = 40

_TOO_SLOW = Text("模型没有及时回答。", "The model did not answer in time.")
_UNREADABLE = Text("模型的回答不符合要求的格式。", "The model did not answer in the form that was asked for.")


@frozen
class Lesson:
    wishes: tuple[Wish, ...] = ()
    # A hypothesis on why, to put to the user later.
    guess: str = ""


@frozen
class _Said:
    kind: Literal[
        "more", "less", "block_word", "block_creator", "unblock", "max_minutes", "remember", "favorite",
        "watch_later", "write_file", "guess",
    ]  # fmt: skip
    subject: str = field(default="", metadata={"maxLength": LONGEST_SUBJECT})


@frozen
class _Wishes:
    wishes: list[_Said] = field(metadata={"maxItems": MOST_WISHES})


@frozen
class _Choice:
    option: str


class Reader:
    def __init__(self, models: Models) -> None:
        self._models = models
        # The agent's check of a change and the learning afterwards share one call.
        self._last: tuple[str, str, Lesson] | None = None

    @property
    def has_model(self) -> bool:
        return self._models.is_set_up_for(Job.DIALOGUE)

    async def lesson(self, turn: Turn, priority: Priority) -> Lesson:
        if self._last and self._last[:2] == (turn.turn_id, turn.message):
            return self._last[2]
        sections = (
            Section("instructions", instructions(__package__, "reading"), stable=True),
            Section("message", without_shared_titles(turn.message)),
        )
        read = await self._ask(sections, _Wishes, replies.schema_of(_Wishes), WISHES_TOKENS, priority)
        said = [one for one in read.wishes if not _is_made_up(one, turn.message)]
        wishes = (as_wish(Action(one.kind), one.subject) for one in said[:MOST_WISHES] if one.kind != "guess")
        lesson = Lesson(tuple(wishes), next((one.subject for one in said if one.kind == "guess"), ""))
        self._last = (turn.turn_id, turn.message, lesson)
        return lesson

    async def choice(self, put: str, last_said: str, reply: str, options: Mapping[str, str]) -> str:
        """Which of the options a reply means. Whatever else is in this prompt, it can yield nothing but one."""
        listed = "\n".join(f"{name}: {meaning}" for name, meaning in options.items())
        sections = (
            Section("instructions", instructions(__package__, "stance"), stable=True),
            Section("options", f"It put to them: {put}\nOptions:\n{listed}"),
            Section("last", f"It last said: {last_said}" if last_said else "", 200),
            Section("message", f"They replied: {reply}"),
        )
        schema = {
            **replies.schema_of(_Choice),
            "properties": {"option": {"type": "string", "enum": [*options]}},
        }
        option = (await self._ask(sections, _Choice, schema, OPTION_TOKENS, Priority.CORRECTION)).option
        if option not in options:
            raise ModelFailure(Fault.UNUSABLE_REPLY, _UNREADABLE)
        return option

    async def _ask(
        self, sections: Sequence[Section], shape: type[A], schema: JsonSchema, tokens: int, priority: Priority
    ) -> A:
        with trio.move_on_after(TIMEOUT_S):
            completion = await self._models.ask(Job.DIALOGUE, priority, Prompt(sections, tokens, schema))
            if (found := replies.find_one(completion.text, shape)) is None:
                raise ModelFailure(Fault.UNUSABLE_REPLY, _UNREADABLE)
            return found
        raise ModelFailure(Fault.UNUSABLE_REPLY, _TOO_SLOW)


def _is_made_up(said: _Said, message: str) -> bool:
    """A weak model repeats its instructions. A hard rule needs the user's own word, and a topic may be reworded."""
    needs_their_word = said.kind in ("block_word", "block_creator") or said.subject in tuple(Action)
    return needs_their_word and folded(said.subject) not in folded(message)


def as_wish(action: Action, words: str) -> Wish:
    """From a model's words, spelled as the rules would spell them."""
    subject = clean_text(words, LONGEST_SUBJECT)
    return Wish(action, topic_named(subject) if action in (Action.MORE, Action.LESS) else subject)
