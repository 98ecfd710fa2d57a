"""Has a model think about the user, when enough has happened since it last did. Time alone never makes it due."""

import math
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import assert_never

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.news import ProbeRaised, Progress
from actors.contracts.surroundings import Surroundings
from actors.contracts.world import HOUR_S
from actors.journal.signals import Signal, fold
from actors.llm import replies
from actors.llm.calls import Fault, Job, ModelFailure, Priority
from actors.llm.models import Models
from actors.llm.packs import Prompt, Section, instructions
from actors.llm.shift import Shift
from actors.memory.indexing import AGENT
from actors.soul import digest
from actors.soul.probes import raise_probes
from actors.soul.profile import Profile
from actors.soul.profiler import Profiler
from actors.soul.statements import LISTS, PORTRAIT, TEXTS
from actors.soul.thoughts import Thought, Weighing
from actors.taste.clipping import clipped
from actors.taste.meaning import Script, script_of
from actors.taste.stances import reweighted, stances_in
from storage import events, history, notes
from storage.claims import Author, Claim, Kind, State
from storage.records import Basis, EventKind
from storage.wording import Language, Refusal, Text, system_language
from supervision.latest import Latest, wait_for_change, wait_for_lull, wait_until
from supervision.mailbox import Mailbox, Reply
from supervision.supervisor import Started

ENOUGH_SIGNALS = 5
# It is due after a few signals half a day on, after many some hours on, or once the history has doubled.
FEW, FEW_AFTER_S = 3, 12 * HOUR_S
MANY, MANY_AFTER_S = 30, 4 * HOUR_S
MERGE_S = 5.0
# People correct several things in one sitting.
MERGE_CORRECTIONS_S = 60.0
LONGEST_MERGE_S = 300.0
OLDER_PER_PERIOD = 40
REMARKS = 4
REPLY_TOKENS = 1400

_THINKING = Text("模型正在了解你…", "Your model is getting to know you…")
_UNSUPPORTED = Text(
    "模型对你的描述没有引用任何记录，没有采用。如果经常这样，请换用更强的模型。",
    "What the model said about you cited no events and was not used. If this keeps happening, choose a stronger model.",
)
_LANGUAGES = {"zh": "in Chinese", "en": "in English"}


@frozen
class _Note:
    position: int = 0
    epoch: int = 0
    signals: int = 0
    at_s: float = 0.0
    last_claim: int = 0


@frozen
class _Reflect:
    again: bool
    reply: Reply[None]


@frozen
class _StartOver:
    reply: Reply[None]


