"""Hacker News's search service."""

from tests.standins.json_site import JsonSite, as_json


def hit(number, title, author="mei", **others):
    return {
        "objectID": str(number),
        "title": title,
        "url": f"https://blog.example/posts/{number}",
        "author": author,
        "points": 10 + number,
        "num_comments": 3,
        "created_at_i": 1_790_000_000 + number,
        "story_text": None,
        "_tags": ["story", "front_page", f"author_{author}"],
        **others,
    }


def comment(number, text, *replies):
    return {"id": number, "author": text and "lan", "text": text, "points": None, "children": list(replies)}


class StandInHackerNews(JsonSite):
    def __init__(self):
        super().__init__()
        self.hits = [hit(number, f"SQLite, part {number}") for number in range(1, 46)]
        self.comments = [comment(101, "<p>Agreed."), comment(102, "Why?", comment(103, "Locks."))]

    def empty(self):
        self.hits, self.comments = [], []

    def reply(self, path, query):
        if path == "/api/v1/items/1":
            return as_json({"id": 1, "type": "story", "title": "SQLite, part 1", "children": self.comments})
        if path not in ("/api/v1/search", "/api/v1/search_by_date"):
            return as_json({"error": "Not Found", "status": 404}, 404)
        tags, words = set(query["tags"].split(",")), query.get("query", "").lower()
        hits = [one for one in self.hits if tags <= set(one["_tags"]) and words in str(one["title"]).lower()]
        if path.endswith("by_date"):
            hits.sort(key=lambda one: -one["created_at_i"])
        size, page = int(query["hitsPerPage"]), int(query.get("page", 0))
        return as_json({"hits": hits[page * size :][:size], "page": page, "nbPages": -(-len(hits) // size)})
