"""From Xiaohongshu's rows to items and comments. Keys are in the API's spelling, also those of a page's state."""

import re

from actors.contracts.source import Changed, Comment
from actors.sources.json_fields import Fields, required
from actors.sources.platforms.xiaohongshu.identity import from_id
from actors.sources.posts import counters, first_cover, headline, rounded_count
from storage.records import Identity, Item, clean_text

_TOPIC = re.compile(r"#([^#\n]{1,60})\[话题\]#")


def listed_note(row: Fields, issued_at: str) -> Item | None:
    """A row of a search, a feed or a profile. Suggested searches and adverts have ids and tokens too."""
    if row.text("model_type") not in ("note", ""):
        return None
    card = row.part("note_card") if "note_card" in row else row
    token = required(clean_text(row.text("xsec_token") or card.text("xsec_token"), 200))
    return note(card, required(from_id(row.text("id") or card.text("note_id"), token, issued_at)))


def note(card: Fields, identity: Identity) -> Item:
    if "user" not in card:
        raise Changed
    user, description = card.part("user"), card.text("desc")
    author = user.text("nickname") or user.text("nick_name")
    title = (card.text("title") or card.text("display_title")).strip()
    pictures = (card.part("cover"), *card.parts("image_list"))
    return Item(
        identity,
        title=title or headline(_TOPIC.sub("", description)) or f"{required(author)}的笔记",
        text=_TOPIC.sub(r"#\1", description),
        tags=tuple(tag.text("name") for tag in card.parts("tag_list")),
        author=author,
        author_id=user.text("user_id"),
        cover_url=first_cover(*(one.raw(name) for one in pictures for name in ("url_default", "url"))),
        # Only a note's details give its time, but its id begins with the same second.
        published_s=int(identity.content_id[:8], 16) or None,
        duration_s=card.part("video", "capa").count("duration") or None,
        counters=counters(
            card.part("interact_info"),
            likes="liked_count",
            favorites="collected_count",
            comments="comment_count",
            shares="share_count",
        ),
        from_source=True,
    )


def thread(row: Fields) -> list[Comment]:
    """A comment, and the replies that came with it."""
    if "content" not in row:
        raise Changed
    return [
        Comment(
            one.text("content"), one.part("user_info").text("nickname"), rounded_count(one, "like_count") or 0
        )
        for one in (row, *row.parts("sub_comments"))
    ]
