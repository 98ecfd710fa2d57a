"""A long conversation as a summary and its recent tail. Until a model has summed a turn up, its opening stands in."""

from functools import partial
from sqlite3 import Connection

from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Job, Priority
from actors.llm.models import Models
from actors.llm.packs import Prompt, Section, instructions
from actors.taste.words import shortened
from storage import notes, turns
from storage.records import LARGEST_INTEGER, clean_text
from storage.turns import Turn

TAIL = 6
# A model is asked once this many turns have left the tail, so it costs one call in that many.
SUM_UP_AFTER = 8
MOST_UNSUMMED = 24
SUMMARY_TOKENS = 400


@frozen
class _Summary:
    text: str = ""
    # The number of the last turn that it covers.
    until: int = 0


@frozen
class Past:
    summary: _Summary
    # Between the summary and the tail. Both are oldest first.
    unsummed: list[Turn]
    tail: list[Turn]

    @property
    def lines(self) -> list[str]:
        """The newest first, since trimming takes from the end."""
        openings = [
            f"They said: {shortened(clean_text(t.message, 100), 70)}"
            for t in reversed(self.unsummed)
            if t.message
        ]
        return [*openings[:SUM_UP_AFTER], *self.summary.text.splitlines(), *openings[SUM_UP_AFTER:]]


def past(db: Connection, before: int) -> Past:
    summary, spoken = (
        notes.load(db, turns.SUMMARY_NOTE, _Summary),
        turns.spoken(db, before, TAIL + MOST_UNSUMMED),
    )
    return Past(summary, [turn for turn in spoken[:-TAIL] if turn.number > summary.until], spoken[-TAIL:])


def reply_in(turn: Turn) -> str:
    """A model is not shown the pointer to settings as words of its own."""
    return "" if turn.needs_model else turn.reply.en


async def sum_up_if_due(around: Surroundings, models: Models) -> None:
    """Raises `Refusal`."""
    known = await around.database.read(partial(past, before=LARGEST_INTEGER))
    if len(known.unsummed) < SUM_UP_AFTER or not models.standing.value.usable(Job.DIALOGUE):
        return
    exchanges = (
        f"They: {clean_text(turn.message, 300)} / Friend: {clean_text(reply_in(turn), 150)}"
        for turn in reversed(known.unsummed)
    )
    sections = (
        Section("instructions", instructions(__package__, "summary"), stable=True),
        Section("summary", f"Summary so far:\n{known.summary.text}", SUMMARY_TOKENS * 2),
        Section("exchanges", "\n".join(("New exchanges, the newest first:", *exchanges)), 3000),
    )
    completion = await models.ask(Job.DIALOGUE, Priority.MAINTENANCE, Prompt(sections, SUMMARY_TOKENS))
    lines = filter(None, (clean_text(line, 300) for line in completion.text.splitlines()))
    summary = _Summary("\n".join(lines), known.unsummed[-1].number)
    await around.database.write(lambda db: notes.save(db, turns.SUMMARY_NOTE, summary))
