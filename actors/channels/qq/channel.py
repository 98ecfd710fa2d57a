"""QQ as a channel: logging in over a link, handing in what it hears, and the calls that the line makes."""

import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import trio

from actors.channels.protocol import MOST_MEDIA_BYTES, Arrival, Desk, Recipient
from actors.channels.qq import problems
from actors.channels.qq.arrivals import NO_HANDLE, TOO_LARGE, arrival_of, id_in, is_handle
from actors.channels.qq.enclosures import enclosures_of
from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined, Leaving
from actors.sources.json_fields import Fields
from storage.inbox import Attachment
from storage.settings import QqSettings
from storage.turns import Enclosed, Enclosure
from storage.wording import Cause, Language, Refusal, Text, system_language

if TYPE_CHECKING:
    from trio_websocket import WebSocketConnection

    from actors.channels.qq.link import Link

_STORING_PAUSES_S = (1, 5, 15)


class Qq:
    name = "qq"
    label = Text.verbatim("QQ")

    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._newest: Link | None = None
        self._logged_in: Link | None = None

    @property
    def configuration(self) -> QqSettings | None:
        settings = self._around.settings.value.channels.qq
        return settings if settings.enabled else None

    async def listen(self, desk: Desk) -> None:
        from actors.channels.qq.sockets import connect

        try:
            await connect(
                self._around.world, self._around.settings.value.channels.qq, partial(self._attend, desk)
            )
        except BaseExceptionGroup as group:
            # Several tasks may meet the same end at once, and the line wants one reason.
            first, others = group.split(Refusal)
            if first is None or others:
                raise others or group from None
            reason: BaseException = first
            while isinstance(reason, BaseExceptionGroup):
                reason = reason.exceptions[0]
            raise reason from None

    async def send(self, to: Recipient, text: str, letter_id: str, leaving: Leaving) -> str:
        # As a string, a model's words could be read as CQ codes.
        params = {"user_id": _on_wire(to.id), "message": [{"type": "text", "data": {"text": text}}]}
        return id_in(await self._link().call("send_private_msg", params, leaving), "message_id") or "ok"

    async def read(self, attachment: Attachment) -> Sequence[Enclosure]:
        handle = attachment.handle
        if attachment.kind is Enclosed.QUOTE:
            entries = [await self._fetch(attachment, "get_msg", message_id=_on_wire(handle))]
        else:
            bundle = await self._fetch(attachment, "get_forward_msg", id=handle, message_id=handle)
            entries = bundle.parts("messages") or bundle.parts("message")
        if found := enclosures_of(attachment.kind, entries, self._language):
            return found
        raise Refusal(problems.GONE, Cause.MISSING)

    async def download(self, attachment: Attachment) -> bytes:
        if attachment.kind is Enclosed.VOICE:
            answer = await self._fetch(attachment, "get_record", file=attachment.handle, out_format="wav")
        else:
            answer = await self._fetch(attachment, "get_image", file=attachment.handle)
        encoded = answer.text("base64").removeprefix("base64://")
        if len(encoded.rstrip("=")) * 3 // 4 > MOST_MEDIA_BYTES:
            raise Refusal(TOO_LARGE, Cause.TOO_LARGE)
        with suppress(ValueError):
            if content := b64decode(encoded, validate=True):
                return content
        raise Refusal(problems.NO_BYTES, Cause.UPSTREAM)

    @property
    def _language(self) -> Language:
        return self._around.settings.value.language_or(system_language())

    def _link(self) -> "Link":
        if self._logged_in is None or self._logged_in.ending:
            raise Declined(problems.NOT_CONNECTED)
        return self._logged_in

    async def _fetch(self, attachment: Attachment, action: str, **params: object) -> Fields:
        if not is_handle(attachment.kind, attachment.handle):
            raise Refusal(NO_HANDLE)
        try:
            return await self._link().call(action, params)
        except Declined as declined:
            if declined.text in (problems.NOT_CONNECTED, problems.BUSY):
                raise
            raise Refusal(problems.GONE, Cause.MISSING) from None

    async def _attend(self, desk: Desk, socket: "WebSocketConnection") -> None:
        """Raises why the connection ended, unless a newer one has taken its place."""
        from actors.channels.qq.link import Link

        dropped = Refusal(problems.DROPPED, Cause.UNAVAILABLE)
        if self._newest:
            self._newest.end(dropped)
        link = self._newest = Link(socket, lambda event: arrival_of(event, self._language))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(link.run)
            try:
                account = await _log_in(link)
                await desk.resume(account)
                if not link.ending:
                    self._logged_in = link
                    desk.connected()
                async for arrival in link.arrivals:
                    if arrival.sender != account:
                        await _hand_in(desk, arrival)
            except Refusal as refusal:
                link.end(refusal)
            finally:
                link.end(dropped)
        if link is self._newest:
            raise link.ending or dropped


async def _log_in(link: "Link") -> str:
    account = ""
    with suppress(Refusal):
        account = id_in(await link.call("get_login_info", {}), "user_id")
    if account in ("", "0"):
        raise Refusal(problems.NO_LOGIN, Cause.UNAVAILABLE)
    # A bridge still names its account after being logged out. One that cannot say is taken to be online.
    status = Fields(None)
    with suppress(Refusal):
        status = await link.call("get_status", {})
    if status.raw("online") is False:
        raise Refusal(problems.OFFLINE, Cause.UNAVAILABLE)
    return account


async def _hand_in(desk: Desk, arrival: Arrival) -> None:
    # A bridge never sends a message again, so one that we fail to store is lost.
    for pause_s in _STORING_PAUSES_S:
        with suppress(Refusal):
            return await desk.receive([arrival])
        await trio.sleep(pause_s)
    return await desk.receive([arrival])


def _on_wire(number: str) -> int | str:
    """The standard's ids are numbers, and strict bridges take nothing else."""
    return int(number) if re.fullmatch(r"-?[1-9][0-9]{0,14}", number) else number
