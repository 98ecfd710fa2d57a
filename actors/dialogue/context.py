"""What a model is told before it answers a turn. It is the same size however long the conversation is."""

from collections.abc import Sequence
from sqlite3 import Connection

from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.dialogue import fitting, memories, summary, topics
from actors.dialogue.enclosures import with_enclosures
from actors.dialogue.tutor import SECTION, SECTION_TOKENS, Tutor
from actors.llm.calls import Message, Tool
from actors.llm.models import Models
from actors.llm.orders import reads_like_orders
from actors.llm.packs import Pack, Prompt, Section, instructions
from actors.memory.hits import Hit
from actors.memory.lessons.keeper import Lessons
from actors.memory.recall import Recall
from actors.soul import confusions, probes
from actors.soul.profile import Profile
from actors.soul.sketch import sketch
from actors.soul.statements import PORTRAIT, stated
from actors.taste.words import shortened
from storage import recommendations
from storage.claims import Kind
from storage.local_time import local_day
from storage.records import Item
from storage.turns import Deed, Outcome, Turn
from storage.wording import Text
from supervision.latest import Latest

REPLY_TOKENS = 800
RECALLED = 6
TAIL_WIDTH = 1200
ENCLOSED_WIDTH = 4000

_WHY_TRIMMED = {
    "budget": Text("超出这部分的预算", "over its budget"),
    "window": Text("超出模型的窗口", "over the model's window"),
    "no_vision": Text("模型不看图", "the model has no vision"),
}
_PART_NAMES = {
    "instructions": Text("给模型的说明", "instructions"),
    "core": Text("你的画像", "your profile"),
    "memories": Text("你让我记住的", "what you had me remember"),
    "summary": Text("更早对话的摘要", "a summary of earlier talk"),
    "recalled": Text("想起的相关记录", "what was recalled"),
    "now": Text("日期和当前话题", "the date and the topic"),
    SECTION: Text("以往的经验", "lessons"),
    "history": Text("最近的对话", "recent talk"),
    "user": Text("你说的", "you said"),
    "assistant": Text("我说的", "I said"),
    "tools": Text("可用的工具", "tools"),
}


@frozen
class Context:
    prompt: Prompt
    recalled: Sequence[Hit]


class Briefer:
    def __init__(
        self, around: Surroundings, profile: Latest[Profile], recall: Recall, models: Models, lessons: Lessons
    ) -> None:
        self._around, self._profile, self._recall, self._models = around, profile, recall, models
        self._lessons = lessons

    async def context(self, turn: Turn, tools: Sequence[Tool], tutor: Tutor | None = None) -> Context:
        """With no tutor it is a preview, for which OpenViking is not asked."""

        def look_back(db: Connection) -> tuple[summary.Past, list[Message]]:
            past = summary.past(db, turn.number)
            return past, [message for one in past.tail for message in _exchange(db, one)]

        past, tail = await self._around.database.read(look_back)
        in_tail = {one.position for one in past.tail}
        hits = [
            hit
            for hit in await self._recall.search(turn.message, 2 * RECALLED, any_word=True)
            if not (hit.kind == "chat" and in_tail & set(hit.cited)) and not reads_like_orders(hit.text.en)
        ][:RECALLED]
        profile, today = self._profile.value, local_day(self._around.world.now())
        kept = [claim.text.en for claim in memories.most_useful_first(profile.claims)]
        recalled = [f"{local_day(hit.at_s)} {shortened(hit.text.en, 160)}" for hit in hits]
        names = (tool.name for tool in tools)
        lessons = await (tutor or Tutor(self._lessons)).at_first(turn.message, names, here_only=not tutor)
        # All are "stable", so that the user's message is the last turn and a tool's results can follow it.
        sections = (
            Section("instructions", instructions(__package__, "agent"), stable=True),
            Section("core", _headed("Who they are:", _core(profile)), 700, stable=True),
            Section("memories", _headed("They asked you to remember:", kept), 400, stable=True),
            Section("summary", _headed("Earlier in this conversation:", past.lines), 500, stable=True),
            Section("recalled", _headed("Recalled for this message:", recalled), 450, stable=True),
            Section("now", "\n".join([f"Today is {today}.", *_situation(turn, profile)]), stable=True),
            Section(SECTION, lessons, SECTION_TOKENS, stable=True),
        )
        said = with_enclosures(turn.message, turn.enclosures, ENCLOSED_WIDTH)
        prompt = Prompt(sections, REPLY_TOKENS, tools=tools, history=[*tail, Message("user", said)])
        prompt = await fitting.with_tools_if_room(self._models, prompt)
        return Context(prompt, hits)

    async def note_sent(self, context: Context) -> list[int]:
        """It is going to a model, and is no preview. Returns the journal positions behind what was recalled."""
        await self._recall.used(context.recalled)
        return [position for hit in context.recalled for position in hit.cited]


