"""The service's feed: reading it, and the ledger's outlet for posts and reactions."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from actors.contracts.writing import Declined, Leaving
from actors.library.composing import sendable
from actors.library.social.part import Part, request_id
from actors.library.social.provider import FAILED, LONGEST_ID, Provider, expect, is_id, unexpected
from actors.sources.json_fields import Fields
from storage.settings import FeedSettings
from storage.wording import Cause, Refusal, Text
from storage.writes import Account, Intent

Reaction: TypeAlias = Literal["like", "unlike", "comment"]

LONGEST_TEXT = 16_000
LONGEST_CURSOR = 2048
MOST_POSTS = 20

_LONG_TEXT = Text(
    f"文字最多 {LONGEST_TEXT} 个字。", f"The text may have {LONGEST_TEXT:,} characters at most."
)
_BAD_POST = Text(
    f"帖子编号应是一行文字，1 到 {LONGEST_ID} 个字。",
    f"A post's id is one line of 1 to {LONGEST_ID} characters.",
)
_NO_TEXT = Text("只有评论才能带文字。", "Only a comment has text.")
_BAD_PAGE = Text(
    f"limit 应在 1 到 {MOST_POSTS} 之间，cursor 最多 {LONGEST_CURSOR} 个字。",
    f"The limit is from 1 to {MOST_POSTS}, and a cursor has {LONGEST_CURSOR} characters at most.",
)
_CANNOT_LOOK = Text(
    "这个协议无法查找一条动态是否送达。请自己到服务里查看。",
    "This protocol has no way to ask whether it arrived. Look on the service yourself.",
)


def post(text: str) -> Intent:
    # With no target, the ledger would take it for forgotten.
    return Intent("publish", "feed", _text(text))


def reaction(post_id: str, action: Reaction, text: str = "") -> Intent:
    if not is_id(post_id):
        raise Refusal(_BAD_POST)
    if action != "comment" and text:
        raise Refusal(_NO_TEXT)
    return Intent(action, post_id, _text(text) if action == "comment" else "", title=post_id)


class Feed(Part[FeedSettings]):
    section, name, label = "feed", "social-feed", Text("社交动态", "Social feed")
    actions: Mapping[str, Text] = {
        "publish": Text("发布", "Publish"),
        "like": Text("点赞", "Like"),
        "unlike": Text("取消点赞", "Take a like back"),
        "comment": Text("评论", "Comment"),
    }

    @property
    def settings(self) -> FeedSettings:
        return self._around.settings.value.social.feed

    async def probe(self) -> Fields:
        reply = await super().probe()
        expect(reply, "accountId", self.settings.account_id)
        return reply

    async def read(self, cursor: str, limit: int) -> object:
        """Other people's text, in whatever form the service gives it."""
        if not 1 <= limit <= MOST_POSTS or len(cursor) > LONGEST_CURSOR:
            raise Refusal(_BAD_PAGE)
        settings, provider = await self._reach()
        payload = {"limit": limit, **({"cursor": cursor} if cursor else {})}
        reply = await _ask(provider, settings, settings.read_path, self._around.world.new_id(), payload)
        if "result" not in reply:
            raise unexpected("result")
        return provider.result_in(reply)

    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        settings, provider = await self._reach(account.id)
        path, payload = settings.publish_path, {"text": intent.text} if intent.text else {}
        if intent.action != "publish":
            path, payload = settings.react_path, {"postId": intent.target, "action": intent.action, **payload}
        write_id = await self._write_id(account, intent)
        await leaving()
        reply = await _ask(provider, settings, path, request_id(write_id), payload)
        # The result is not kept, but a reply that breaks the rules for one is no receipt.
        provider.result_in(reply)
        return provider.id_in(reply, "receiptId")

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        raise Refusal(_CANNOT_LOOK, Cause.CONFLICT)

    def _account(self, settings: FeedSettings) -> Account:
        where = settings.base_url
        return Account(f"{where} {settings.account_id}", f"{settings.account_id} @ {where}")


async def _ask(
    provider: Provider, settings: FeedSettings, path: str, asked: str, payload: Mapping[str, object]
) -> Fields:
    reply = await provider.ask(
        path, {"requestId": asked, "accountId": settings.account_id, "payload": payload}
    )
    has_failed = expect(reply, "status", "completed", "failed") == "failed"
    # A failure need not name the account, but another account's failure says nothing of ours.
    if not has_failed or "accountId" in reply:
        expect(reply, "accountId", settings.account_id)
    if has_failed:
        raise Declined(FAILED)
    return reply


def _text(given: str) -> str:
    if len(text := sendable(given)) > LONGEST_TEXT:
        raise Refusal(_LONG_TEXT)
    return text
