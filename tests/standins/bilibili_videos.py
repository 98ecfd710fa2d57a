"""The stand-in Bilibili, with what is inside its videos: parts, chapters, subtitles, threads and storyboards."""

import io
import json
import re

import PIL.Image

from tests.standins import bilibili as site
from tests.standins.bilibili import MID, Response, aid_of, bvid_of, envelope
from tests.standins.bilibili_writes import WritableBilibili, writable_hosts

PLAYER = "/x/player/wbi/v2"
SHOTS = "/x/player/videoshot"
REPLIES = "/x/v2/reply/reply"
HOME = "/x/web-interface/wbi/index/top/feed/rcmd"
ADDRESS = "203.0.113.77"
PART_S = 600
# Tiles on a sheet, across and down, and each tile's size.
ACROSS, DOWN, WIDTH, HEIGHT = 4, 3, 160, 90
FRAME_EVERY_S = 20


def video_hosts(stand_in):
    return writable_hosts(stand_in) | dict.fromkeys(
        ("aisubtitle.hdslb.com", "i0.hdslb.com", "b23.tv"), stand_in
    )


def spoken(texts, each_s=3):
    return [{"from": n * each_s, "to": (n + 1) * each_s, "content": text} for n, text in enumerate(texts)]


def colour_of(frame):
    return (40 + 7 * frame % 200, 200 - 5 * frame % 150, 120)


def sheet(number):
    picture = PIL.Image.new("RGB", (ACROSS * WIDTH, DOWN * HEIGHT))
    for tile in range(ACROSS * DOWN):
        left, top = tile % ACROSS * WIDTH, tile // ACROSS * HEIGHT
        picture.paste(colour_of(number * ACROSS * DOWN + tile), (left, top, left + WIDTH, top + HEIGHT))
    picture.save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()


class DeepBilibili(WritableBilibili):
    """Every video has two parts. `tracks` holds subtitles by part and language, and `threads` replies by id."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.tracks, self.chapters, self.threads, self.short_links = {1: {}, 2: {}}, [], {}, {}
        self.comments_closed, self.has_frame_times = False, True
        self.subtitle_host = "aisubtitle.hdslb.com"

    async def _respond(self, request):
        routes = {PLAYER: self._player, SHOTS: self._shots, REPLIES: self._replies, HOME: self._home}
        if request.path in routes:
            self.received.append(request)
            return self._objection(request) or self.canned.get(request.path) or routes[request.path](request)
        if file := re.fullmatch(r"/bfs/subtitle/(?:(\d)/([\w-]+)|\w+)\.json", request.path):
            self.received.append(request)
            return self.canned.get("subtitles") or Response(
                json.dumps({"body": self.tracks[int(file[1])][file[2]]}).encode()
            )
        if shot := re.fullmatch(r"/bfs/videoshot/(\d)\.png", request.path):
            return Response(sheet(int(shot[1])), content_type="image/png")
        if request.path in self.short_links:
            return Response(b"", 302, "text/html", (("location", self.short_links[request.path]),))
        return await super()._respond(request)

    def _video_row(self, row):
        pages = [
            {"cid": aid_of(row["id"]) * 10 + n, "page": n, "part": f"第{n}集", "duration": PART_S}
            for n in (1, 2)
        ]
        return super()._video_row(row) | {"pages": pages}

    def _player(self, request):
        cid, is_known = int(request.query["cid"]), self._logged_in(request)
        tracks = [
            {
                "lan": name,
                "lan_doc": name,
                "subtitle_url": f"//{self.subtitle_host}/bfs/subtitle/{cid % 10}/{name}.json",
            }
            for name in self.tracks[cid % 10]
        ]
        return envelope(
            {
                "cid": cid,
                "ip_info": {"ip": ADDRESS},
                "login_mid": MID if is_known else 0,
                "need_login_subtitle": bool(tracks) and not is_known,
                "subtitle": {"subtitles": tracks if is_known else []},
                "view_points": self.chapters,
            }
        )

    def _shots(self, _request):
        times = [0, *range(0, PART_S, FRAME_EVERY_S)] if self.has_frame_times else []
        sizes = {"img_x_len": ACROSS, "img_y_len": DOWN, "img_x_size": WIDTH, "img_y_size": HEIGHT}
        sheets = [f"//i0.hdslb.com/bfs/videoshot/{number}.png" for number in range(3)]
        return envelope(sizes | {"image": sheets, "index": times})

    def _comments(self, request):
        if self.comments_closed:
            return envelope(code=12002)
        texts = self.comments.get(bvid_of(int(request.query["oid"])), [])
        offset = json.loads(request.query.get("pagination_str", "{}")).get("offset")
        start = json.loads(offset)["Data"]["at"] if offset else 0
        rows = [self._row(100 + n, 0, text) for n, text in enumerate(texts)]
        cursor = {
            "is_end": start + 20 >= len(rows),
            "all_count": len(rows),
            "pagination_reply": {"next_offset": json.dumps({"type": 1, "Data": {"at": start + 20}})},
        }
        return envelope({"cursor": cursor, "replies": rows[start:][:20] or None, "top_replies": rows[:1]})

    def _replies(self, request):
        root, start = int(request.query["root"]), (int(request.query["pn"]) - 1) * 20
        if root not in self.threads:
            return envelope(code=12006)
        rows = [self._row(root * 100 + n, root, text) for n, text in enumerate(self.threads[root])]
        return envelope(
            {"root": self._row(root, 0, "楼主"), "replies": rows[start:][:20], "page": {"count": len(rows)}}
        )

    def _row(self, number, root, text):
        return {
            "rpid_str": str(number),
            "root_str": str(root),
            "ctime": int(self.now()) - 86_400,
            "like": 12,
            "rcount": len(self.threads.get(number, ())),
            "member": {"mid": str(number + 5), "uname": f"观众{number}"},
            "content": {"message": text},
        }

    def _home(self, request):
        rows = [site.StandInBilibili._video_row(self, row) | {"goto": "av"} for row in self.videos.values()]
        others = [rows[0] | {"business_info": {"is_ad": True}}, {"goto": "live"}]
        return envelope({"item": [*others, *rows[1:]], "mid": MID if self._logged_in(request) else 0})
