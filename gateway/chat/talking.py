"""Takes a chat app's words, and what came with them, to the one conversation, and brings back its answer."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import trio
from attrs import evolve, frozen

from actors.channels.line import Line
from actors.dialogue.by_rule import HELP
from gateway.chat import replies
from gateway.chat.clerk import Clerk
from gateway.chat.replies import Answer
from gateway.operations import table
from gateway.operations.chat_shapes import LONGEST_MESSAGE, NewTurn
from gateway.operations.handlers import chat
from storage import inbox
from storage.inbox import Message, Stage
from storage.turns import Enclosure
from storage.wording import Cause, Refusal, Text

LONG_INPUT = 180
LONG_WAIT_S = 15.0
MOST_ENCLOSURES = 40

_TOO_LONG = Text(
    f"这段话超过了 {LONGEST_MESSAGE} 个字，我没有读。请说得短一些。",
    f"That is over {LONGEST_MESSAGE} characters, so I did not read it. Please make it shorter.",
)
_FORGOTTEN = Text("已经忘掉了。", "It has been forgotten.")
_WITHOUT_A_MODEL = Text("发“帮助”看看不用模型也能说些什么。", "Send “help” for what works without one.")


@frozen
class Talk:
    clerk: Clerk
    line: Line
    # Says "working on it", once however often it is called.
    acknowledge: Callable[[], Awaitable[None]]

    async def answer(self, words: str, batch: Sequence[Message]) -> Answer:
        if len(words) > LONGEST_MESSAGE:
            return Answer(_TOO_LONG)
        if len(words) > LONG_INPUT or any(one.is_closed for message in batch for one in message.attachments):
            await self.acknowledge()
        batch = [await self._opened(message) for message in batch]
        attachments = [one for message in batch for one in message.attachments]
        enclosures = [Enclosure(one.kind, one.text, one.author) for one in attachments if one.text]
        if not (words or enclosures):
            return Answer(replies.problems(attachments))
        if batch[0].stage is Stage.TAKEN:
            # With a subject of its own, a "yes" here cannot answer a card that was only shown on the page.
            turn = NewTurn(words, self.clerk.request_id, session=self.line.name, subject_id=self.line.name)
            await chat.admit(self.clerk.tree, turn, enclosures[:MOST_ENCLOSURES])
            await self.line.file(partial(inbox.save, messages=batch, stage=Stage.ASKED))
        try:
            view = await self._finished(self.clerk.request_id)
        except Refusal as refusal:
            if refusal.cause is not Cause.MISSING:
                raise
            return Answer(_FORGOTTEN)
        said, language = view["payload"], self.clerk.language
        reply = view["error"] or said["text"]
        # The page's help is not true here, where a link is archived.
        reply = reply.replace(HELP.say(language), _WITHOUT_A_MODEL.say(language))
        heading = replies.paragraphs([replies.problems(attachments), Text.verbatim(reply)])
        answer = replies.cards(heading, said["items"], Text.verbatim(said["changes"]))
        return evolve(answer, turn_id=view["turn_id"])

    async def _finished(self, turn_id: str) -> replies.View:
        conversation = self.clerk.tree.dialogue.conversation
        with trio.move_on_after(LONG_WAIT_S) as waiting:
            await conversation.finished(turn_id)
        if waiting.cancelled_caught:
            await self.acknowledge()
            await conversation.finished(turn_id)
        return await self.clerk.ask(table.TURN, turn_id=turn_id)

    async def _opened(self, message: Message) -> Message:
        """It is kept so, in order that a restart does not pay for a picture twice."""
        if any(one.is_closed for one in message.attachments):
            opener = self.clerk.tree.channels.opener
            inside = [await opener.open(self.line.channel, one) for one in message.attachments]
            message = evolve(message, attachments=tuple(one for some in inside for one in some))
            await self.line.file(partial(inbox.save, messages=[message], stage=message.stage))
        return message
