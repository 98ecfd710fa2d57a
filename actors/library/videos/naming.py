"""From whatever the user pasted to the video, and the part of it, that they mean."""

import re
from collections.abc import Container
from urllib.parse import parse_qs, urlsplit

from attrs import frozen

from actors.contracts.platforms import under
from actors.contracts.surroundings import Surroundings
from actors.sources.look_up import unshortened
from storage.records import Identity, clean_text
from storage.wording import Cause, Refusal, Text

# Chinese, with its punctuation, ends a link as a space does.
_PIECE = re.compile(r"[\w./:?&=%#+~-]+", re.ASCII)
_NO_VIDEO = Text(
    "“{given}”里没有能细读的视频。请粘贴{platforms}视频的链接、分享文字或编号。",
    "“{given}” names no video that can be read. Paste the link, share text or id of one on {platforms}.",
)
_DEAD_LINK = Text(
    "这个短链接打不开，可能已经过期。请换用视频的完整链接。",
    "That short link could not be followed, and may have expired. Use the video's full link.",
)


@frozen
class Named:
    identity: Identity
    # 0 if the link does not say.
    part: int = 0


async def video_named(around: Surroundings, readable: Container[str], given: str) -> Named:
    """The first on a platform in `readable`. A link wins over an id, since a title may hold "AV1"."""
    platforms = around.platforms
    sources = [source for source in platforms.sources.values() if source.name in readable]
    short_hosts = [host for source in sources for host in source.short_hosts]
    pieces = [piece.strip(".:?#-") for piece in _PIECE.findall(given)]
    for url in (_as_address(piece) for piece in pieces if "/" in piece):
        if (identity := platforms.identify(url)) and identity.platform in readable:
            url = await unshortened(around, url)
            found = platforms.identify(url) or identity
            if found.platform in readable and found.content_type == "video":
                return Named(found, _part_in(url))
            if under(urlsplit(found.url).hostname, short_hosts):
                raise Refusal(_DEAD_LINK, Cause.UPSTREAM)
    # Among other words, a short one is more likely a word than an id.
    for piece in (one for one in pieces if one == given.strip() or len(one) >= 8):
        identity = platforms.from_id(piece.partition("?")[0])
        if identity and identity.url and identity.platform in readable:
            return Named(identity, _part_in(piece))
    labels = Text.joined([source.label for source in sources], "、", ", ")
    raise Refusal(_NO_VIDEO.fill(given=clean_text(given, 60), platforms=labels))


def _as_address(piece: str) -> str:
    return found[0] if (found := re.search("https?://.*", piece, re.IGNORECASE)) else f"https://{piece}"


def _part_in(url: str) -> int:
    number = parse_qs(url.partition("?")[2].partition("#")[0]).get("p", [""])[0]
    return int(number) if re.fullmatch("[0-9]{1,5}", number) else 0