class Reflector:
    def __init__(self, around: Surroundings, models: Models, profiler: Profiler) -> None:
        self.mailbox = Mailbox[_Reflect | _StartOver](4)
        self.shift = Shift(around, models, Job.SOUL)
        self.last = Latest(_Note())
        self._around, self._models, self._profiler = around, models, profiler

    async def catch_up(self, *, again: bool = False) -> None:
        """Reflect now if that is due and the model can. With `again`, also if nothing has changed."""
        await self.mailbox.ask(partial(_Reflect, again), math.inf)

    async def start_over(self) -> None:
        """The next reflection is due at once, as the first was."""
        await self.mailbox.ask(_StartOver, math.inf)

    @property
    def owes_first_portrait(self) -> bool:
        settings = self._around.settings.value
        has_model = bool(settings.llm.chain_for(Job.SOUL)) and settings.learning
        return (
            has_model
            and not self.last.value.at_s
            and len(self._profiler.profile.value.signals) >= ENOUGH_SIGNALS
        )

    async def run(self, started: Started) -> None:
        self.last.publish(await self._around.database.read(lambda db: notes.load(db, "reflector", _Note)))
        self.shift.look()
        started()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.shift.watch)
            if self._around.scheduled:
                nursery.start_soon(self._schedule)
            async for message in self.mailbox:
                match message:
                    case _Reflect(again, reply):
                        await answer(reply, self._reflect(again=again))
                    case _StartOver(reply):
                        await answer(reply, self._remember(_Note()))
                    case _:
                        assert_never(message)

    async def _remember(self, note: _Note) -> None:
        await self._around.database.write(lambda db: notes.save(db, "reflector", note))
        self.last.publish(note)

    async def _schedule(self) -> None:
        profile, on = self._profiler.profile, self.shift.on
        while True:
            await wait_until(lambda: self._due, profile, on, self.last, self._around.settings)
            with trio.move_on_after(LONGEST_MERGE_S):
                is_correction = self._due is Priority.CORRECTION
                await wait_for_lull(profile, lasting_s=MERGE_CORRECTIONS_S if is_correction else MERGE_S)
            looked_at = (profile.value, on.value)
            # After a forgetting in mid-thought, or with a full disk, the next change brings another try.
            with suppress(Refusal):
                await self.catch_up()
            if self._due:
                await wait_for_change(profile, on, since=looked_at)

    @property
    def _due(self) -> Priority | None:
        profile, last = self._profiler.profile.value, self.last.value
        if (
            not (self.shift.on.value and self._around.settings.value.learning)
            or len(profile.signals) < ENOUGH_SIGNALS
        ):
            return None
        if not last.at_s:
            return Priority.SET_UP
        if any(claim.id > last.last_claim for claim in profile.claims if _is_correction(claim)):
            return Priority.CORRECTION
        newer = [signal for signal in profile.signals if signal.position > last.position]
        since_s = max((signal.at_s for signal in newer), default=0.0) - last.at_s
        has_portrait = any(claim.subject == PORTRAIT for claim in profile.of_kind(Kind.FACET))
        is_due = (
            (len(newer) >= FEW and since_s >= FEW_AFTER_S)
            or (len(newer) >= MANY and (since_s >= MANY_AFTER_S or len(newer) >= last.signals))
            or (profile.epoch != last.epoch and not has_portrait)
        )
        return Priority.MAINTENANCE if is_due else None

    async def _reflect(self, *, again: bool) -> None:
        around, profile = self._around, self._profiler.profile.value
        priority = self._due or (
            Priority.SET_UP if again and self.shift.on.value and profile.signals else None
        )
        if priority is None:
            return
        now_s = around.world.now()
        older = await around.database.read(partial(_beyond_the_profile, profile, now_s))
        shown = await around.world.blocking(
            partial(digest.chosen, [*older, *profile.signals], now_s), abandon_on_cancel=True
        )
        try:
            with around.work.track() as report:
                report(Progress("reflection", _THINKING))
                completion = await self._models.ask(Job.SOUL, priority, self._prompt(profile, shown, now_s))
            thoughts = replies.find_items(completion.text, Thought, range(100)).values()
            # Against the claims as they are now, since the user may have corrected some meanwhile.
            current = self._profiler.profile.value
            weighing = Weighing(current, shown, thoughts, around.settings.value.soul.gate)
            if not weighing.thoughts and not self.last.value.at_s:
                raise ModelFailure(Fault.UNUSABLE_REPLY, _UNSUPPORTED)
        except ModelFailure as failure:
            self.shift.failed(failure)
            return
        probing = raise_probes(current, weighing.guesses(), now_s)
        await self._profiler.revise([*weighing.revisions(), *filter(None, [probing])], profile)
        last_claim = max([self.last.value.last_claim, *(claim.id for claim in profile.claims)])
        await self._remember(_Note(profile.position, profile.epoch, len(profile.signals), now_s, last_claim))
        self.shift.succeeded()
        if probing:
            around.news.publish(ProbeRaised(probing.opens[0]))

    def _language(self, profile: Profile) -> Language:
        """Until a page is opened, the portrait says which language the user reads."""
        written = (script_of(claim.text.en) for claim in profile.claims if claim.subject == PORTRAIT)
        before: Language | None = next(("zh" if script is Script.CJK else "en" for script in written), None)
        guessed = self._around.presence.language.value or before or system_language()
        return self._around.settings.value.language_or(guessed)

    def _prompt(self, profile: Profile, shown: list[Signal], now_s: float) -> Prompt:
        schema = replies.items_schema(Thought)
        brief = instructions(__package__, "reflection").format(language=_LANGUAGES[self._language(profile)])
        form = '{"items":[{"id":1,"kind":"","name":"","text":"","cites":[1],"sure":<0-10>}]}'
        sections = (
            Section("instructions", f"{brief} {form}", stable=True),
            Section("events", digest.rows(shown, now_s), 2000),
            Section("likes", digest.clusters_of(profile), 400),
            Section("beliefs", _beliefs(profile), 400),
        )
        return Prompt(sections, REPLY_TOKENS, schema)


def _is_correction(claim: Claim) -> bool:
    if claim.kind is Kind.EDIT:
        return claim.details["target"] in (*TEXTS, *LISTS)
    return claim.kind in (Kind.INSIGHT, Kind.FACET) and claim.state is State.REJECTED


def _beyond_the_profile(profile: Profile, now_s: float, db: Connection) -> list[Signal]:
    """What the user has said, and acts from before the span that the ranker learns from."""
    edges_s = digest.period_edges(now_s)
    oldest_view_s = next((signal.at_s for signal in profile.signals if signal.weight < 0.5), now_s)
    older = [
        entry for entry in history.sample(db, edges_s, OLDER_PER_PERIOD) if entry.effective_s < oldest_view_s
    ]
    remarks = events.latest(db, {EventKind.DIALOGUE: REMARKS})
    said = [
        Signal(f"said {e.position}", Basis.SAID, 1, e.effective_s, e.position, None, e.event.text)
        for e in remarks
        if e.event.text and e.event.origin != AGENT
    ]
    return said + [s for s in reweighted(fold(older), stances_in(profile.claims)) if s.item and s.item.title]


def _beliefs(profile: Profile) -> str:
    """The user's own word first, since trimming takes from the end."""
    said, ours = [], []
    for claim in profile.claims:
        words = clipped(claim.text.en, 80)
        if claim.kind is Kind.EDIT and claim.details["target"] in (*TEXTS, *LISTS):
            said.append(f"They {'deny' if claim.details['op'] == 'remove' else 'say'}: {words}")
        elif claim.kind is Kind.EDIT and claim.details["op"] in ("add", "remove"):
            said.append(f"They {claim.details['op']} in {claim.details['target']}: {words}")
        elif claim.author is not Author.MODEL or claim.subject == PORTRAIT or claim.kind is Kind.FILING:
            continue
        elif claim.state in (State.CONFIRMED, State.REJECTED):
            said.append(f"They {claim.state}: {words}")
        elif claim.kind in (Kind.INSIGHT, Kind.FACET):
            ours.append(f"We thought: {words}")
    lines = [*reversed(said), *ours]
    return "\n".join(("Read the events in this light; it is not evidence:", *lines)) if lines else ""
