"""What the site's player knows of a video: its parts, chapters, subtitles and storyboard."""

from actors.contracts.source import Changed
from actors.contracts.videos import Coverage, Frame, Line, Part, Storyboard, Track, Transcript, Video
from actors.sources.json_fields import Fields, as_rows, read_rows, required
from actors.sources.platforms.bilibili import parsing
from actors.sources.platforms.bilibili.answers import UNAVAILABLE, Answer
from actors.sources.platforms.bilibili.api import VIEW, Api
from actors.sources.platforms.bilibili.wbi import Parameters
from storage.records import Identity, clean_text
from storage.wording import Cause, Refusal, Text

# The unsigned twin of this path often answers with another video's subtitles.
PLAYER = "/x/player/wbi/v2"
MOST_LINES = 20_000
GONE = Text(
    "哔哩哔哩上看不到这个视频，它可能已被删除、设为私密或还在审核。",
    "Bilibili does not show that video. It may be deleted, private or under review.",
)

_NO_STORYBOARD = (40003, *UNAVAILABLE)


async def video(api: Api, identity: Identity) -> Video:
    data = _of_a_video(await api.call(VIEW, {"bvid": identity.content_id}, signed=True))
    item = parsing.video(data)
    if not (parts := read_rows(data.rows("pages"), lambda row: _part(row, item.identity))):
        raise Changed
    return Video(item, tuple(parts))


async def chapters(api: Api, identity: Identity, part: Part) -> tuple[Line, ...]:
    return _lines(as_rows((await _player(api, identity, part, as_user=False)).raw("view_points")))


async def transcript(api: Api, identity: Identity, part: Part, language: str) -> Transcript:
    data = await _player(api, identity, part, as_user=True)
    outline = _lines(as_rows(data.raw("view_points")))
    listed = read_rows(as_rows(data.part("subtitle").raw("subtitles")), _track)
    if not listed:
        # Logged out, the list is always empty, and only the site's own word says that there are none.
        is_sure = data.raw("need_login_subtitle") is False or bool(data.count("login_mid"))
        return Transcript(Coverage.NONE if is_sure else Coverage.LOGIN_NEEDED, outline)
    listed.sort(key=lambda pair: pair[0].is_machine)
    tracks = tuple(track for track, _ in listed)
    fitting = [pair for pair in listed if pair[0].language.lower() == language.lower()] or [
        pair for pair in listed if pair[0].language.removeprefix("ai-").lower().startswith(language.lower())
    ]
    if not fitting:
        return Transcript(Coverage.NONE, outline, tracks)
    track, address = next((pair for pair in fitting if pair[1]), fitting[0])
    body = await api.fetch_file(address)
    lines = _lines(body.rows("body")) if body else ()
    return Transcript(Coverage.FOUND if lines else Coverage.NOT_READY, outline, tracks, track, lines)


async def storyboard(api: Api, identity: Identity, part: Part) -> Storyboard:
    answer = await api.call("/x/player/videoshot", {"bvid": identity.content_id, "cid": part.id, "index": 1})
    if answer.code in _NO_STORYBOARD:
        return Storyboard(Coverage.NONE)
    data = answer.fields()
    if not (sheets := [parsing.cover(one) if isinstance(one, str) else "" for one in data.rows("image")]):
        return Storyboard(Coverage.NONE)
    columns, rows, width, height = (
        required(data.count(f"img_{name}") or None) for name in ("x_len", "y_len", "x_size", "y_size")
    )
    frames = []
    # The first of the times is padding.
    for number, time in enumerate(as_rows(data.raw("index"))[1 : 1 + len(sheets) * columns * rows]):
        sheet, tile = divmod(number, columns * rows)
        row, column = divmod(tile, columns)
        frames.append(
            Frame(_seconds(time), required(sheets[sheet]), column * width, row * height, width, height)
        )
    return Storyboard(Coverage.FOUND if frames else Coverage.NOT_READY, tuple(frames))


async def _player(api: Api, identity: Identity, part: Part, *, as_user: bool) -> Fields:
    """The answer holds the user's IP address and account, so it never leaves this module."""
    parameters: Parameters = {"bvid": identity.content_id, "cid": part.id}
    data = _of_a_video(await api.call(PLAYER, parameters, signed=True, login=api.login if as_user else None))
    if data.id("cid") != part.id:
        raise Changed
    return data


def _of_a_video(answer: Answer) -> Fields:
    if answer.code in UNAVAILABLE:
        raise Refusal(GONE, Cause.MISSING)
    return answer.fields()


def _part(row: Fields, identity: Identity) -> Part:
    number = required(row.count("page") or None)
    # With no `p`, the site goes back to whichever part was watched last.
    url = f"{identity.url}?p={number}"
    title, duration_s = clean_text(row.text("part"), 200), row.count("duration") or 0
    return Part(number, str(required(row.count("cid"))), title, duration_s, url, f"{url}&t=")


def _track(row: Fields) -> tuple[Track, str]:
    language = required(clean_text(row.text("lan"), 40))
    label = clean_text(row.text("lan_doc"), 60) or language
    return Track(language, label, language.startswith("ai-")), row.text("subtitle_url")


def _lines(rows: list[object]) -> tuple[Line, ...]:
    def line(row: Fields) -> Line | None:
        from_s, text = _seconds(row.raw("from")), clean_text(row.text("content"), 500)
        return Line(from_s, max(from_s, _seconds(row.raw("to"))), text) if text else None

    return tuple(sorted(read_rows(rows[:MOST_LINES], line), key=lambda one: one.from_s))


def _seconds(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 10**7:
        raise Changed
    return float(value)
