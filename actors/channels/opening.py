"""Turns what came with a message into words, or into the reason why it was not understood."""

from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection

from attrs import evolve

from actors.channels import speech
from actors.channels.admission import bounded
from actors.channels.protocol import Channel
from actors.contracts.surroundings import Surroundings
from actors.llm.calls import Job, Priority
from actors.llm.models import Models
from actors.llm.packs import Prompt, Section, instructions
from actors.llm.pictures import shrunk
from storage import inbox, outbox
from storage.inbox import Attachment
from storage.turns import Enclosed, Enclosure
from storage.wording import Refusal, Text

MOST_FORWARDED = 30
LONGEST_SIDE = 768
DESCRIPTION_TOKENS = 300

_NO_VISION = Text(
    "我没有看这张图：现在用的模型不能看图。可以在“模型”页添加一个能看图的。",
    "I did not look at the picture, since no model in use has vision. You can add one on the Model page.",
)
_NO_SPEECH = Text(
    "我没有听这条语音：还没有设置语音转写（设置 → 聊天软件）。请打字告诉我。",
    "I did not listen to the voice message, since no speech service is set up (Settings, Chat apps). Please type it.",
)
_NOT_A_PICTURE = Text("它不是常见格式的图片，或者太大了。", "It is in no common format, or is too large.")
_EMPTY = Text("里面没有我能读的内容。", "There was nothing in it that I could make out.")
_CUT_SHORT = Text(
    f"转发的消息我只读了前 {MOST_FORWARDED} 条。",
    f"I read only the first {MOST_FORWARDED} forwarded messages.",
)
_NOT_UNDERSTOOD = {
    Enclosed.QUOTE: Text("引用的消息我没读到：{why}", "I could not read the quoted message. {why}"),
    Enclosed.FORWARD: Text("转发的消息我没读到：{why}", "I could not read the forwarded messages. {why}"),
    Enclosed.VOICE: Text("这条语音我没听懂：{why}", "I did not understand the voice message. {why}"),
    Enclosed.IMAGE: Text("这张图我没看懂：{why}", "I did not understand the picture. {why}"),
}


class Opener:
    def __init__(self, around: Surroundings, models: Models) -> None:
        self._around, self._models = around, models

    async def open(self, channel: Channel, attachment: Attachment) -> list[Attachment]:
        """None of what it gives has a handle, so opening that again costs nothing."""
        kind, closed = attachment.kind, evolve(attachment, handle="")
        if not attachment.is_closed or kind not in _NOT_UNDERSTOOD:
            return [closed]
        if kind is Enclosed.IMAGE and not self._models.sees_images(Job.DIALOGUE):
            return [evolve(closed, problem=_NO_VISION)]
        if kind is Enclosed.VOICE and not self._around.settings.value.channels.speech.base_url:
            return [evolve(closed, problem=_NO_SPEECH)]
        try:
            inside, why = await self._inside(channel, attachment), _EMPTY
        except Refusal as refusal:
            inside, why = [], refusal.text
        opened = [bounded(Attachment(kind, "", one.text, one.author)) for one in inside[:MOST_FORWARDED]]
        if inside[MOST_FORWARDED:]:
            return [*opened, Attachment(kind, problem=_CUT_SHORT)]
        return [one for one in opened if one.text] or [
            evolve(closed, problem=_NOT_UNDERSTOOD[kind].fill(why=why))
        ]

    async def _inside(self, channel: Channel, attachment: Attachment) -> Sequence[Enclosure]:
        kind, around = attachment.kind, self._around
        if kind is Enclosed.IMAGE:
            return [Enclosure(kind, await self._description(await channel.download(attachment)))]
        if kind is Enclosed.VOICE:
            service, recording = around.settings.value.channels.speech, await channel.download(attachment)
            return [Enclosure(kind, await speech.transcribe(around.world, service, recording))]
        known = await around.database.read(partial(_stored_words, channel.name, attachment.handle))
        return (
            [Enclosure(kind, known)] if known and kind is Enclosed.QUOTE else await channel.read(attachment)
        )

    async def _description(self, data: bytes) -> str:
        shrinking = partial(shrunk, data, LONGEST_SIDE)
        if (picture := await self._around.world.blocking(shrinking, abandon_on_cancel=True)) is None:
            raise Refusal(_NOT_A_PICTURE)
        sections = [
            Section("instructions", instructions(__package__, "describing"), stable=True),
            Section("request", "Describe the picture."),
        ]
        prompt = Prompt(sections, DESCRIPTION_TOKENS, images=[picture])
        words = (await self._models.ask(Job.DIALOGUE, Priority.DIALOGUE, prompt)).text.strip()
        # The chain may have fallen back on an instance with no vision, which is not sent the picture.
        return "" if words.strip(".") == "NONE" else words


def _stored_words(channel: str, message_id: str, db: Connection) -> str:
    found = inbox.find(db, channel, message_id) or outbox.with_receipt(db, channel, message_id)
    return found.text if found else ""
