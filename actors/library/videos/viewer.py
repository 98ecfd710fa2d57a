"""Reads a video's parts, subtitles, comments and frames. It stores nothing, and none of it counts as watching."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import TypeVar

from attrs import frozen

from actors.contracts.news import Progress
from actors.contracts.surroundings import Surroundings
from actors.contracts.videos import (
    Coverage,
    HasHomePage,
    HomePage,
    Line,
    Part,
    ReadsThreads,
    ReadsVideos,
    RemarkPage,
    Storyboard,
    Transcript,
    Video,
)
from actors.library.videos.material import Material, Review
from actors.library.videos.naming import Named, video_named
from actors.library.videos.recent import Recent
from actors.library.videos.reviewer import Reviewer
from actors.llm.models import Models
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from actors.sources.look_up import look_up
from storage.records import Identity, Item, clean_text
from storage.wording import Cause, Language, Refusal, Text

T = TypeVar("T")

_NO_PART = Text(
    "这个视频只有 {count} P，没有第 {number} P。", "There is no part {number}: that video has {count}."
)
_NO_TRACK = Text(
    "没有“{language}”字幕。可选：{listed}。", "There are no “{language}” subtitles. There are: {listed}."
)
_NO_HOME = Text("不能读取“{name}”的首页推荐。", "The home feed of “{name}” cannot be read.")
_READING = Text("正在读取字幕和评论…", "Reading the subtitles and comments…")
_WEIGHING = Text("正在总结视频…", "Summing the video up…")


@frozen
class Opened:
    video: Video
    part: Part

    @property
    def identity(self) -> Identity:
        return self.video.item.identity


class Viewer:
    def __init__(
        self, around: Surroundings, links: Mapping[str, Link], models: Models, profiler: Profiler
    ) -> None:
        self._around, self._links = around, links
        self._reviewer = Reviewer(around, models, profiler.profile)
        self._videos, self._transcripts = Recent[Video](16), Recent[Transcript](4)
        self._storyboards = Recent[Storyboard](4)

    async def named(self, given: str) -> Named:
        """From a link, a short link, share text or a bare id."""
        readable = {name for name, link in self._links.items() if link.source.offers(ReadsVideos)}
        return await video_named(self._around, readable, given)

    async def item_named(self, given: str) -> Item:
        """With its title if that can be had, so that a write does not depend on a read."""
        identity = (await self.named(given)).identity
        known = self._videos.get(identity.key)
        return known.item if known else await look_up(self._around, self._links, identity.url, "")

    async def open(self, given: str, part: int = 0) -> Opened:
        """With no `part`, the one that the link names, or else the first."""
        named = await self.named(given)
        identity, number = named.identity, part or named.part or 1
        if (video := self._videos.get(identity.key)) is None:
            video = await self._link(identity).use(
                ReadsVideos, lambda c: c.video(identity), asked_by_user=True
            )
            self._videos.keep(identity.key, video)
        if (chosen := next((one for one in video.parts if one.number == number), None)) is None:
            raise Refusal(_NO_PART.fill(number=number, count=len(video.parts)), Cause.MISSING)
        return Opened(video, chosen)

    async def chapters(self, opened: Opened) -> Sequence[Line]:
        if known := self._transcripts.get(self._key(opened, "")):
            return known.chapters
        return await self._link(opened.identity).use(
            ReadsVideos, lambda c: c.chapters(opened.identity, opened.part), asked_by_user=True
        )

    async def transcript(self, opened: Opened, language: str = "") -> Transcript:
        if known := self._transcripts.get(self._key(opened, language)):
            return known
        read = await self._link(opened.identity).use(
            ReadsVideos, lambda c: c.transcript(opened.identity, opened.part, language), asked_by_user=True
        )
        if read.tracks and not read.track:
            listed = ", ".join(track.language for track in read.tracks)
            raise Refusal(_NO_TRACK.fill(language=clean_text(language, 40), listed=listed), Cause.MISSING)
        if read.coverage is not Coverage.NOT_READY:
            self._transcripts.keep(self._key(opened, language), read)
        return read

    async def storyboard(self, opened: Opened) -> Storyboard:
        if known := self._storyboards.get(self._key(opened, "")):
            return known
        board = await self._link(opened.identity).use(
            ReadsVideos, lambda c: c.storyboard(opened.identity, opened.part), asked_by_user=True
        )
        return self._storyboards.keep(self._key(opened, ""), board) if board.frames else board

    async def comments(self, identity: Identity, cursor: str = "", *, newest: bool = False) -> RemarkPage:
        return await self._link(identity).use(
            ReadsThreads, lambda c: c.comment_page(identity, cursor, newest=newest), asked_by_user=True
        )

    async def replies(self, identity: Identity, thread: str, cursor: str = "") -> RemarkPage:
        return await self._link(identity).use(
            ReadsThreads, lambda c: c.reply_page(identity, thread, cursor), asked_by_user=True
        )

    async def home_page(self, page: int, platform: str = "") -> tuple[HomePage, Text]:
        """With the platform's name. With no `platform`, the first that has one."""
        wanted = self._around.platforms.canonical_name(platform) or platform
        for name, link in self._links.items():
            if wanted in ("", name) and link.source.offers(HasHomePage):
                found = await link.use(HasHomePage, lambda c: c.home_page(page), asked_by_user=True)
                return found, link.source.label
        raise Refusal(_NO_HOME.fill(name=clean_text(platform, 40)))

    async def review(self, opened: Opened, language: Language, *, by_rule: bool = False) -> Review:
        """Whatever cannot be read is done without, and the review says so."""
        with self._around.work.track() as report:
            report(Progress("video", _READING))
            transcript = await _or_why_not(self.transcript(opened))
            comments = await _or_why_not(self.comments(opened.identity))
            wants_frames = not by_rule and self._reviewer.sees_frames
            board = await _or_why_not(self.storyboard(opened)) if wants_frames else None
            report(Progress("video", _WEIGHING))
            material = Material(opened.video, opened.part, transcript, comments, board)
            return await self._reviewer.review(material, language, by_rule=by_rule)

    def _link(self, identity: Identity) -> Link:
        return self._links[identity.platform]

    def _key(self, opened: Opened, language: str) -> tuple[object, ...]:
        """A login changes what is shown."""
        login = self._link(opened.identity).standing.value.login_number
        return opened.identity.key, opened.part.number, language, login


async def _or_why_not(reading: Awaitable[T]) -> T | Text:
    try:
        return await reading
    except Refusal as refusal:
        return refusal.text
