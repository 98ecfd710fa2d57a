"""A stand-in for Bilibili's API and passport hosts. It shares no code with the client that it checks."""

import hashlib
import html
import json
import math
import re
import struct
import time
import zlib
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import parse_qsl

import trio

FAULTS = ("voucher", "-352", "412", "garbage", "changed", "500", "hang")
ACCOUNT_NAME = "测试用户"
MID = 4242
FOLDER_ID = 424201
DEVICE = "0A1B2C3D-0000-4000-8000-00000000000012345infoc"
QR_LIFE_S = 180

NAV = "/x/web-interface/nav"
BUVID = "/x/web-frontend/getbuvid"
SEARCH = "/x/web-interface/wbi/search/type"
RELATED = "/x/web-interface/archive/related"
RANKING = "/x/web-interface/ranking/v2"
VIEW = "/x/web-interface/wbi/view"
UPLOADS = "/x/space/wbi/arc/search"
ARCHIVES = "/x/series/recArchivesByKeywords"
FEED = "/x/polymer/web-dynamic/v1/feed/all"
COMMENTS = "/x/v2/reply/wbi/main"
TRENDS = "/x/web-interface/wbi/search/square"
HISTORY = "/x/web-interface/history/cursor"
FOLDERS = "/x/v3/fav/folder/created/list-all"
FOLDER = "/x/v3/fav/resource/list"
FOLLOWINGS = "/x/relation/followings"
QR_GENERATE = "/x/passport-login/web/qrcode/generate"
QR_POLL = "/x/passport-login/web/qrcode/poll"
TICKET = "/x/passport-login/web/crossDomain"

_ALPHABET = "FcwAPNKTMug3GV5Lj7EJnHpWsx4tb8haYeviqBz6rkCy12mUSDQX9RdoZf"
_XOR = 23442827791579
_KEY_ORDER = "46 47 18 2 53 8 23 32 15 50 10 31 58 3 45 35 27 43 5 49 33 9 42 19 29 28 14 39 12 38 41 13"
_VOUCHER = {"v_voucher": "voucher_stand-in"}


def bvid_of(aid):
    number, digits = (aid | 1 << 51) ^ _XOR, ""
    for _ in range(9):
        number, digit = divmod(number, 58)
        digits = _ALPHABET[digit] + digits
    return _swapped(f"BV1{digits}")


def aid_of(bvid):
    number = 0
    for character in _swapped(bvid)[3:]:
        number = number * 58 + _ALPHABET.find(character)
    return number % (1 << 51) ^ _XOR


def _swapped(bvid):
    letters = list(bvid)
    letters[3], letters[9], letters[4], letters[7] = letters[9], letters[3], letters[7], letters[4]
    return "".join(letters)


def video(number, title, category, author):
    """A catalogue row. Any number from 0 gives a valid id of its own, and a higher one has more views."""
    return {
        "id": bvid_of(1_000_000 + number),
        "title": title,
        "text": "",
        "tags": [category],
        "category": category,
        "category_id": _number_for(category) % 300,
        "author": author,
        "author_id": str(_number_for(author)),
        "published": "2025-06-01T12:00:00Z",
        "duration": 300 + number % 600,
        "counters": {"views": 10_000 + number, "likes": 500, "comments": 40, "favorites": 200},
        "source": "stand-in",
    }


@dataclass
class Request:
    path: str
    query: dict
    headers: dict

    @property
    def cookies(self):
        return dict(pair.strip().partition("=")[::2] for pair in self.headers.get("cookie", "").split(";"))


@dataclass
class Response:
    body: bytes
    status: int = 200
    content_type: str = "application/json"
    headers: tuple = ()


def envelope(data=None, code=0, headers=()):
    body = {"code": code, "message": str(code), "ttl": 1, "data": data}
    return Response(json.dumps(body).encode(), headers=headers)


