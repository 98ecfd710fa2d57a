"""A video's pinned and hottest comments."""

import re

from actors.contracts.source import Comment
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.bilibili.answers import UNAVAILABLE
from actors.sources.platforms.bilibili.api import Api
from actors.sources.platforms.bilibili.identity import aid_of, from_id
from actors.sources.platforms.bilibili.wbi import Parameters
from storage.records import Identity, clean_text

PATH = "/x/v2/reply/wbi/main"

_BAD_SIGNATURE = -403
_CLOSED = (12002, 12061)
_BARE_ID = re.compile(r"(?<![\w/=])(?:BV|av)\w+", re.ASCII | re.IGNORECASE)


async def hottest(api: Api, video: Identity) -> list[Comment]:
    if (aid := aid_of(video.content_id)) is None:
        return []
    parameters: Parameters = {"type": 1, "oid": aid, "mode": 3}
    answer = await api.call(PATH, parameters, signed=True)
    if answer.code == _BAD_SIGNATURE:
        api.forget_key()
        answer = await api.call(PATH, parameters, signed=True)
    if answer.code != _BAD_SIGNATURE and answer.code in (*_CLOSED, *UNAVAILABLE):
        return []
    data = answer.fields()
    rows = [*as_rows(data.raw("top_replies")), *data.rows("replies")]
    # A pinned comment may be among the others too.
    return list(dict.fromkeys(read_rows(rows, _comment)))


def _comment(row: Fields) -> Comment:
    content = row.part("content")

    def spelled_out(bare: re.Match[str]) -> str:
        # "av1" is more often a codec, so such an id counts only where the site made a link of it.
        is_link = bare[0][0] in "Bb" or bare[0] in content.part("jump_url")
        video = from_id(bare[0]) if is_link else None
        return f" {video.url} " if video else bare[0]

    text = clean_text(_BARE_ID.sub(spelled_out, required(content.text("message"))), 2000)
    return Comment(text, clean_text(row.part("member").text("uname"), 100), row.count("like") or 0)
