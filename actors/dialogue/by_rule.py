"""Answers that need no model: commands, pasted links and plain requests."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import assert_never

from attrs import evolve, frozen

from actors.contracts.answering import about_the_request
from actors.dialogue import memories
from actors.dialogue.agent import Outfit
from actors.dialogue.context import Briefer, preview
from actors.dialogue.finder import Finder, Found
from actors.dialogue.granting import event_behind
from actors.dialogue.jobs import Decision
from actors.dialogue.pasted import Pasted
from actors.dialogue.requests import Command, Find, Show
from actors.dialogue.stage import Draft
from actors.dialogue.tools import Errand
from actors.dialogue.workspace import Workspace
from actors.library.videos.viewer import Viewer
from actors.llm.calls import Job
from actors.soul.profile import Profile
from storage import turns
from storage.records import Item
from storage.turns import NO_WORDS, Action, Outcome, Turn, Wish
from storage.wording import Refusal, Text
from supervision.latest import Latest

UNDO_REACHES = 30

HELP = Text(
    "没有模型也能这样说：\n"
    "• 少推 美食 / 多推 天文 / 屏蔽 某个词 / 撤销\n"
    "• 推荐几个 / 搜 手冲咖啡 / 收藏 2\n"
    "• 贴一个链接，表示“多来点这样的”\n"
    "• 记住 … / 我的记忆 / 有用 3 / 忘记 3\n"
    "• /context 或 /context verbose：看看会发给模型什么",
    "These work without a model:\n"
    "• less food / more astronomy / block some word / undo\n"
    "• recommend something / find pour-over coffee / save 2\n"
    "• a pasted link, for “more like this”\n"
    "• remember … / my memories / useful 3 / forget 3\n"
    "• /context or /context verbose, to see what a model would be sent",
)
_NO_MEMORIES = Text(
    "还没有记忆。发送“记住 …”就能添加。", "There are no memories yet. Say “remember …” to add one."
)
_MEMORY = Text("#{number} {text}", "#{number} {text}")
_USEFUL = Text("#{number} {text}（有用 ×{count}）", "#{number} {text} (useful ×{count})")
_NOTHING_TO_UNDO = Text("没有可以撤销的改动。", "There is nothing to undo.")
_UNDONE = Text("已撤销：{what}", "Undone: {what}")
_DONE = Text("已完成：{what}", "Done: {what}")
_HERE = Text("看看这几个：", "Try these:")
_ALIKE = Text("这几个和它相关：", "These are related to it:")
_POOL_DRY = Text(
    "现在没有备好的推荐，过一会儿再问我吧。", "I have nothing ready just now. Ask again in a while."
)
_NOT_FOUND = Text("没有找到关于“{query}”的新内容。", "I found nothing new on “{query}”.")


@frozen
class Reach:
    """What answers by rule draw on."""

    profile: Latest[Profile]
    briefer: Briefer
    finder: Finder
    workspace: Workspace
    look_up: Callable[[str, str], Awaitable[Item]]
    archive: Callable[[Sequence[str], Errand], Awaitable[Text]]
    viewer: Viewer


class Clerk:
    def __init__(self, outfit: Outfit, reach: Reach) -> None:
        self._outfit, self._reach = outfit, reach
        self._around, self._settler = outfit.around, outfit.settler

    async def grant(self, turn: Turn, wishes: Sequence[Wish], errand: Errand) -> list[Text]:
        """Returns why any of them could not be."""
        problems = []
        for wish in wishes:
            try:
                if wish.action in (Action.FAVORITE, Action.WATCH_LATER) and wish.item is None:
                    wish = evolve(wish, item=errand.card(int(wish.subject)))
                await self._settler.decide(turn.turn_id, Decision(wish))
            except Refusal as refusal:
                problems.append(about_the_request(refusal))
        return problems

    async def follow_links(self, turn: Turn, pasted: Sequence[Pasted], errand: Errand) -> Text:
        self._outfit.stage.show(Draft(turn.turn_id, activity=Text("正在查看链接…", "Looking at the link…")))
        lines = []
        for link in pasted:
            try:
                item = await self._reach.look_up(link.url, link.title)
                deed = await self._settler.decide(turn.turn_id, Decision(Wish(link.action, item=item)))
            except Refusal as refusal:
                lines.append(about_the_request(refusal))
                continue
            if link.action is Action.MORE_LIKE and not errand.picks and (position := event_behind(deed)):
                errand.show((await self._reach.finder.related(item, position)).picks)
        return Text.lines([*lines, *([_ALIKE] if errand.picks else [])])

    async def fetch(self, turn: Turn, request: Show | Find, errand: Errand) -> Text:
        if isinstance(request, Show):
            return _HERE if errand.show(self._reach.finder.recommend(request.count)) else _POOL_DRY
        self._outfit.stage.show(Draft(turn.turn_id, activity=Text("正在搜索…", "Searching…")))
        try:
            found = await self._reach.finder.search(request.query, request.platform, request.max_minutes)
        except Refusal as refusal:
            found = Found([], [about_the_request(refusal)])
        if errand.show(found.picks):
            return Text.lines([*found.problems, _HERE])
        return Text.lines(found.problems or [_NOT_FOUND.fill(query=request.query)])

    async def obey(self, turn: Turn, command: Command) -> Text:
        match command.name:
            case "help":
                return HELP
            case "memories":
                return self._memories()
            case "undo":
                return await self._undo(turn)
            case "context" | "context_verbose":
                asking = evolve(turn, message=command.argument or "…")
                context = await self._reach.briefer.context(asking, self._outfit.declared)
                pack = await self._outfit.models.preview(Job.DIALOGUE, context.prompt)
                return preview(pack, verbose=command.name == "context_verbose")
            case "read_file":
                try:
                    reading = partial(self._reach.workspace.read, command.argument)
                    return Text.verbatim(await self._around.world.blocking(reading))
                except Refusal as refusal:
                    return refusal.text
            case _:
                assert_never(command.name)

    async def answer_offers(self, offering: Turn, outcome: Outcome) -> Text:
        return await self._bring(offering, Outcome.OFFERED, outcome) or NO_WORDS

    def _memories(self) -> Text:
        lines = [
            (_USEFUL if claim.details["useful"] else _MEMORY).fill(
                number=claim.subject, text=claim.text, count=claim.details["useful"]
            )
            for claim in memories.most_useful_first(self._reach.profile.value.claims)
        ]
        return Text.lines(lines or [_NO_MEMORIES])

    async def _undo(self, turn: Turn) -> Text:
        """Always the last turn that changed anything, so that saying it twice does not reach further back."""
        earlier = await self._around.database.read(
            partial(turns.latest, limit=UNDO_REACHES, before=turn.number)
        )
        last = next((one for one in reversed(earlier) if one.deeds), None)
        return (last and await self._bring(last, Outcome.DONE, Outcome.UNDONE)) or _NOTHING_TO_UNDO

    async def _bring(self, turn: Turn, old: Outcome, new: Outcome) -> Text | None:
        lines = []
        for deed in (deed for deed in reversed(turn.deeds) if deed.outcome is old):
            try:
                await self._settler.decide(turn.turn_id, Decision(deed.wish, new, is_users=True))
                lines.append((_DONE if new is Outcome.DONE else _UNDONE).fill(what=deed.summary))
            except Refusal as refusal:
                lines.append(about_the_request(refusal))
        return Text.lines(lines[::-1]) if lines else None