class StandInBilibili:
    """An ASGI app.

    `history`, `favorites` and `followings` are newest first. An entry is dated when it is first served, so
    one that is added later is the newest wherever it is put. A video in them may have a `progress` in
    seconds, or be `removed`. Covers are outside the API: they are not recorded, and no fault touches them.
    """

    def __init__(self, videos, now=time.time, public_url=""):
        self.videos = {row["id"]: row for row in videos}
        self.now = now
        self.public_url = public_url
        self.requests = []
        self.received = []
        self.history, self.favorites, self.followings = [], [], []
        # Each video's comments by its id, as texts, the most liked first.
        self.comments = {}
        self.trends = []
        # How a confirmed QR login hands its cookies over: "headers", "query" or "ticket".
        self.qr_delivery = "headers"
        # Responses by path, served instead of the stand-in's own once a request has passed the checks.
        self.canned = {}
        self._fault, self._faults_left = None, 0
        self._key_generation = self._login_generation = 0
        self._qr_key, self._qr_made_s, self._qr_state = "", 0, 86038
        self._dates = {}

    @property
    def cookie(self):
        return "; ".join([f"buvid3={DEVICE}", "CURRENT_FNVAL=4048", *self._login_pairs()])

    def misbehave(self, fault, times=1):
        """Spoil the next requests. Risk control's two faults spare the calls that fetch keys and a device."""
        assert fault in FAULTS
        self._fault, self._faults_left = fault, times

    def behave(self):
        self._faults_left = 0

    def rotate_keys(self):
        self._key_generation += 1

    def expire_login(self):
        """Every cookie given out so far stops working. `cookie` is then a new one that does."""
        self._login_generation += 1

    def scan(self):
        self._qr_state = 86090

    def confirm(self):
        self._qr_state = 0

    async def __call__(self, scope, receive, send):
        query = dict(parse_qsl(scope["query_string"].decode(), keep_blank_values=True))
        headers = {name.decode().lower(): value.decode() for name, value in scope["headers"]}
        response = await self._respond(Request(scope["path"], query, headers))
        sent = [("content-type", response.content_type), *response.headers]
        encoded = [(name.encode(), value.encode()) for name, value in sent]
        await send({"type": "http.response.start", "status": response.status, "headers": encoded})
        await send({"type": "http.response.body", "body": response.body})

    async def _respond(self, request):
        path = request.path
        if cover := re.fullmatch(r"/cover/(\w+)\.png", path):
            return Response(_png(cover[1]), content_type="image/png")
        self.requests.append((self.now(), path))
        self.received.append(request)
        if self._faults_left and not (self._fault in ("voucher", "-352") and path in (NAV, BUVID)):
            self._faults_left -= 1
            return await _spoiled(self._fault)
        routes = {
            NAV: self._nav,
            BUVID: lambda _request: envelope({"buvid": DEVICE}),
            SEARCH: self._search,
            RELATED: self._related,
            RANKING: self._ranking,
            VIEW: self._view,
            UPLOADS: self._uploads,
            ARCHIVES: self._archives,
            FEED: self._feed,
            COMMENTS: self._comments,
            TRENDS: lambda _request: envelope({"trending": {"list": [{"keyword": t} for t in self.trends]}}),
            HISTORY: self._history,
            FOLDERS: self._folders,
            FOLDER: self._folder,
            FOLLOWINGS: self._followings,
            QR_GENERATE: self._qr_generate,
            QR_POLL: self._qr_poll,
            TICKET: self._ticket,
        }
        if path not in routes:
            return Response(b"not found", 404, "text/plain")
        return self._objection(request) or self.canned.get(path) or routes[path](request)

    def _objection(self, request):
        agent, referer = request.headers.get("user-agent", ""), request.headers.get("referer", "")
        from_browser = agent.startswith("Mozilla/") and "python" not in agent.lower()
        if not from_browser or not re.match(r"https://(\w+\.)?bilibili\.com(/|$)", referer):
            return _blocked_page()
        if request.path == SEARCH and not request.cookies.get("buvid3"):
            return envelope(code=-412)
        if ("/wbi/" in request.path or "w_rid" in request.query) and not self._well_signed(request.query):
            return envelope(code=-403) if request.path == COMMENTS else envelope(_VOUCHER)
        if request.path in (FEED, HISTORY, FOLDERS, FOLDER, FOLLOWINGS) and not self._logged_in(request):
            return envelope(code=-101)
        return None

    def _keys(self):
        return [_md5(f"{name} {self._key_generation}") for name in ("img", "sub")]

    def _well_signed(self, query):
        both = "".join(self._keys())
        salt = "".join(both[int(place)] for place in _KEY_ORDER.split())
        pairs = [f"{name}={_escaped(query[name])}" for name in sorted(query) if name != "w_rid"]
        return "wts" in query and query.get("w_rid") == _md5("&".join(pairs) + salt)

    def _session(self):
        return f"{_md5(f'session {self._login_generation}')[:8]}%2C1900000000%2Cf00d5*11"

    def _login_pairs(self):
        return [f"SESSDATA={self._session()}", f"bili_jct={_md5('csrf')}", f"DedeUserID={MID}"]

    def _set_cookies(self):
        rest = "Path=/; Domain=bilibili.com; Expires=Sun, 17 Mar 2030 17:46:40 GMT; HttpOnly"
        return tuple(("set-cookie", f"{pair}; {rest}") for pair in self._login_pairs())

    def _logged_in(self, request):
        return request.cookies.get("SESSDATA") == self._session()

    def _nav(self, request):
        img, sub = (f"https://i0.hdslb.com/bfs/wbi/{key}.png" for key in self._keys())
        data = {"isLogin": False, "wbi_img": {"img_url": img, "sub_url": sub}}
        if not self._logged_in(request):
            return envelope(data, -101)
        return envelope(data | {"isLogin": True, "mid": MID, "uname": ACCOUNT_NAME})

    def _search(self, request):
        words, page = request.query.get("keyword", "").lower().split(), int(request.query.get("page", 1))
        if not words or request.query.get("search_type") != "video" or not 1 <= page <= 50:
            return envelope(code=-400)
        found = [row for row in self.videos.values() if _matches(row, words)][:1000]
        data = {"page": page, "numResults": len(found), "numPages": math.ceil(len(found) / 20)}
        if rows := _page(found, page, 20):
            data["result"] = [self._search_row(row, words) for row in rows]
        return envelope(data)

    def _related(self, request):
        seed = self._find(request)
        if seed is None:
            return envelope(code=-404)
        alike = [
            r for r in self.videos.values() if r["category"] == seed["category"] and r["id"] != seed["id"]
        ]
        # Each video has neighbours of its own, and always the same ones.
        alike.sort(key=lambda row: _md5(seed["id"] + row["id"]))
        return envelope([self._video_row(row) for row in alike[:40]])

    def _ranking(self, request):
        """The catalogue's categories are not the ranking's sections, so they are dealt out among them."""
        section, rows = int(request.query["rid"]), list(self.videos.values())
        if section:
            rows = [row for row in rows if _number_for(row["category"]) % 4 == section % 4]
        rows.sort(key=lambda row: -(row["counters"].get("views") or 0))
        return envelope({"list": [self._video_row(row) for row in rows[:100]]})

    def _view(self, request):
        row = self._find(request)
        return envelope(self._video_row(row)) if row else envelope(code=-404)

    def _newest(self, is_wanted):
        """Of two that were published together, the one added later is the newer."""
        rows = filter(is_wanted, reversed(self.videos.values()))
        return [self._video_row(row) for row in sorted(rows, key=lambda row: -_published_s(row))[:30]]

    def _uploaded(self, request):
        return self._newest(lambda row: str(_uploader(row)["mid"]) == request.query["mid"])

    def _uploads(self, request):
        rows = [
            {name: row[name] for name in ("bvid", "aid", "title", "pic")}
            | {"author": row["owner"]["name"], "mid": row["owner"]["mid"], "created": row["pubdate"]}
            | {"description": row["desc"], "length": _clock(row["duration"]), "play": row["stat"]["view"]}
            for row in self._uploaded(request)
        ]
        return envelope({"list": {"vlist": rows}, "page": {"count": len(rows)}, "is_risk": False})

    def _archives(self, request):
        kept = ("bvid", "aid", "title", "pic", "pubdate", "duration")
        rows = [
            {name: row[name] for name in kept} | {"stat": {"view": row["stat"]["view"]}}
            for row in self._uploaded(request)
        ]
        return envelope({"archives": rows, "page": {"total": len(rows)}})

    def _feed(self, _request):
        rows = self._newest(lambda row: row["author"] in self.followings)
        return envelope({"items": list(map(_post, rows)), "has_more": False, "offset": ""})

    def _comments(self, request):
        bvid = bvid_of(int(request.query["oid"]))
        if bvid not in self.videos:
            return envelope(code=-404)
        rows = [
            {"like": 100 - place, "member": {"uname": f"观众{place}"}, "content": {"message": text}}
            for place, text in enumerate(self.comments.get(bvid, []))
        ]
        return envelope({"cursor": {"is_end": True}, "replies": rows or None, "top_replies": []})

    def _find(self, request):
        bvid = request.query.get("bvid")
        own = (row for row in (*self.history, *self.favorites) if row["id"] == bvid)
        row = self.videos.get(bvid) or next(own, None)
        return None if row is None or row.get("removed") else row

    def date_history(self):
        """Rows with no date yet count as just watched."""
        return self._dated("history", {row["id"]: row for row in self.history})

    def _history(self, request):
        before_s, size = int(request.query.get("view_at", 0)) or math.inf, int(request.query["ps"])
        if size > 30:
            return envelope(code=-400)
        dated = self.date_history()
        rows = [self._history_row(row, at_s) for at_s, row in dated if at_s < before_s][:size]
        cursor = {"max": 0, "view_at": 0, "business": ""}
        if rows:
            cursor = {
                "max": rows[-1]["history"]["oid"],
                "view_at": rows[-1]["view_at"],
                "business": "archive",
            }
        return envelope({"cursor": cursor, "list": rows})

    def _folders(self, request):
        if request.query.get("up_mid") != str(MID):
            return envelope()
        folder = {"id": FOLDER_ID, "fid": MID, "title": "默认收藏夹", "media_count": len(self.favorites)}
        return envelope({"count": 1, "list": [folder]})

    def _folder(self, request):
        page, size = int(request.query["pn"]), int(request.query["ps"])
        if request.query.get("media_id") != str(FOLDER_ID) or size > 20:
            return envelope(code=-400)
        dated = self._dated("favorites", {row["id"]: row for row in self.favorites})
        rows = [self._favorite_row(row, at_s) for at_s, row in _page(dated, page, size)]
        return envelope({"medias": rows or None, "has_more": page * size < len(dated)})

    def _followings(self, request):
        page, size = int(request.query["pn"]), int(request.query["ps"])
        if request.query.get("vmid") != str(MID):
            return envelope(code=22115)
        dated = self._dated("followings", {name: name for name in self.followings})
        rows = [{"mid": _number_for(n), "uname": n, "mtime": at_s} for at_s, n in _page(dated, page, size)]
        return envelope({"list": rows, "total": len(dated)})

    def _dated(self, list_name, entries):
        dates = self._dates.setdefault(list_name, {})
        new = [key for key in entries if key not in dates]
        latest_s = max(dates.values(), default=0)
        for place, key in enumerate(new):
            dates[key] = max(int(self.now()) - 600 * place, latest_s + len(new) - place)
        return sorted(((dates[key], entry) for key, entry in entries.items()), key=lambda pair: -pair[0])

    def _qr_generate(self, _request):
        self._qr_key, self._qr_made_s, self._qr_state = _md5(f"qr {len(self.requests)}"), self.now(), 86101
        url = f"https://passport.bilibili.com/h5-app/passport/login/scan?qrcode_key={self._qr_key}"
        return envelope({"url": url, "qrcode_key": self._qr_key})

    def _qr_poll(self, request):
        if request.query.get("qrcode_key") != self._qr_key or self.now() > self._qr_made_s + QR_LIFE_S:
            return envelope({"code": 86038, "url": ""})
        if self._qr_state:
            return envelope({"code": self._qr_state, "url": ""})
        # Success is told only once.
        self._qr_state = 86038
        query = (
            "&".join(self._login_pairs()) if self.qr_delivery == "query" else f"ticket={_md5(self._qr_key)}"
        )
        headers = self._set_cookies() if self.qr_delivery == "headers" else ()
        return envelope({"code": 0, "url": f"https://passport.bilibili.com{TICKET}?{query}"}, headers=headers)

    def _ticket(self, request):
        cookies = self._set_cookies() if request.query.get("ticket") == _md5(self._qr_key) else ()
        return Response(b"", 302, "text/html", (("location", "https://www.bilibili.com/"), *cookies))

    def _cover(self, row):
        return f"{self.public_url}/cover/{row['id']}.png" if self.public_url else ""

    def _video_row(self, row):
        names = {
            "view": "views",
            "like": "likes",
            "reply": "comments",
            "favorite": "favorites",
            "coin": "coins",
            "share": "shares",
            "danmaku": "danmaku",
        }
        return {
            "bvid": row["id"],
            "aid": aid_of(row["id"]),
            "title": row["title"],
            "desc": row["text"] or "-",
            "pic": self._cover(row),
            "duration": row["duration"] or 0,
            "pubdate": _published_s(row),
            "tid": row["category_id"],
            "tname": row["category"],
            "owner": _uploader(row),
            "stat": {theirs: row["counters"].get(ours) or 0 for theirs, ours in names.items()},
        }

    def _search_row(self, row, words):
        full = self._video_row(row)
        pieces = re.split(f"({'|'.join(map(re.escape, words))})", row["title"], flags=re.IGNORECASE)
        marked = [
            f'<em class="keyword">{html.escape(piece)}</em>' if place % 2 else html.escape(piece)
            for place, piece in enumerate(pieces)
        ]
        return {name: full[name] for name in ("bvid", "aid", "pic", "pubdate")} | {
            "type": "video",
            "title": "".join(marked),
            "description": html.escape(row["text"]),
            "author": row["author"],
            "mid": full["owner"]["mid"],
            "typename": row["category"],
            "tag": ",".join(row["tags"]),
            "duration": f"{full['duration'] // 60}:{full['duration'] % 60}",
            "play": full["stat"]["view"],
            "like": full["stat"]["like"],
            "favorites": full["stat"]["favorite"],
            "review": full["stat"]["reply"],
            "video_review": full["stat"]["danmaku"],
        }

    def _history_row(self, row, at_s):
        return {
            "title": "已失效视频" if row.get("removed") else row["title"],
            "cover": self._cover(row),
            "history": {"oid": aid_of(row["id"]), "bvid": row["id"], "business": "archive"},
            "author_name": row["author"],
            "author_mid": _uploader(row)["mid"],
            "view_at": at_s,
            "progress": row.get("progress", -1),
            "duration": row["duration"] or 0,
            "tag_name": row["category"],
        }

    def _favorite_row(self, row, at_s):
        return {
            "id": aid_of(row["id"]),
            "bvid": row["id"],
            "type": 2,
            "attr": 9 if row.get("removed") else 0,
            "title": "已失效视频" if row.get("removed") else row["title"],
            "intro": row["text"],
            "cover": self._cover(row),
            "duration": row["duration"] or 0,
            "upper": _uploader(row),
            "cnt_info": {"play": row["counters"].get("views"), "collect": row["counters"].get("favorites")},
            "pubtime": _published_s(row),
            "fav_time": at_s,
        }


