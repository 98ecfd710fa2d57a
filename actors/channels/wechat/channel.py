"""Hearing from WeChat by long polling, and writing back."""

from collections.abc import Mapping, Sequence

import trio

from actors.channels.protocol import Desk, NeedsUser, Recipient
from actors.channels.wechat.credentials import Credentials
from actors.channels.wechat.login import Login
from actors.channels.wechat.messages import NO_MEDIA, NO_QUOTE, arrivals_in
from actors.channels.wechat.wire import (
    FROM_BOT,
    NOT_DELIVERED,
    STALE_TOKEN,
    TIMEOUT_S,
    WECHAT,
    Rejected,
    Wire,
    id_in,
)
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined, Leaving
from actors.settings.keeper import SettingsKeeper
from actors.sources.fetching import NoConnection
from actors.sources.json_fields import Fields
from storage.inbox import Attachment
from storage.packing import encodable
from storage.turns import Enclosure
from storage.wording import Cause, Refusal, Text
from storage.writes import Hindrance

# No call only checks a token. A bad one is refused at once, so a first poll that is held this long has passed.
FIRST_POLL_S = 2.0
USUAL_HOLD_S, LONGEST_HOLD_S = 35.0, 120.0
HOLD_MARGIN_S = 5.0
# From one poll to the next, when the first got us nowhere.
IDLE_GAP_S = 1.0

_SCAN = Text(
    "{why}请在“设置 → 聊天软件”里{again}扫码，或运行 `openbiliclaw channels wechat`。",
    "{why} Scan the QR code{again} under Settings, Chat apps, or with `openbiliclaw channels wechat`.",
)
_NO_LOGIN = _SCAN.fill(why=Text("微信还没有登录。", "WeChat is not logged in."), again="")
_EXPIRED = _SCAN.fill(
    why=Text("微信登录已过期。", "The WeChat login has expired."), again=Text("重新", " again")
)
_NO_CONTEXT = Text(
    "微信只允许机器人回复，请先给它发一条消息。", "WeChat only lets a bot reply, so write to it first."
)
_HELD_BACK = Text(
    "微信暂时不让机器人再发消息，等你下次给它发消息后才能继续。",
    "WeChat is taking no more messages from the bot until you next write to it.",
)


class WeChat:
    name = "wechat"
    label = WECHAT

    def __init__(self, around: Surroundings, settings: SettingsKeeper) -> None:
        self._around = around
        self._wire = Wire(around)
        self._credentials = Credentials(self._wire, settings)
        self.login = Login(around.world, self._wire, self._credentials)

    @property
    def configuration(self) -> object:
        chosen = self._around.settings.value.channels.wechat
        return (chosen, self._credentials.stored) if chosen.enabled else None

    async def listen(self, desk: Desk) -> None:
        if not (bot := self._credentials.usable):
            raise self._logged_out()
        cursor = await desk.resume(bot.id)
        answer = await self._updates(cursor, FIRST_POLL_S)
        desk.connected()
        next_poll_s = trio.current_time()
        while True:
            arrivals, new_cursor = arrivals_in(answer), encodable(answer.text("get_updates_buf")) or cursor
            if arrivals or new_cursor != cursor:
                await desk.receive(arrivals, new_cursor)
            if not arrivals or new_cursor == cursor:
                await trio.sleep_until(next_poll_s)
            cursor, next_poll_s = new_cursor, trio.current_time() + IDLE_GAP_S
            hold_s = (answer.count("longpolling_timeout_ms") or 0) / 1000
            answer = await self._updates(
                cursor, min(max(hold_s, USUAL_HOLD_S), LONGEST_HOLD_S) + HOLD_MARGIN_S
            )

    async def send(self, to: Recipient, text: str, letter_id: str, leaving: Leaving) -> str:
        if not self._credentials.usable:
            raise Declined(self._logged_out().text, Hindrance.LOGIN_REQUIRED)
        if not to.reply_token:
            raise Declined(_NO_CONTEXT, Hindrance.RATE_LIMITED)
        client_id = f"openbiliclaw-{letter_id}"
        message = {
            "from_user_id": "",
            "to_user_id": to.id,
            "client_id": client_id,
            "message_type": FROM_BOT,
            "message_state": 2,  # Finished, as against still being written.
            "context_token": to.reply_token,
            "item_list": [{"type": 1, "text_item": {"text": text}}],
        }
        await leaving()
        try:
            answer = await self._call("sendmessage", {"msg": message}, TIMEOUT_S)
        except NeedsUser as refusal:
            raise Declined(refusal.text, Hindrance.LOGIN_REQUIRED) from None
        except NoConnection as refusal:
            raise Declined(refusal.text) from None
        except Rejected as refusal:
            if refusal.number in (NOT_DELIVERED, 429):
                raise Declined(_HELD_BACK, Hindrance.RATE_LIMITED) from None
            raise Declined(refusal.text) from None
        return id_in(answer, "message_id") or client_id

    async def read(self, attachment: Attachment) -> Sequence[Enclosure]:
        """iLink has no call that fetches a message by its id."""
        raise Refusal(NO_QUOTE, Cause.MISSING)

    async def download(self, attachment: Attachment) -> bytes:
        raise Refusal(attachment.problem or NO_MEDIA.fill(what=Text("个附件", "attachment")), Cause.MISSING)

    async def _updates(self, cursor: str, wait_s: float) -> Fields:
        """Giving up loses nothing, as the cursor has not moved."""
        with trio.move_on_after(wait_s):
            return await self._call("getupdates", {"get_updates_buf": cursor}, wait_s + HOLD_MARGIN_S)
        return Fields(None)

    async def _call(self, path: str, body: Mapping[str, object], timeout_s: float) -> Fields:
        if bot := self._credentials.usable:
            try:
                return await self._wire.call(bot.base_url, path, body, token=bot.token, timeout_s=timeout_s)
            except Rejected as refusal:
                # A late answer about an earlier login says nothing of the present one.
                if refusal.number != STALE_TOKEN or bot != self._credentials.stored:
                    raise
                self._credentials.expired = bot
        raise self._logged_out()

    def _logged_out(self) -> NeedsUser:
        return NeedsUser(_EXPIRED if self._credentials.stored else _NO_LOGIN, Cause.UNAVAILABLE)
