"""A stand-in for YouTube's InnerTube interface and channel feeds, in the shapes of 2026."""

import json
import zlib
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from tests.standins.network import body_of

HOSTS = ("www.youtube.com", "charts.youtube.com")
FEED = "/feeds/videos.xml"
PUBLISHED = "2026-01-22T15:01:42+00:00"
PAGE_SIZE = 20


def video(number, title, channel):
    return {
        "id": f"video{number:06}",
        "title": title,
        "channel": channel,
        "channel_id": f"UC{zlib.crc32(channel.encode()):022}",
        "views": 10_000 + number,
    }


class StandInYouTube:
    """An ASGI app. `videos` are newest first, and `comments` are their `content` objects by a video's id."""

    def __init__(self, videos):
        self.videos, self.comments = list(videos), {}
        self.has_feeds = True
        # By endpoint, served instead of the stand-in's own: JSON, or a status, a body and perhaps headers,
        # or a function from the request's fields to either.
        self.canned = {}
        # Each one's endpoint and fields.
        self.requests = []
        self._token_generation = 0

    def expire_tokens(self):
        self._token_generation += 1

    async def __call__(self, scope, receive, send):
        posted = await body_of(receive)
        fields = json.loads(posted) if posted else dict(parse_qsl(scope["query_string"].decode()))
        headers = {name.decode().lower(): value.decode() for name, value in scope["headers"]}
        answer = self._answer(scope["path"].removeprefix("/youtubei/v1/"), fields, headers)
        status, body, *sent = (200, json.dumps(answer).encode()) if isinstance(answer, dict) else answer
        encoded = [(name.encode(), value.encode()) for name, value in sent]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": body})

    def _answer(self, endpoint, fields, headers):
        client = fields.pop("context", {}).get("client", {})
        self.requests.append((endpoint, fields))
        if "SOCS=" not in headers.get("cookie", ""):
            return 302, b"", ("location", "https://consent.youtube.com/")
        is_chart = fields.get("browseId") == "FEmusic_analytics_charts_home"
        wanted = ("WEB_MUSIC_ANALYTICS", HOSTS[1]) if is_chart else ("WEB", HOSTS[0])
        if endpoint != FEED and (client.get("clientName"), headers["origin"][8:], client["hl"]) != (
            *wanted,
            "en",
        ):
            return _INVALID
        routes = {
            "search": self._search,
            "next": self._next,
            "browse": self._chart if is_chart else self._browse,
            "player": self._player,
            "navigation/resolve_url": self._resolve,
            FEED: self._feed,
        }
        answer = (routes | self.canned)[endpoint]
        return answer(fields) if callable(answer) else answer

    def _with(self, name, value):
        return [row for row in self.videos if row[name] == value]

    def _search(self, fields):
        generation, query, start = self._token_generation, fields.get("query"), 0
        if query is None:
            generation, query, start = json.loads(fields["continuation"])
        if generation != self._token_generation:
            return _INVALID
        rows = [row for row in self.videos if query.lower() in f"{row['title']} {row['channel']}".lower()]
        cards = [{"videoRenderer": renderer(row)} for row in rows[start : start + PAGE_SIZE]]
        listing = [{"itemSectionRenderer": {"contents": cards or [_PROMO]}}]
        if len(rows) > start + PAGE_SIZE:
            listing.append(_more(json.dumps([generation, query, start + PAGE_SIZE])))
        if start:
            return {
                "onResponseReceivedCommands": [
                    {"appendContinuationItemsAction": {"continuationItems": listing}}
                ]
            }
        return search_page(listing)

    def _next(self, fields):
        if "continuation" in fields:
            return _comments_page(self.comments[fields["continuation"]])
        seed = fields["videoId"]
        if not self._with("id", seed):
            return _watch_page({"contents": [_PROMO]})
        # With comments turned off, a notice stands where their token would.
        section = {"contents": [_more(seed) if seed in self.comments else _MESSAGE]}
        cards = [{"lockupViewModel": lockup(row)} for row in self.videos if row["id"] != seed][:PAGE_SIZE]
        return _watch_page(
            section | {"sectionIdentifier": "comment-item-section"},
            secondaryResults={"secondaryResults": {"results": cards}},
        )

    def _browse(self, fields):
        if fields["browseId"] in ("UCOpNcN46UbXVtpKMrmU4Abg", "FEpodcasts_destination"):
            return tab_page("", [{"gridVideoRenderer": renderer(row)} for row in self.videos] or [_MESSAGE])
        rows = self._with("channel_id", fields["browseId"])
        if not rows:
            return {
                "alerts": [{"alertRenderer": {"type": "ERROR", "text": {"simpleText": "No such channel."}}}]
            }
        cards = [{"lockupViewModel": lockup(row, names_channel=False)} for row in rows[:30]]
        return tab_page("Videos", cards) | {
            "metadata": {"channelMetadataRenderer": {"title": rows[0]["channel"]}}
        }

    def _chart(self, _fields):
        rows = [
            {"id": row["id"], "title": row["title"], "channelName": row["channel"]} for row in self.videos
        ]
        return {
            "contents": {"musicAnalyticsSectionRenderer": {"content": {"videos": [{"videoViews": rows}]}}}
        }

    def _player(self, fields):
        for row in self._with("id", fields["videoId"]):
            details = {
                "title": {"simpleText": row["title"]},
                "category": "Education",
                "ownerChannelName": row["channel"],
                "externalChannelId": row["channel_id"],
                "viewCount": str(row["views"]),
                "publishDate": PUBLISHED,
            }
            status = {"status": "UNPLAYABLE", "reason": "Video unavailable"}
            return {"playabilityStatus": status, "microformat": {"playerMicroformatRenderer": details}}
        return {"playabilityStatus": {"status": "ERROR", "reason": "Video unavailable"}}

    def _resolve(self, fields):
        for row in self._with("channel", fields["url"].rpartition("/")[2].lstrip("@")):
            return {"endpoint": {"browseEndpoint": {"browseId": row["channel_id"]}}}
        return 404, b'{"error": {"status": "NOT_FOUND"}}'

    def _feed(self, fields):
        rows = self._with("channel_id", fields["channel_id"])
        if not (rows and self.has_feeds):
            return 404, b"<!DOCTYPE html><title>Error 404</title>"
        entries = "".join(
            f"<entry><title>{escape(row['title'])}</title><published>{PUBLISHED}</published>"
            f'<link rel="alternate" href="https://www.youtube.com/watch?v={row["id"]}"/>'
            f"<author><name>{escape(row['channel'])}</name></author></entry>"
            for row in rows[:15]
        )
        return 200, f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'.encode()