def _post(row):
    archive = {
        "bvid": row["bvid"],
        "title": row["title"],
        "cover": row["pic"],
        "duration_text": _clock(row["duration"]),
        "stat": {"play": f"{row['stat']['view'] / 10_000:.1f}万"},
    }
    author = row["owner"] | {"pub_ts": row["pubdate"]}
    return {
        "type": "DYNAMIC_TYPE_AV",
        "modules": {"module_author": author, "module_dynamic": {"major": {"archive": archive}}},
    }


def _clock(seconds):
    return f"{seconds // 60:02}:{seconds % 60:02}"


async def _spoiled(fault):
    if fault == "hang":
        await trio.sleep_forever()
    return {
        "voucher": envelope(_VOUCHER),
        "-352": envelope(_VOUCHER, -352),
        "412": _blocked_page(),
        "garbage": Response(b'\xff{"code": 0, "da'),
        "changed": envelope({"items": [{"name": "a new format"}]}),
        "500": Response(b"Internal Server Error", 500, "text/plain"),
    }[fault]


def _blocked_page():
    return Response(b"<html><body>412</body></html>", 412, "text/html")


def _matches(row, words):
    text = " ".join([row["title"], *row["tags"], row["author"], row["text"]]).lower()
    return all(word in text for word in words)


def _page(rows, page, size):
    return rows[(page - 1) * size : page * size]


def _uploader(row):
    return {"mid": int(row["author_id"] or _number_for(row["author"])), "name": row["author"]}


def _published_s(row):
    return int(datetime.fromisoformat(row["published"]).timestamp()) if row["published"] else 0


def _escaped(value):
    kept = re.sub(r"[!'()*]", "", value).encode()
    return re.sub(rb"[^\w.~-]", lambda byte: b"%%%02X" % byte[0][0], kept).decode()


def _number_for(name):
    return zlib.crc32(name.encode())


def _md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def _png(bvid, width=64, height=36):
    """A fade from top to bottom between two colours that the id picks."""
    colours = hashlib.md5(bvid.encode()).digest()
    lines = b"".join(
        b"\0" + bytes(colours[c] + (colours[c + 3] - colours[c]) * y // height for c in range(3)) * width
        for y in range(height)
    )
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(lines), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
