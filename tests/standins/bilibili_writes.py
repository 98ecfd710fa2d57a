"""The stand-in Bilibili, with an account that can be written to."""

import json
from urllib.parse import parse_qsl

import trio

from tests.standins import bilibili as site
from tests.standins.bilibili import MID, Response, StandInBilibili, bvid_of, envelope
from tests.standins.network import body_of

NEW_FOLDER = "/x/v3/fav/folder/add"
FAVOURITE = "/x/v3/fav/resource/deal"
WATCH_LATER = "/x/v2/history/toview/add"
COMMENT = "/x/v2/reply/add"
MESSAGE = "/web_im/v1/web_im/send_msg"


def writable_hosts(stand_in):
    return dict.fromkeys(("api.bilibili.com", "passport.bilibili.com", "api.vc.bilibili.com"), stand_in)


class WritableBilibili(StandInBilibili):
    """`posts` holds every POST that arrived, as (path, form), whatever became of it.

    Each of `mishaps` spoils one POST: a code to refuse it with; "lost", which is carried out and never
    answered; "dropped", which is neither; or "502", which is carried out and answered by a broken gateway.
    """

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.posts, self.mishaps = [], []
        # Too large for JavaScript, as the real ones are.
        self.first_id = 2**54
        self.folders, self.watch_later, self.posted, self.messages = {}, [], [], []

    async def __call__(self, scope, receive, send):
        if scope["method"] == "POST":
            form = dict(parse_qsl((await body_of(receive)).decode(), keep_blank_values=True))
            self.posts.append((scope["path"], form))
            scope = scope | {"headers": [*scope["headers"], (b"x-form", json.dumps(form).encode())]}
        await super().__call__(scope, receive, send)

    async def _respond(self, request):
        if "x-form" in request.headers:
            return self._objection(request) or await self._take(
                request, json.loads(request.headers["x-form"])
            )
        data = self._written(request) if self._logged_in(request) else None
        return envelope(data) if data is not None else await super()._respond(request)

    async def _take(self, request, form):
        if not self._logged_in(request):
            return envelope(code=-101)
        if not form.get("csrf") or form["csrf"] != request.cookies.get("bili_jct"):
            return envelope(code=-111)
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if isinstance(mishap, int):
            return envelope(code=mishap)
        response = None if mishap == "dropped" else self._carry_out(request.path, form)
        if mishap in ("lost", "dropped"):
            await trio.sleep_forever()
        return Response(b"Bad Gateway", 502, "text/plain") if mishap else response

    def _carry_out(self, path, form):
        if path == NEW_FOLDER:
            number = 7000 + len(self.folders)
            self.folders[number] = {
                "title": form["title"],
                "private": form.get("privacy") == "1",
                "videos": [],
            }
            return envelope({"id": number})
        if path == FAVOURITE:
            videos, video = self.folders[int(form["add_media_ids"])]["videos"], bvid_of(int(form["rid"]))
            if video in videos:
                return envelope(code=11201)
            videos.insert(0, video)
            return envelope({"prompt": False})
        if path == WATCH_LATER:
            self.watch_later.append(bvid_of(int(form["aid"])))
            return Response(b'{"code": 0, "message": "0", "ttl": 1}')
        if path == COMMENT:
            self.posted.append(form | {"rpid": str(self.first_id + len(self.posted)), "at": int(self.now())})
            return envelope({"rpid_str": self.posted[-1]["rpid"]})
        assert path == MESSAGE and form["csrf_token"] == form["csrf"] and form["msg[sender_uid]"] == str(MID)
        self.messages.append(
            {
                "msg_key": self.first_id + len(self.messages),
                "sender_uid": MID,
                "receiver_id": form["msg[receiver_id]"],
                "timestamp": int(self.now()),
                "content": form["msg[content]"],
            }
        )
        return envelope({"msg_key": self.messages[-1]["msg_key"]})

    def _written(self, request):
        """What reading shows of the writes, or None for any other reading."""
        path, query = request.path, request.query
        if path == site.FOLDERS and self.folders:
            return {"list": [{"id": number, "title": one["title"]} for number, one in self.folders.items()]}
        if path == site.FOLDER and int(query["media_id"]) in self.folders:
            videos, start = self.folders[int(query["media_id"])]["videos"], (int(query["pn"]) - 1) * 20
            return {
                "medias": [{"bvid": one} for one in videos[start:][:20]],
                "has_more": bool(videos[start + 20 :]),
            }
        if path == "/x/v2/history/toview":
            return {"list": [{"bvid": one} for one in self.watch_later]}
        if path == "/svr_sync/v1/svr_sync/fetch_session_msgs":
            return {"messages": [one for one in self.messages if one["receiver_id"] == query["talker_id"]]}
        if (path == site.COMMENTS and query["mode"] == "2") or path == "/x/v2/reply/reply":
            rows = [
                {
                    "rpid_str": one["rpid"],
                    "ctime": one["at"],
                    "member": {"mid": str(MID)},
                    "content": {
                        "message": "回复 @某人 :" * (one.get("root") != one.get("parent")) + one["message"]
                    },
                }
                for one in self.posted
                if (one["oid"], one.get("root")) == (query["oid"], query.get("root"))
            ]
            start = (int(query.get("pn", 1)) - 1) * 20
            return {
                "replies": (rows if "root" in query else rows[::-1])[start:][:20],
                "page": {"count": len(rows)},
            }
        return None
