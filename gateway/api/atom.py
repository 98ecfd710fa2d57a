"""The picks as an Atom feed. A reader cannot log in, so the key in its address is all that guards it."""

import hmac
import re
import uuid
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from quart import Quart, Response, request

from actors.contracts.platforms import Platforms
from actors.pool.reasons import reason
from actors.tree import Tree
from gateway.api.replies import json_reply, language_of, refusal_reply
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.picks import FEED_PATH, FEED_SECRET
from storage.deliveries import Delivery
from storage.records import Recommendation
from storage.wording import Language, Refusal, Text

_TITLE = Text("OpenBiliClaw 每日精选", "OpenBiliClaw daily picks")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add_atom(app: Quart, tree: Tree) -> None:
    @app.get(FEED_PATH)
    async def picks_feed() -> Response:
        await tree.settings.notice_edits()
        key, offered = tree.settings.secrets.value.get(FEED_SECRET), request.args.get("key", "")
        if not (key and key.value and hmac.compare_digest(offered.encode(), key.value.encode())):
            return json_reply({"detail": "Not Found"}, 404)
        try:
            await tree.hold.released()
            days = await tree.around.database.read(tree.courier.showcase.picks)
        except Refusal as refusal:
            return refusal_reply(tree, refusal)
        tree.courier.note_call()
        feed = _feed(days, tree.around.platforms, language_of(tree, request), tree.around.world.now())
        document = _NOT_XML.sub("", tostring(feed, encoding="unicode"))
        return Response(
            f'<?xml version="1.0" encoding="utf-8"?>\n{document}',
            content_type="application/atom+xml; charset=utf-8",
        )


def _feed(days: Sequence[Delivery], platforms: Platforms, language: Language, now_s: float) -> Element:
    cards = [card for day in days for card in day.cards]
    feed = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": language})
    SubElement(feed, "id").text = _urn("picks")
    SubElement(feed, "title").text = _TITLE.say(language)
    SubElement(feed, "updated").text = timestamp(max((card.served_s for card in cards), default=now_s))
    SubElement(SubElement(feed, "author"), "name").text = "OpenBiliClaw"
    SubElement(feed, "link", rel="alternate", type="text/html", href=f"{request.host_url}today")
    feed.extend(_entry(card, platforms, language) for card in cards)
    return feed


def _entry(card: Recommendation, platforms: Platforms, language: Language) -> Element:
    item, entry = card.item, Element("entry")
    SubElement(entry, "id").text = _urn(item.key)
    SubElement(entry, "title", type="text").text = item.title
    SubElement(entry, "updated").text = timestamp(card.served_s)
    maker = item.author or platforms.label(item.identity.platform).say(language)
    SubElement(SubElement(entry, "author"), "name").text = maker
    if item.identity.url.startswith(("http://", "https://")):
        SubElement(entry, "link", rel="alternate", href=item.identity.url)
    if item.topic:
        SubElement(entry, "category", term=item.topic)
    why = reason(card).say(language)
    SubElement(entry, "summary", type="text").text = why
    SubElement(entry, "content", type="text").text = f"{why}\n\n{item.text}".strip()
    return entry


def _urn(name: str) -> str:
    """The same whatever the key and the address, so that a renewed feed does not look unread."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"openbiliclaw:{name}").urn
