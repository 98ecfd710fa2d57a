"""A Discourse forum, reached directly or from a tab of the user's browser."""

from urllib.parse import parse_qsl

from actors.contracts.browsing import Captured, Visit
from tests.standins.feeds import Answer
from tests.standins.json_site import JsonSite, as_json

PAGE_SIZE = 3
CREATED = "2026-09-01T08:00:00.000Z"
_NOT_FOUND = as_json({"errors": ["Not found"], "error_type": "not_found"}, 404)
_NOT_LOGGED_IN = as_json({"errors": ["You need to be logged in."], "error_type": "not_logged_in"}, 403)


def topic(number, title, **others):
    return {
        "id": number,
        "title": title,
        "slug": "topic",
        "created_at": CREATED,
        "views": 40,
        "like_count": 5,
        "posts_count": 3,
        "category_id": 4,
        "tags": ["glaze"],
        "pinned": False,
        "archetype": "regular",
        "posters": [{"user_id": 1}, {"user_id": 2}],
        **others,
    }


def post(number, cooked, likes=0, **others):
    actions = [{"id": 2, "count": likes}] if likes else []
    return {
        "post_number": number,
        "post_type": 1,
        "username": "lan",
        "cooked": cooked,
        "actions_summary": actions,
        **others,
    }


class StandInDiscourse(JsonSite):
    def __init__(self, folder=""):
        super().__init__("Potters")
        self.folder = folder
        self.user = "me"
        self.topics = [topic(number, f"Kiln question {number}") for number in range(1, 6)]
        self.posts = [post(1, "<p>It cracks.</p>"), post(2, "<p>Cool it slowly.</p>", likes=4)]
        self.bookmarks = [
            {
                "bookmarkable_type": "Topic",
                "bookmarkable_id": 1,
                "title": "Kiln question 1",
                "created_at": CREATED,
            }
        ]
        self.likes = [{"topic_id": 2, "post_number": 2, "title": "Kiln question 2", "created_at": CREATED}]

    def empty(self):
        self.topics, self.posts, self.bookmarks, self.likes = [], [], [], []

    def log_out(self):
        self.user = None

    def in_browser(self, task):
        responses = []
        for asked in task.fetch:
            self.requests.append(asked)
            path, _, query = asked.partition("?")
            answer = self.pages.get(path) or self.reply(path, dict(parse_qsl(query)))
            responses.append(Captured(task.url.rstrip("/") + asked, answer.status, answer.body))
        return Visit(url=task.url, responses=tuple(responses))

    def reply(self, path, query):
        if not path.startswith(self.folder):
            return _NOT_FOUND
        if not path.endswith(".json"):
            return self._page(path)
        match path.removeprefix(self.folder).removesuffix(".json").split("/")[1:]:
            case ["site"]:
                return as_json({"categories": [{"id": 4, "name": "Firing"}]})
            case ["latest" | "hot" | "top"] | ["topics", "created-by", "mei"]:
                return self._list(self.topics)
            case ["c", _, number]:
                return self._list([one for one in self.topics if str(one["category_id"]) == number])
            case ["search"]:
                return self._search(query["q"], int(query["page"]))
            case ["t", "1"]:
                details = {"created_by": {"username": "mei"}}
                return as_json(
                    topic(1, "Kiln question 1", details=details, post_stream={"posts": self.posts})
                )
            case ["topics", "similar_to"]:
                similar = [{"id": one["id"], "topic_id": one["id"]} for one in self.topics]
                return as_json({"similar_topics": similar} | ({"topics": self.topics} if similar else {}))
            case ["user_actions"]:
                return as_json({"user_actions": self.likes[int(query["offset"]) :][:PAGE_SIZE]})
            case ["session", "current"] if self.user:
                return as_json({"current_user": {"id": 9, "username": self.user}})
            case ["u", _, "bookmarks"] | ["read"] if not self.user:
                return _NOT_LOGGED_IN
            case ["u", _, "bookmarks"]:
                listed = {"bookmarks": self.bookmarks}
                return as_json({"user_bookmark_list": listed} if self.bookmarks else listed)
            case ["read"]:
                rest = self.topics[int(query["page"]) * PAGE_SIZE :]
                more = "/read?page=next" if rest[PAGE_SIZE:] else None
                return self._list(rest[:PAGE_SIZE], more_topics_url=more)
        return _NOT_FOUND

    def _page(self, path):
        if path.endswith(".rss"):
            headers = {"content-type": "application/rss+xml", "x-discourse-route": "list/latest_feed"}
            return Answer(self.rss("https://forum.example"), headers=headers)
        title = "Kiln question 1 - Potters" if "/t/" in path else self.title
        return Answer(
            f'<html><head><title>{title}</title><meta name="generator" content="Discourse 3.5.0">'
            f'<meta property="og:site_name" content="{self.title}">'
            f'<link rel="alternate" type="application/rss+xml" href="{self.folder}/latest.rss"></head></html>',
            headers={"content-type": "text/html; charset=utf-8"},
        )

    def _list(self, topics, **others):
        users = [{"id": 2, "username": "lan"}, {"id": 1, "username": "mei"}]
        return as_json({"users": users, "topic_list": {"topics": topics, **others}})

    def _search(self, words, page):
        if len(words) < 3:
            return as_json({"errors": ["Too short"], "error_type": "invalid_parameters"}, 400)
        matching = [one for one in self.topics if words.lower() in one["title"].lower()]
        topics = matching[(page - 1) * PAGE_SIZE :][:PAGE_SIZE]
        # The first topic matches in its opening post, and the others in a reply.
        hits = [
            {"topic_id": one["id"], "post_number": one["id"], "username": "bo", "blurb": "…kiln…"}
            for one in topics
        ]
        return as_json(
            {"posts": hits, "grouped_search_result": {"term": words}} | ({"topics": topics} if hits else {})
        )
