"""What a message is: commands, links to archive, words for the conversation, or links and words."""

import re
from collections.abc import Sequence

from attrs import frozen

from actors.channels.admission import MOST_LINKS
from actors.contracts.platforms import Platforms
from actors.dialogue.pasted import pasted_in
from actors.dialogue.request_words import plain
from actors.dialogue.requests import Command as Order
from actors.dialogue.requests import Show, Wishes, understand
from actors.dialogue.video_requests import asks_about_video
from actors.library.archive.tasks import written_in
from actors.library.share_texts import links_in
from gateway.chat import merging
from gateway.chat.commands import Command, commands_in
from storage.inbox import Message
from storage.turns import Action

# Fewer letters than this beside a link are only a "look at this". A Chinese character counts as three.
OWN_REMARK_BYTES = 40

# With no scheme, only a whole message is an address, and only if it could not be a file's name.
_BARE = re.compile(
    r"(?:(?:archive|save|收藏|存档|归档)[: ]*)?"
    r"(?:www\.\S+|[a-z0-9.-]+\.(?:[a-z]+/\S*|com|cn|org|net|edu|gov|io|tv|me|co|cc|dev|info|top|xyz))"
)
_NOT_TO_KEEP = re.compile(
    r"(?:不要|不用|别|勿)(?:存|保存|收藏|归档)|\b(?:don'?t|do not|never) (?:archive|save|keep)\b"
)


@frozen
class Reading:
    commands: Sequence[Command] = ()
    # Links that the owner wrote, and those of share cards.
    typed: Sequence[str] = ()
    shared: Sequence[str] = ()
    # For the conversation.
    words: str = ""

    @property
    def has_links(self) -> bool:
        return bool(self.typed or self.shared)

    @property
    def is_undo(self) -> bool:
        return understand(self.words) == Order("undo")

    @property
    def is_order(self) -> bool:
        """Whole in itself, unlike a search or half a wish, which may be the start of something longer."""
        request = understand(self.words)
        is_whole_wish = isinstance(request, Wishes) and request.whole
        return bool(self.commands) or is_whole_wish or isinstance(request, Order | Show)


def read(platforms: Platforms, messages: Sequence[Message], *, has_model: bool) -> Reading:
    words = merging.words_of(messages)
    if commands := commands_in(words):
        return Reading(commands)
    shared = [link for message in messages for link in message.shared_links][:MOST_LINKS]
    if _BARE.fullmatch(plain(words)) and any(written_in(platforms, words)):
        return Reading(typed=[words], shared=shared)
    urls, _, gaps = links_in(platforms, words)
    if not (urls or shared):
        return Reading(words=words)
    own_words = " ".join(filter(None, map(str.strip, gaps)))
    if _NOT_TO_KEEP.search(plain(own_words)):
        return Reading(words=own_words)
    if _asks_for_something_else(" ".join([words, *shared]), has_model):
        # The conversation would fetch a card's address as if the owner had typed it.
        return Reading(words=words)
    is_remark = has_model and len("".join(filter(str.isalpha, own_words)).encode()) >= OWN_REMARK_BYTES
    # One link goes as it was written, so that its share text gives it a title.
    typed = [words] if len(set(urls)) == 1 else urls[:MOST_LINKS]
    return Reading(typed=typed, shared=shared, words=own_words if is_remark else "")


def _asks_for_something_else(message: str, has_model: bool) -> bool:
    """An archive counts as interest, so "not this" must not make one."""
    is_wish = any(link.action in (Action.LESS_LIKE, Action.WATCH_LATER) for link in pasted_in(message))
    return is_wish or understand(message) is not None or asks_about_video(message, has_model=has_model)
