"""Answers one channel's messages in order. A message is marked as answered in the same commit that posts its reply."""

from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve

from actors.channels.admission import LONGEST_TEXT, MOST_LINKS
from actors.channels.letters import post
from actors.channels.line import Line
from actors.dialogue.pasted import pasted_in
from actors.dialogue.requests import Find, Wishes, understand
from actors.dialogue.video_requests import asks_about_video
from actors.library.archive.tasks import written_in
from actors.tree import Tree
from gateway.chat import merging, replies
from gateway.chat.clerk import Clerk
from gateway.chat.commands import commands_in
from gateway.chat.replies import Answer
from gateway.operations import table
from gateway.operations.chat_shapes import NewTurn
from gateway.operations.handlers import chat
from gateway.operations.performing import telling_when_busy
from storage import inbox
from storage.inbox import Message, Stage
from storage.outbox import Letter, Purpose
from storage.turns import Action, Enclosure
from storage.wording import Cause, Refusal, Text
from supervision.latest import wait_for_change
from supervision.supervisor import Started

LONG_INPUT = 180
MOST_ENCLOSURES = 40
RETRY_S = 10.0
# A part that is restarting is waited for this many times. Then the owner is told.
MOST_TRIES = 3

_WORKING = Text("收到，我看一下，稍后回你。", "Got it. I am working on it.")
_TOO_LONG = Text(
    f"这条消息超过了 {LONGEST_TEXT} 个字，我没有处理。请分开发，每段以 .. 结尾。",
    f"That is over {LONGEST_TEXT} characters, so I did nothing with it. Send it in pieces that end with ..",
)
_FORGOTTEN = Text("已经忘掉了。", "It has been forgotten.")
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
            due = merging.due(unanswered, now_s, self._stands_alone)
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
        clerk = Clerk(self._tree, self._line.language, f"{self._line.name}-{first.id}", first.shown)
        try:
            with telling_when_busy():
                return await self._answer(clerk, batch)
        except Refusal as refusal:
            if refusal.cause is Cause.UNAVAILABLE and tries < MOST_TRIES:
                raise
            return Answer(refusal.text)

    async def _answer(self, clerk: Clerk, batch: Sequence[Message]) -> Answer:
        words = merging.words_of(batch)
        if any(len(message.text) > LONGEST_TEXT for message in batch):
            return Answer(_TOO_LONG)
        if commands := commands_in(words):
            answers = [await clerk.obey(command) for command in commands]
            return Answer(Text.lines([answer.text for answer in answers]), answers[-1].shown)
        typed, shared = self._links_to_archive(words), [link for one in batch for link in one.shared_links]
        if typed or shared:
            return await clerk.archive(typed, shared[:MOST_LINKS])
        if len(words) > LONG_INPUT or any(one.handle for message in batch for one in message.attachments):
            await self._line.file(partial(self._post, f"working:{batch[0].id}", Answer(_WORKING)))
        return await self._converse(clerk, words, await self._opened(batch))

    async def _opened(self, batch: Sequence[Message]) -> list[Message]:
        """Kept as each is opened, so that a restart does not pay for a picture twice."""
        opener, channel, opened = self._tree.channels.opener, self._line.channel, []
        for message in batch:
            if any(one.handle for one in message.attachments):
                inside = [await opener.open(channel, one) for one in message.attachments]
                message = evolve(message, attachments=tuple(one for some in inside for one in some))
                await self._line.file(partial(inbox.save, messages=[message], stage=message.stage))
            opened.append(message)
        return opened

    async def _converse(self, clerk: Clerk, words: str, batch: Sequence[Message]) -> Answer:
        attachments, channel = [one for message in batch for one in message.attachments], self._line.name
        problems = Text.lines([*dict.fromkeys(one.problem for one in attachments if one.problem)])
        enclosures = [Enclosure(one.kind, one.text, one.author) for one in attachments if one.text]
        if not (words or enclosures):
            return Answer(problems)
        turn_id = clerk.request_id
        if batch[0].stage is Stage.TAKEN:
            # With a subject of its own, a "yes" here cannot answer a card that was only shown on the page.
            turn = NewTurn(words, turn_id, session=channel, subject_id=channel)
            await chat.admit(self._tree, turn, enclosures[:MOST_ENCLOSURES])
            await self._line.file(partial(inbox.save, messages=batch, stage=Stage.ASKED))
        try:
            await self._tree.dialogue.conversation.finished(turn_id)
            view = await clerk.ask(table.TURN, turn_id=turn_id)
        except Refusal as refusal:
            if refusal.cause is not Cause.MISSING:
                raise
            return Answer(_FORGOTTEN)
        said = view["payload"]
        heading = replies.paragraphs([problems, Text.verbatim(view["error"] or said["text"])])
        return replies.cards(heading, said["items"], Text.verbatim(said["changes"]))

    def _stands_alone(self, message: Message) -> bool:
        words = merging.words_of([message])
        if message.shared_links or commands_in(words) or self._links_to_archive(words):
            return True
        request = understand(words)
        # The others are commands. These two may be the start of something longer.
        return not (
            request is None
            or isinstance(request, Find)
            or (isinstance(request, Wishes) and not request.whole)
        )

    def _links_to_archive(self, words: str) -> list[str]:
        """None if the words around them ask for something else, since an archive counts as interest."""
        found = [one.identity.url for one in written_in(self._around.platforms, words)]
        if not found or understand(words) or asks_about_video(words, has_model=self._tree.dialogue.has_model):
            return []
        if any(link.action in (Action.LESS_LIKE, Action.WATCH_LATER) for link in pasted_in(words)):
            return []
        # One link goes as it was written, with its share text's title and with or without a scheme.
        return [words] if len(set(found)) == 1 else found[:MOST_LINKS]

    def _conclude(self, batch: Sequence[Message], answer: Answer, db: Connection) -> None:
        still_open = {message.id for message in inbox.unanswered(db, self._line.name)}
        # Not if the owner has changed meanwhile.
        if any(message.id in still_open for message in batch):
            self._post(f"reply:{batch[0].id}", answer, db)
        inbox.conclude(db, batch)

    def _post(self, key: str, answer: Answer, db: Connection) -> None:
        text = answer.text.say(self._line.language)
        post(db, self._line.name, Letter(key, Purpose.REPLY, text, self._around.world.now(), answer.shown))
