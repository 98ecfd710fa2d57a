"""Answers one channel's messages in order. A message is marked as answered in the same commit that posts its reply."""

from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve

from actors.channels.letters import post
from actors.channels.line import Line
from actors.channels.protocol import LONGEST_TEXT
from actors.dialogue.by_rule import UNDO_REACHES
from actors.tree import Tree
from gateway.chat import merging, replies
from gateway.chat.clerk import CHANGING, Clerk
from gateway.chat.reading import Reading, read
from gateway.chat.replies import Answer
from gateway.chat.talking import Talk
from gateway.operations.performing import telling_when_busy
from storage import inbox, turns
from storage.inbox import Message, Stage
from storage.outbox import Letter, Purpose
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_for_change
from supervision.supervisor import Started

RETRY_S = 10.0
# A part that is restarting is waited for this many times. Then the owner is told.
MOST_TRIES = 3

_WORKING = Text("收到，我看一下，稍后回你。", "Got it. I am working on it.")
_TOO_LONG = Text(
    f"这条消息超过了 {LONGEST_TEXT} 个字，我没有处理。补正文可以分几条发，每条以 .. 结尾。",
    f"That is over {LONGEST_TEXT} characters, so I did nothing with it. "
    "An archive's text may come in pieces that end with ..",
)
_BROKE = Text(
    "处理这条消息时出错了，请换个说法再发一次。",
    "Something went wrong with that message. Please put it another way.",
)


class Answerer:
    def __init__(self, tree: Tree, line: Line) -> None:
        self._tree, self._line, self._around = tree, line, tree.around
        # Outlives a crash, so that one message cannot keep causing them.
        self._tries = (0, 0)

    async def run(self, started: Started) -> None:
        started()
        moves = self._line.moves
        while True:
            seen = moves.value
            try:
                wait_s = await self._answer_next()
            except Refusal:
                await trio.sleep(RETRY_S)
                continue
            with trio.move_on_after(wait_s):
                await wait_for_change(moves, since=(seen,))

    async def _answer_next(self) -> float:
        """Returns how long nothing will be due, unless a message comes."""
        line, now_s = self._line, self._around.world.now()
        unanswered = await self._around.database.read(partial(inbox.unanswered, channel=line.name))
        batch = [message for message in unanswered if message.stage is not Stage.WAITING]
        if not batch:
            due = merging.due(unanswered, now_s, self._kind_of)
            if not due.messages:
                return due.wait_s
            batch = await line.file(partial(inbox.save, messages=due.messages, stage=Stage.TAKEN))
        self._around.presence.note_activity(now_s)
        await line.file(partial(self._conclude, batch, await self._attempt(batch)))
        return 0.0

    async def _attempt(self, batch: Sequence[Message]) -> Answer:
        first = batch[0]
        tries = self._tries[1] + 1 if self._tries[0] == first.id else 1
        self._tries = (first.id, tries)
        if tries > MOST_TRIES:
            return Answer(_BROKE)
        try:
            with telling_when_busy():
                return await self._answer(batch)
        except Refusal as refusal:
            if refusal.cause is Cause.UNAVAILABLE and tries < MOST_TRIES:
                raise
            return Answer(refusal.text)

    async def _answer(self, batch: Sequence[Message]) -> Answer:
        if any(len(message.text) > LONGEST_TEXT for message in batch):
            return Answer(_TOO_LONG)
        clerk, reading = self._clerk(batch[0]), self._read(batch)
        if reading.is_undo and (undone := await self._undo()):
            return undone
        answers = [await clerk.obey(command) for command in reading.commands]
        if reading.has_links:
            answers.append(await clerk.archive(reading.typed, reading.shared))
        if reading.words or not answers:
            working = partial(self._post, f"working:{batch[0].id}", Answer(_WORKING))
            answers.append(
                await Talk(clerk, self._line, partial(self._line.file, working)).answer(reading.words, batch)
            )
        else:
            answers.insert(
                0, Answer(replies.unread([one for message in batch for one in message.attachments]))
            )
        return evolve(answers[-1], text=Text.lines([answer.text for answer in answers]))

    async def _undo(self) -> Answer | None:
        """None unless the last change was made by number, which the conversation knows nothing of."""
        database, channel = self._around.database, self._line.name
        for message in await database.read(partial(inbox.last_answered, channel=channel, limit=UNDO_REACHES)):
            clerk = self._clerk(message)
            if changes := [one for one in self._read([message]).commands if one.name in CHANGING]:
                return Answer(Text.lines([(await clerk.take_back(one)).text for one in changes]))
            turn = await database.read(partial(turns.find, turn_id=clerk.request_id))
            if turn and turn.deeds:
                break
        return None

    def _clerk(self, message: Message) -> Clerk:
        return Clerk(self._tree, self._line.language, f"{self._line.name}-{message.id}", message.shown)

    def _read(self, batch: Sequence[Message]) -> Reading:
        return read(self._around.platforms, batch, has_model=self._tree.dialogue.has_model)

    def _kind_of(self, message: Message) -> merging.Kind:
        reading = self._read([message])
        return "link" if reading.has_links else "command" if reading.is_order else "words"

    def _conclude(self, batch: Sequence[Message], answer: Answer, db: Connection) -> None:
        still_open = {message.id for message in inbox.unanswered(db, self._line.name)}
        # Not if the owner has changed meanwhile.
        if any(message.id in still_open for message in batch):
            self._post(f"reply:{batch[0].id}", answer, db)
        inbox.conclude(db, batch)

    def _post(self, key: str, answer: Answer, db: Connection) -> None:
        text = answer.text.say(self._line.language)
        letter = Letter(
            key, Purpose.REPLY, text, self._around.world.now(), answer.shown, turn_id=answer.turn_id
        )
        post(db, self._line.name, letter)
