"""The answers of any forum that runs Discourse, however they were fetched."""

from collections.abc import Callable, Mapping

from attrs import frozen

from actors.contracts.source import Changed, Comment
from actors.sources import posts
from actors.sources.importers.times import from_iso
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.markup import absolute
from storage.records import Identity, Item, clean_text

LAST_SEARCH_PAGE = 10

_LIKE_ACTION = 2
_ORDINARY_POST = 1
_UNWANTED_TAG_ENDINGS = ("nsfw", "推广")


@frozen
class Forum:
    # Its address, with no final slash.
    base: str
    # From a topic's number and slug.
    identity: Callable[[int, str], Identity | None]
    # Their names, by id.
    categories: Mapping[str, str]

    def listed(self, answer: Fields, *, with_pinned: bool = False) -> list[Item]:
        """On a forum's own lists, what is pinned is its notices."""
        names = {user.id("id"): user.text("username") for user in answer.parts("users")}

        def read(row: Fields) -> Item | None:
            starter = next(iter(row.parts("posters")), Fields(None))
            item = self.topic(row, names.get(starter.id("user_id"), ""), row.text("excerpt"))
            return item if with_pinned or row.raw("pinned") is not True else None

        return read_rows(answer.part("topic_list").rows("topics"), read)

    def found(self, answer: Fields) -> list[Item]:
        # With no hits, the list of topics is left out.
        if "topics" not in answer and answer.raw("posts") == []:
            return []
        # A hit may be a reply, whose author and words are not the topic's.
        openings = {
            post.id("topic_id"): post for post in answer.parts("posts") if post.count("post_number") == 1
        }

        def read(row: Fields) -> Item | None:
            opening = openings.get(row.id("id"), Fields(None))
            return self.topic(row, opening.text("username"), opening.text("blurb"))

        return read_rows(answer.rows("topics"), read)

    def whole(self, answer: Fields) -> Item | None:
        stream = answer.part("post_stream").parts("posts")
        opening = next((post.text("cooked") for post in stream if post.count("post_number") == 1), "")
        return self.topic(answer, answer.part("details", "created_by").text("username"), opening)

    def similar(self, answer: Fields) -> list[Item]:
        return read_rows(answer.rows("topics" if "topics" in answer else "similar_topics"), self.topic)

    def suggested(self, topic: Fields) -> list[Item]:
        """What the forum shows under a topic. Older versions keep it among the details."""
        holder = topic if "suggested_topics" in topic else topic.part("details")
        return read_rows(holder.rows("suggested_topics"), self.topic) if "suggested_topics" in holder else []

    def topic(self, row: Fields, author: str = "", html: str = "") -> Item | None:
        identity = required(self.identity(required(row.count("id")), row.text("slug")))
        title, tags = required(row.text("title")), self.tags(row)
        if not is_public(row) or any(tag.lower().endswith(_UNWANTED_TAG_ENDINGS) for tag in tags):
            return None
        counters = posts.counters(row, views="views", likes="like_count")
        if count := row.count("posts_count"):
            counters["comments"] = count - 1
        return Item(
            identity,
            title,
            posts.plain_text(html),
            tags,
            author,
            author,
            absolute(f"{self.base}/", row.text("image_url")),
            from_iso(row.text("created_at")),
            counters=counters,
            from_source=True,
        )

    def tags(self, row: Fields) -> list[str]:
        given = row.raw("tags")
        listed = given if isinstance(given, list) else []
        tags = (tag if isinstance(tag, str) else Fields(tag).text("name") for tag in listed)
        return [self.categories.get(row.id("category_id"), ""), *tags]

    def replies(self, answer: Fields) -> list[Comment]:
        def read(post: Fields) -> Comment | None:
            if "cooked" not in post:
                raise Changed
            # The others are notes of a moderator's action.
            is_reply = post.count("post_number") != 1 and post.count("post_type") in (None, _ORDINARY_POST)
            if not is_reply or post.raw("hidden"):
                return None
            text = posts.text_with_links(post.text("cooked"), self._linked)
            likes = (
                one.count("count") for one in post.parts("actions_summary") if one.count("id") == _LIKE_ACTION
            )
            return Comment(
                clean_text(text, 2000), clean_text(post.text("username"), 100), next(likes, 0) or 0
            )

        return posts.best_first(read_rows(answer.part("post_stream").rows("posts"), read))

    def _linked(self, href: str) -> str:
        """Mentions, headings and uploads are links too, but recommend nothing."""
        address = absolute(f"{self.base}/", href)
        return "" if address.startswith(self.base) and not address.startswith(f"{self.base}/t/") else address


def is_public(row: Fields) -> bool:
    return row.text("archetype") != "private_message" and row.raw("visible") is not False


def category_names(site: Fields) -> dict[str, str]:
    """From /site.json."""
    return {category.id("id"): category.text("name") for category in site.parts("categories")}


def asked_wait_s(body: Fields) -> int:
    """In the answer to too many requests."""
    return body.part("extras").count("wait_seconds") or 0