def line_of(number: int, item: Item) -> str:
    """A card, as a model sees it."""
    words = f"{shortened(item.title, 80)} | {shortened(item.author, 30)}"
    length = f" | {max(1, round(item.duration_s / 60))} min" if item.duration_s else ""
    return f"{number}. {'(title withheld)' if reads_like_orders(words) else words}{length}"


def preview(pack: Pack, *, verbose: bool) -> Text:
    heading = Text(
        "下一条消息会带上这些，约 {tokens} 个 token（这次没有发送）：",
        "Your next message would go with these, about {tokens} tokens (nothing was sent):",
    )
    lines = [heading.fill(tokens=pack.input_tokens)]
    listed = Text("• {name}：{tokens}{text}", "• {name}: {tokens}{text}")
    for part in pack.parts:
        text = f"\n{part.text}\n" if verbose else ""
        lines.append(listed.fill(name=_named(part.name), tokens=part.tokens, text=text))
    left_out = Text("已省略“{name}”的 {count} 条：{why}", "Left out {count} of {name}: {why}")
    lines += [left_out.fill(name=_named(t.name), count=t.count, why=_WHY_TRIMMED[t.why]) for t in pack.trims]
    return Text.lines(lines)


def _named(part: str) -> Text:
    return _PART_NAMES.get(part, Text.verbatim(part))


def _headed(heading: str, lines: Sequence[str]) -> str:
    return "\n".join((heading, *lines)) if lines else ""


def _core(profile: Profile) -> list[str]:
    portrait = [shortened(one.text.en, 500) for one in stated(profile, PORTRAIT)]
    return [*sketch(profile).splitlines(), *portrait]


def _situation(turn: Turn, profile: Profile) -> list[str]:
    lines = (
        [f"This is about the card: {turn.subject_title}"] if turn.subject_title and not turn.anchor else []
    )
    if turn.anchor and turn.anchor.kind in topics.PROBE_KINDS:
        if probe := topics.probe_behind(profile, turn.anchor):
            would, why = topics.would(probe), probes.reason_of(probe).en
            lines.append(f"You guessed that they would {would}: {probe.text.en}. {why}")
    elif turn.anchor and (claim := topics.by_ref(profile.claims).get(turn.anchor.ref)):
        asked = confusions.question_about(claim).en if claim.kind is Kind.CONFUSION else "Is that right?"
        lines.append(
            f"You put to them: {topics.title_of(claim).en} {asked} Their answer is recorded for you."
        )
    return lines + _changes(turn.deeds, "Already done for this message")


def _changes(deeds: Sequence[Deed], heading: str) -> list[str]:
    done = [deed.summary.en for deed in deeds if deed.outcome is Outcome.DONE and not deed.wish.item]
    return [f"{heading}: {'; '.join(done)}"] if done else []


def _exchange(db: Connection, turn: Turn) -> list[Message]:
    shown = filter(None, (recommendations.get(db, number) for number in turn.picks))
    cards = [line_of(number, card.item) for number, card in enumerate(shown, 1)]
    notes = [*_changes(turn.deeds, "Changed"), *(["Cards shown:", *cards] if cards else [])]
    reply = shortened(summary.reply_in(turn), TAIL_WIDTH) + ("\n[" + "\n".join(notes) + "]" if notes else "")
    said = with_enclosures(shortened(turn.message, TAIL_WIDTH), turn.enclosures, TAIL_WIDTH)
    return [Message("user", said), Message("assistant", reply.strip() or "…")]
