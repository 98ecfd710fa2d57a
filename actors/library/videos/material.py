"""What a review is made from, and what it comes to."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from actors.contracts.videos import Line, Part, Remark, RemarkPage, Storyboard, Transcript, Video
from storage.wording import Text

Advice: TypeAlias = Literal["watch", "skim", "skip", "unsure"]

ADVICE: dict[Advice, Text] = {
    "watch": Text("值得看", "Worth watching"),
    "skim": Text("挑着看", "Worth a skim"),
    "skip": Text("可以跳过", "You can skip it"),
    "unsure": Text("说不准", "Hard to say"),
}


@frozen
class Material:
    """A sentence in place of any of these says why it could not be read."""

    video: Video
    part: Part
    transcript: Transcript | Text
    comments: RemarkPage | Text
    # None if no model would look at it.
    storyboard: Storyboard | Text | None

    @property
    def lines(self) -> Sequence[Line]:
        return self.transcript.lines if isinstance(self.transcript, Transcript) else ()

    @property
    def chapters(self) -> Sequence[Line]:
        return self.transcript.chapters if isinstance(self.transcript, Transcript) else ()

    @property
    def remarks(self) -> Sequence[Remark]:
        return self.comments.remarks if isinstance(self.comments, RemarkPage) else ()


@frozen
class Moment:
    at_s: float
    text: str
    # Where its time comes from.
    basis: Literal["subtitles", "chapter", "frame"]
    # Under a model's words, what the subtitles say there.
    quote: str = ""


@frozen
class Verdict:
    advice: Advice
    reasons: Sequence[Text]


@frozen
class Review:
    verdict: Verdict
    by_model: bool
    # How it was made, and why no model made it if none did.
    method: Text
    summary: Text
    moments: Sequence[Moment]
    chapters: Sequence[Line]
    comments: Sequence[Remark]
    rests_on: Sequence[Text]
    not_seen: Sequence[Text]
