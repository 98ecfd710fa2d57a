"""“Is this worth my time?”: by a model if there is one that answers, and otherwise by rule."""

from collections.abc import Sequence
from functools import partial

import trio
from attrs import evolve

from actors.contracts.surroundings import Surroundings
from actors.contracts.videos import Line, Storyboard
from actors.library.videos import briefing, excerpts, fit
from actors.library.videos.briefing import Briefing, Opinion
from actors.library.videos.frames import montage_of
from actors.library.videos.grounds import grounds
from actors.library.videos.material import Material, Moment, Review, Verdict
from actors.library.videos.recent import Recent
from actors.llm import replies
from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.models import Models
from actors.soul.profile import Profile
from actors.soul.sketch import sketch
from actors.taste.words import shortened
from storage import rules
from storage.records import clean_text
from storage.wording import Language, Text
from supervision.latest import Latest

# For the subtitles, tried in turn until the prompt fits the window. The first is about a quarter of an hour.
ALLOWANCES = (6000, 4000, 2500, 1500, 900, 500, 250)
LEAST_FOR_FRAMES = 900
FRAMES = 6
KEY_PASSAGES = 6
TOP_COMMENTS = 3
TIMEOUT_S = 150.0

_BY_RULE = Text(
    "按规则得出，没有用模型：要点是字幕原文，结论只看它和你的兴趣是否对得上，不评价质量。",
    "Made by rule, with no model: the key lines are quoted from the subtitles, and the verdict goes by your "
    "interests, not by quality.",
)
_MODEL_FAILED = Text("{rule}模型没能用上：{why}", "{rule} The model could not be used: {why}")
_BY_MODEL = Text(
    "由模型写成，可能有错。每个时间点都核对过，确实落在它读到的材料上。",
    "Written by a model, which may be wrong. Each time was checked to fall on something that it was shown.",
)
_DROPPED = Text("{how}另有 {count} 个要点没有通过，已去掉。", "{how} Points that were left out: {count}.")
_UNREADABLE = Text("它的回答不符合要求的格式。", "It did not answer in the form that was asked for.")
_TOO_SLOW = Text("它没有及时回答。", "It did not answer in time.")
_DESCRIBED = Text("作者的简介：{text}", "The uploader's description: {text}")


class Reviewer:
    def __init__(self, around: Surroundings, models: Models, profile: Latest[Profile]) -> None:
        self._around, self._models, self._profile = around, models, profile
        # By prompt, so that opening the page again costs nothing.
        self._opinions = Recent[Opinion](8)

    @property
    def sees_frames(self) -> bool:
        return self._models.sees_images(Job.DIALOGUE)

    async def review(self, material: Material, language: Language, *, by_rule: bool) -> Review:
        spoken, profile = excerpts.passages(material.lines), self._profile.value
        review, method = None, _BY_RULE
        if not by_rule and self._models.is_set_up_for(Job.DIALOGUE):
            method = _MODEL_FAILED.fill(rule=_BY_RULE, why=_TOO_SLOW)
            try:
                with trio.move_on_after(TIMEOUT_S):
                    review = await self._by_model(material, spoken, language)
            except ModelFailure as failure:
                method = _MODEL_FAILED.fill(rule=_BY_RULE, why=failure.text)
        if review is None:
            ruling = partial(_by_rule, material, spoken, profile, method)
            review = await self._around.world.blocking(ruling, abandon_on_cancel=True)
        standing = await self._around.database.read(rules.load)
        against = fit.objections(material.video.item, profile, standing, self._around.world.now())
        return evolve(review, verdict=Verdict("skip", against)) if against else review

    async def _by_model(self, material: Material, spoken: Sequence[Line], language: Language) -> Review:
        blocking = partial(self._around.world.blocking, abandon_on_cancel=True)
        safe, montage = await blocking(partial(briefing.harmless, spoken)), None
        if isinstance(material.storyboard, Storyboard) and material.storyboard.frames:
            montage = await montage_of(self._around, excerpts.evenly(material.storyboard.frames, FRAMES))
        for tokens in ALLOWANCES:
            pictured, person = montage if tokens >= LEAST_FOR_FRAMES else None, sketch(self._profile.value)
            shown = briefing.brief(material, safe, pictured, person, language, tokens)
            try:
                opinion = await self._ask(shown)
                break
            except ModelFailure as failure:
                if failure.fault is not Fault.TOO_LONG or tokens == ALLOWANCES[-1]:
                    raise
        # The instance that sees may have failed, and one that does not have answered.
        shown = shown if self.sees_frames else evolve(shown, montage=None)
        return _from_opinion(material, opinion, shown, len(shown.spoken) / len(spoken) if spoken else 1)

    async def _ask(self, shown: Briefing) -> Opinion:
        key = (tuple(shown.prompt.sections), tuple(shown.prompt.images))
        if known := self._opinions.get(key):
            return known
        # What the first instance has no room for is cut down, and not passed on to the next.
        await self._models.preview(Job.DIALOGUE, shown.prompt)
        completion = await self._models.ask(Job.DIALOGUE, Priority.DIALOGUE, shown.prompt)
        opinion = replies.find_one(completion.text, Opinion)
        if opinion is None or not (opinion.summary.strip() and opinion.reason.strip()):
            raise ModelFailure(Fault.UNUSABLE_REPLY, _UNREADABLE)
        return self._opinions.keep(key, opinion)


def _from_opinion(material: Material, opinion: Opinion, shown: Briefing, share_said: float) -> Review:
    moments = briefing.checked(opinion.points, shown)
    dropped = len(opinion.points) - len(moments)
    seen, unseen = grounds(
        material,
        share_said=share_said,
        chapters=len(shown.chapters),
        comments=len(shown.comments),
        frames=len(shown.montage.times_s) if shown.montage else 0,
    )
    return Review(
        Verdict(opinion.advice, [Text.verbatim(clean_text(opinion.reason, 400))]),
        by_model=True,
        method=_DROPPED.fill(how=_BY_MODEL, count=dropped) if dropped else _BY_MODEL,
        summary=Text.verbatim(clean_text(opinion.summary, 1000)),
        moments=moments,
        chapters=material.chapters,
        comments=material.remarks[:TOP_COMMENTS],
        rests_on=seen,
        not_seen=unseen,
    )


def _by_rule(material: Material, spoken: Sequence[Line], profile: Profile, method: Text) -> Review:
    item, comments = material.video.item, material.remarks[:TOP_COMMENTS]
    count = min(KEY_PASSAGES, max(len(spoken) // 3, 1))
    chosen = excerpts.key_passages(spoken, f"{item.title} {material.part.title}", count)
    seen, unseen = grounds(
        material, share_said=1, chapters=len(material.chapters), comments=len(comments), frames=0
    )
    return Review(
        fit.verdict_by_rule(material, spoken, profile),
        by_model=False,
        method=method,
        summary=_DESCRIBED.fill(text=shortened(item.text, 300)) if item.text else Text.verbatim(""),
        moments=[Moment(one.from_s, one.text, "subtitles") for one in chosen],
        chapters=material.chapters,
        comments=comments,
        rests_on=seen,
        not_seen=unseen,
    )
