"""Carries out a chat command through the operation table. Doing one again after a crash changes nothing more."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar, assert_never

import trio
from attrs import frozen

from actors.contracts.answering import about_the_request
from actors.taste.words import shortened
from actors.tree import Tree
from gateway.chat import replies
from gateway.chat.commands import Command, Name
from gateway.chat.replies import Answer, View
from gateway.operations import table
from gateway.operations.operation import Operation
from gateway.operations.performing import perform
from storage import recommendations
from storage.outbox import Shown, ShownProbe
from storage.records import Item
from storage.wording import Language, Refusal, Text

T = TypeVar("T")

# Then the answer says that it is still being fetched.
ARCHIVE_PATIENCE_S = 25.0
MOST_TASKS = 10
MOST_PROBES = 3

_VERDICTS = {
    Name.LIKE: ("like", Text("记下了，多找些像《{title}》的。", "Noted: more like “{title}”.")),
    Name.DISLIKE: ("dislike", Text("记下了，少推像《{title}》的。", "Noted: less like “{title}”.")),
    Name.SKIP: ("dismiss", Text("已跳过《{title}》。", "Skipped “{title}”.")),
}
_LISTS = {
    Name.SAVE: ("favorite", Text("已收藏《{title}》。", "Saved “{title}”.")),
    Name.LATER: ("watch_later", Text("《{title}》已加入稍后再看。", "“{title}” is in Watch later.")),
}
_ON_A_PROBE = {
    Name.CONFIRM: Text("好，“{name}”我猜对了。", "Good, I was right about {name}."),
    Name.REJECT: Text("知道了，“{name}”我猜错了。", "Understood, I was wrong about {name}."),
    Name.DEFER: Text("“{name}”以后再问。", "I will ask about {name} another time."),
}
CHANGING = (*_VERDICTS, *_LISTS, *_ON_A_PROBE)
_TAKEN_BACK = Text("已撤销对《{title}》的操作。", "Undone for “{title}”.")
_ON_THE_PAGE = Text(
    "对猜想的回答要在“关于你”页面里改。", "An answer to a guess is changed on the About you page."
)
_NO_CARD = Text(
    "我不知道第 {number} 条是哪个。发“推荐”看新的。",
    "I cannot tell which number {number} is. Send “picks” for new ones.",
)
_NO_PROBE = Text(
    "没有等着回答的第 {number} 个猜想。发“猜猜”或“推荐”看新的。",
    "No guess number {number} waits for an answer. Send “probes” or “picks”.",
)
_NO_PICKS = Text(
    "今天还没有精选，过一会儿再问我吧。", "There are no picks for today yet. Ask again in a while."
)
_NO_PROBES = Text("现在没有想问你的。", "I have no guesses to check just now.")
_WOULD_LIKE = Text("{number}. 你会喜欢“{name}”吗？{reason}", "{number}. Would you like {name}? {reason}")
_WOULD_AVOID = Text("{number}. 要避开“{name}”吗？{reason}", "{number}. Shall I avoid {name}? {reason}")
_HOW_TO_ANSWER = Text("回复“对 1”“不对 1”或“再说 1”。", "Reply “yes 1”, “no 1” or “defer 1”.")
_NO_TASKS = Text("还没有存档。发一个链接给我就行。", "Nothing is archived yet. Just send me a link.")
_NONE_AWAITING = Text("没有等着补正文的链接。", "No link is waiting for its text.")
_HOW_TO_SUPPLY = Text("这样补正文：补正文 {id} :: 正文", "Give its text like this: supply {id} :: the text")
_STATUS = Text(
    "备好了 {ready} 条推荐。已存档 {archived} 个链接，{awaiting} 个等着补正文。",
    "Picks ready: {ready}. Links archived: {archived}. Waiting for their text: {awaiting}.",
)


@frozen
class Clerk:
    """For one message."""

    tree: Tree
    language: Language
    # The same whenever this message is answered.
    request_id: str
    shown: Shown

    async def ask(self, operation: Operation, **request: object) -> dict[str, Any]:
        return await perform(operation, self.tree, request, self.language)

    async def obey(self, command: Command) -> Answer:
        name, numbers = command.name, command.numbers
        match name:
            case Name.HELP:
                return Answer(replies.HELP)
            case Name.TODAY:
                picks = (await self.ask(table.PICKS))["items"] or (await self.ask(table.PICK_NOW))["items"]
                return replies.cards(replies.TODAY, picks) if picks else Answer(_NO_PICKS)
            case Name.LIKE | Name.DISLIKE if self.shown.probes:
                return await _each(partial(self._answer_probe, name), numbers)
            case Name.LIKE | Name.DISLIKE | Name.SKIP:
                return await _each(partial(self._react, name), numbers)
            case Name.SAVE | Name.LATER:
                return await _each(partial(self._save, name), numbers)
            case Name.PROBES:
                return await self._probes()
            case Name.CONFIRM | Name.REJECT | Name.DEFER:
                return await _each(partial(self._answer_probe, name), numbers)
            case Name.STATUS:
                return await _each(self._task, numbers) if numbers else await self._status()
            case Name.RECENT:
                tasks = (await self.ask(table.ARCHIVES, limit=MOST_TASKS))["items"]
                return Answer(Text.lines([*map(replies.task_line, tasks)] or [_NO_TASKS]))
            case Name.AWAITING:
                return await self._awaiting()
            case Name.RETRY:
                return await self._settled(lambda number: self.ask(table.RETRY_ARCHIVE, id=number), numbers)
            case Name.SUPPLY:
                if not command.text:
                    return Answer(_HOW_TO_SUPPLY.fill(id=numbers[0]))
                return Answer(
                    replies.task(await self.ask(table.SUPPLY_TEXT, id=numbers[0], text=command.text))
                )
            case Name.DAILY | Name.WEEKLY:
                report = await self.ask(
                    table.REPORT, period=command.text or "today", week=name is Name.WEEKLY
                )
                return Answer(Text.verbatim(report["text"]))
            case _:
                assert_never(name)

    async def take_back(self, command: Command) -> Answer:
        """Of this clerk's own message, which was obeyed earlier."""
        if command.name in _ON_A_PROBE or (command.name in (Name.LIKE, Name.DISLIKE) and self.shown.probes):
            return Answer(_ON_THE_PAGE)

        async def one(number: int) -> Text:
            card_id, item = await self._card(number)
            if command.name in _LISTS:
                await self.ask(table.UNSAVE, kind=_LISTS[command.name][0], item_key=item.key)
            else:
                await self._give("retraction", card_id)
            return _TAKEN_BACK.fill(title=shortened(item.title, replies.TITLE_WIDTH))

        return await _each(one, command.numbers)

    async def archive(self, typed: Sequence[str], shared: Sequence[str]) -> Answer:
        """A share card's address is the sharing app's word, so it may not lead to the user's own network."""
        links = [*dict.fromkeys([*typed, *shared])]
        return await self._settled(
            lambda link: self.ask(table.ARCHIVE, link=link, public_only=link not in typed), links
        )

    async def _settled(self, begin: Callable[[T], Awaitable[View]], things: Sequence[T]) -> Answer:
        """All are begun before any is waited for."""
        begun, problems = [], []
        for thing in things:
            try:
                begun.append((await begin(thing))["id"])
            except Refusal as refusal:
                problems.append(about_the_request(refusal))
        deadline, archivist = trio.current_time() + ARCHIVE_PATIENCE_S, self.tree.library.archivist

        async def ended(number: int) -> Text:
            archive = await archivist.settled(number, max(0.0, deadline - trio.current_time()))
            return await self._task(archive.id)

        return Answer(Text.lines([(await _each(ended, begun)).text, *problems]))

    async def _task(self, number: int) -> Text:
        return replies.task((await self.ask(table.ARCHIVED, id=number))["task"])

    async def _awaiting(self) -> Answer:
        tasks = (await self.ask(table.ARCHIVES, status="awaiting_manual_input", limit=MOST_TASKS))["items"]
        if not tasks:
            return Answer(_NONE_AWAITING)
        return Answer(Text.lines([*map(replies.task_line, tasks), _HOW_TO_SUPPLY.fill(id=tasks[0]["id"])]))

    async def _status(self) -> Answer:
        status, counts = await self.ask(table.STATUS), (await self.ask(table.ARCHIVES, limit=1))["counts"]
        line = _STATUS.fill(
            ready=status["pool_available_count"],
            archived=counts.get("archived", 0),
            awaiting=counts.get("awaiting_manual_input", 0),
        )
        return Answer(
            Text.lines([line, *map(Text.verbatim, (*status["problems"], *status["model_problems"]))])
        )

    async def _card(self, number: int) -> tuple[int, Item]:
        card_id = self.shown.cards[number - 1] if 0 < number <= len(self.shown.cards) else 0
        if (
            card := await self.tree.around.database.read(lambda db: recommendations.get(db, card_id))
        ) is None:
            raise Refusal(_NO_CARD.fill(number=number))
        return card.id, card.item

    async def _react(self, name: Name, number: int) -> Text:
        (verdict, done), (card_id, item) = _VERDICTS[name], await self._card(number)
        await self._give(verdict, card_id)
        return done.fill(title=shortened(item.title, replies.TITLE_WIDTH))

    async def _give(self, verdict: str, card_id: int) -> None:
        request_id = f"{self.request_id}-{verdict}-{card_id}"
        await self.ask(
            table.FEEDBACK, recommendation_id=card_id, feedback_type=verdict, request_id=request_id
        )

    async def _save(self, name: Name, number: int) -> Text:
        (kind, done), (_, item) = _LISTS[name], await self._card(number)
        identity = item.identity
        await self.ask(
            table.SAVE,
            kind=kind,
            source_platform=identity.platform,
            content_id=identity.content_id,
            content_url=identity.url,
        )
        return done.fill(title=shortened(item.title, replies.TITLE_WIDTH))

    async def _probes(self) -> Answer:
        lines, shown = list[Text](), list[ShownProbe]()
        for operation, question in ((table.PROBES, _WOULD_LIKE), (table.AVOIDANCES, _WOULD_AVOID)):
            for probe in (await self.ask(operation))["items"][:MOST_PROBES]:
                shown.append(ShownProbe(probe["domain"], operation is table.AVOIDANCES))
                lines.append(question.fill(number=len(shown), name=probe["domain"], reason=probe["reason"]))
        return Answer(
            Text.lines([*lines, _HOW_TO_ANSWER] if lines else [_NO_PROBES]), Shown(probes=tuple(shown))
        )

    async def _answer_probe(self, name: Name, number: int) -> Text:
        if 0 < number <= len(self.shown.probes):
            probe = self.shown.probes[number - 1]
            if name in (Name.LIKE, Name.DISLIKE):
                name = Name.CONFIRM if (name is Name.DISLIKE) == probe.is_avoidance else Name.REJECT
            operation = table.ANSWER_AVOIDANCE if probe.is_avoidance else table.ANSWER_PROBE
            if (await self.ask(operation, domain=probe.name, response=name.value))["ok"]:
                return _ON_A_PROBE[name].fill(name=probe.name)
        return _NO_PROBE.fill(number=number)


async def _each(work: Callable[[int], Awaitable[Text]], numbers: Sequence[int]) -> Answer:
    """One wrong number does not spoil the rest."""
    lines = []
    for number in numbers:
        try:
            lines.append(await work(number))
        except Refusal as refusal:
            lines.append(about_the_request(refusal))
    return Answer(Text.lines(lines))