_INVALID = (400, b'{"error": {"status": "INVALID_ARGUMENT"}}')
_PROMO = {"backgroundPromoRenderer": {"title": {"runs": [{"text": "Nothing here"}]}}}
_MESSAGE = {"messageRenderer": {"text": {"simpleText": "Nothing here"}}}


def renderer(row):
    owner = {
        "text": row["channel"],
        "navigationEndpoint": {"browseEndpoint": {"browseId": row["channel_id"]}},
    }
    return {
        "videoId": row["id"],
        "title": {"runs": [{"text": row["title"]}]},
        "ownerText": {"runs": [owner]},
        "viewCountText": {"simpleText": f"{row['views']:,} views"},
        "publishedTimeText": {"simpleText": "2 days ago"},
        "lengthText": {"simpleText": "4:01"},
    }


def lockup(row, names_channel=True):
    lines = [[row["channel"]]] * names_channel + [[f"{row['views'] // 1000}K views", "2 days ago"]]
    rows = [{"metadataParts": [{"text": {"content": text}} for text in line]} for line in lines]
    about = {
        "title": {"content": row["title"]},
        "image": {"onTap": {"browseEndpoint": {"browseId": row["channel_id"]}}} if names_channel else {},
        "metadata": {"contentMetadataViewModel": {"metadataRows": rows}},
    }
    return {
        "contentId": row["id"],
        "contentType": "LOCKUP_CONTENT_TYPE_VIDEO",
        "contentImage": {"overlays": [{"thumbnailBadgeViewModel": {"text": "4:01"}}]},
        "metadata": {"lockupMetadataViewModel": about},
    }


def search_page(listing):
    results = {"primaryContents": {"sectionListRenderer": {"contents": listing}}}
    return {"contents": {"twoColumnSearchResultsRenderer": results}}


def tab_page(title, cards):
    tab = {"title": title, "content": {"richGridRenderer": {"contents": cards}}}
    return {"contents": {"twoColumnBrowseResultsRenderer": {"tabs": [{"tabRenderer": tab}]}}}


def _comments_page(contents):
    header = {"commentsHeaderRenderer": {"countText": {"runs": [{"text": f"{len(contents)} Comments"}]}}}
    threads, mutations = [], []
    for place, content in enumerate(contents):
        name = {"commentId": f"c{place}"}
        threads.append({"commentThreadRenderer": {"commentViewModel": {"commentViewModel": name}}})
        entity = {
            "properties": name | {"content": content},
            "author": {"displayName": f"@viewer{place}"},
            "toolbar": {"likeCountNotliked": "1.2K"},
        }
        mutations.insert(0, {"payload": {"commentEntityPayload": entity}})
    return {
        "onResponseReceivedEndpoints": [
            {"reloadContinuationItemsCommand": {"continuationItems": items}} for items in ([header], threads)
        ],
        "frameworkUpdates": {"entityBatchUpdate": {"mutations": mutations}},
    }


def _watch_page(section, **beside):
    results = {"results": {"contents": [{"itemSectionRenderer": section}]}}
    return {"contents": {"twoColumnWatchNextResults": {"results": results, **beside}}}


def _more(token):
    return {"continuationItemRenderer": {"continuationEndpoint": {"continuationCommand": {"token": token}}}}
