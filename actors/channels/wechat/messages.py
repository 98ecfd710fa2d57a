"""iLink's messages as arrivals. Any field may be absent or of the wrong type."""

from collections.abc import Iterator
from hashlib import sha256

from actors.channels.protocol import Arrival
from actors.channels.wechat.wire import FROM_BOT, id_in
from actors.sources.json_fields import Fields
from storage.inbox import Attachment
from storage.packing import encodable
from storage.turns import Enclosed
from storage.wording import Text

NO_QUOTE = Text(
    "没看懂你引用的消息：微信没有附上它的文字，这里也没有留存。",
    "The message that you quoted was not understood: WeChat sent none of its words, and no copy is kept here.",
)
NO_MEDIA = Text(
    "没看懂这{what}：这里不下载微信的图片、文件和视频。",
    "The {what} was not understood: pictures, files and videos are not downloaded from WeChat.",
)
_NO_TRANSCRIPT = Text(
    "没听懂这条语音：微信没有附上转写的文字。",
    "The voice message was not understood: WeChat sent no transcript of it.",
)
_UNKNOWN = Text(
    "没看懂这条消息里的一部分：它是空的，或者是还不支持的类型。",
    "Part of the message was not understood: it is empty, or of a kind that is not supported.",
)
_PARTS = {1: "text_item", 2: "image_item", 3: "voice_item", 4: "file_item", 5: "video_item"}
_UNREAD = {
    "image_item": Attachment(Enclosed.IMAGE, problem=NO_MEDIA.fill(what=Text("张图片", "picture"))),
    "voice_item": Attachment(Enclosed.VOICE, problem=_NO_TRANSCRIPT),
    "file_item": Attachment(Enclosed.FILE, problem=NO_MEDIA.fill(what=Text("个文件", "file"))),
    "video_item": Attachment(Enclosed.FILE, problem=NO_MEDIA.fill(what=Text("段视频", "video"))),
    "": Attachment(Enclosed.FILE, problem=_UNKNOWN),
}


def arrivals_in(answer: Fields) -> list[Arrival]:
    return [arrival for message in answer.parts("msgs") if (arrival := _arrival(message))]


def _arrival(message: Fields) -> Arrival | None:
    sender = id_in(message, "from_user_id")
    if not sender or sender.endswith("@im.bot") or message.count("message_type") == FROM_BOT:
        return None
    items = message.parts("item_list")
    text = "\n".join(filter(None, (_words(item) for item in items if _part(item) == "text_item")))
    attachments = tuple(attachment for item in items for attachment in _attachments(item))
    if not text and not attachments:
        # It is still passed on, for its context token and so that the sender hears why.
        attachments = (_UNREAD[""],)
    return Arrival(
        id_in(message, "message_id") or _made_up_id(message, sender, text, attachments),
        sender,
        text,
        attachments,
        reply_token=encodable(message.text("context_token")),
        sent_s=(message.count("create_time_ms") or 0) / 1000,
    )


def _made_up_id(message: Fields, *content: object) -> str:
    marks = [message.id(name) for name in ("seq", "client_id", "create_time_ms")]
    # The token is the last resort, since a repeat might come with a fresh one.
    told_by = marks if any(marks) else message.text("context_token")
    return sha256(ascii((told_by, content)).encode()).hexdigest()[:32]


def _part(item: Fields) -> str:
    """The name of the field that holds its content, or nothing if we do not know its kind."""
    if number := item.count("type"):
        return _PARTS.get(number, "")
    return next((name for name in _PARTS.values() if item.raw(name)), "")


def _words(item: Fields) -> str:
    part = _part(item)
    return encodable(item.part(part).text("text")).strip() if part in ("text_item", "voice_item") else ""


def _attachments(item: Fields) -> Iterator[Attachment]:
    if item.raw("ref_msg"):
        yield _quote(item.part("ref_msg"))
    part = _part(item)
    if part == "voice_item" and (transcript := _words(item)):
        yield Attachment(Enclosed.VOICE, text=transcript)
    elif part != "text_item":
        yield _UNREAD[part]


def _quote(quoted: Fields) -> Attachment:
    handle = id_in(quoted, "svr_id")
    if words := _words(quoted.part("message_item")) or encodable(quoted.text("title")).strip():
        return Attachment(Enclosed.QUOTE, handle, words)
    return Attachment(Enclosed.QUOTE, handle, problem=None if handle else NO_QUOTE)
