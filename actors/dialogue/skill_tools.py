"""Skills as the agent's toolkits: four of our own, and those that the user has added."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import trio
from attrs import frozen

from actors.contracts.skill import BROWSE, COMMENTS, CREATORS, SEARCH, Tool
from actors.contracts.source import HasComments, ListsUploads, Ranks, Relates
from actors.contracts.surroundings import Surroundings
from actors.dialogue.finder import SEARCH_TIMEOUT_S, Finder
from actors.dialogue.tools import AgentTool, Errand, Toolkit
from actors.llm.orders import reads_like_orders
from actors.skills.built_in import is_withheld, manifest_of
from actors.skills.roster import Roster
from actors.sources.link import Link
from actors.sources.look_up import look_up
from actors.taste.words import shortened
from storage.records import How, Item, Route
from storage.wording import Cause, Refusal, Text

MOST_COMMENTS = 20
INSTRUCTIONS_WIDTH = 4000

_USING = Text("正在使用技能“{title}”…", "Using the skill “{title}”…")
_LOOKING = Text("正在查看…", "Looking…")


@frozen
class _Card:
    card: int


@frozen
class _Platform:
    platform: str


def added_kits(roster: Roster) -> list[Toolkit]:
    """A parked skill is not offered."""
    return [
        Toolkit(
            name,
            one.grant.manifest.description.en,
            [_as_agents(tool, one.grant.manifest.title) for tool in one.tools],
            one.grant.manifest.instructions[:INSTRUCTIONS_WIDTH],
        )
        for name, one in roster.running.items()
        if not one.runner.parked_for_s
    ]


def _as_agents(tool: Tool, title: Text) -> AgentTool[Any]:
    async def use(_: Errand, arguments: object) -> str:
        return await tool.use(arguments)

    return AgentTool(tool.name, tool.description, _USING.fill(title=title), tool.arguments, use)


class OwnKits:
    """They take only cards and platforms, so nothing that the agent reads can send it to an address."""

    def __init__(
        self, around: Surroundings, finder: Finder, links: Mapping[str, Link], tools: Sequence[AgentTool[Any]]
    ) -> None:
        self._around, self._finder, self._links = around, finder, links
        self.core_tools = [tool for tool in tools if tool.name != SEARCH]
        looking = partial(AgentTool, activity=_LOOKING, arguments=_Card)
        self._tools: dict[str, Sequence[AgentTool[Any]]] = {
            SEARCH: [tool for tool in tools if tool.name == SEARCH],
            BROWSE: [
                looking("card_details", "A card's description, tags and figures.", use=self._details),
                looking("related_cards", "Show what its platform lists beside a card.", use=self._related),
                AgentTool("popular_cards", "Show a platform's ranking.", _LOOKING, _Platform, self._popular),
            ],
            COMMENTS: [looking("card_comments", "The top comments under a card.", use=self._comments)],
            CREATORS: [looking("creator_cards", "Show the latest from a card's creator.", use=self._uploads)],
        }

    def along_with(self, others: Iterable[Toolkit]) -> list[Toolkit]:
        """Less those that are disabled, or not set up."""
        return [kit for kit in (*self._kits(), *others) if not is_withheld(self._around, kit.name)]

    async def look_up(self, url: str, title: str) -> Item:
        """A pasted link. Without the browsing skill, it is known only by what was pasted."""
        platforms = self._around.platforms
        if BROWSE in self._around.skills.value.off and (identity := platforms.identify(url)):
            return Item(identity, platforms.bare_title(identity, title))
        return await look_up(self._around, self._links, url, title)

    def _kits(self) -> Iterator[Toolkit]:
        for name, tools in self._tools.items():
            manifest = manifest_of(name)
            yield Toolkit(name, manifest.description.en, tools, manifest.instructions)

    async def _details(self, errand: Errand, asked: _Card) -> str:
        item = errand.card(asked.card)
        if not item.from_source and item.identity.url:
            item = await self.look_up(item.identity.url, item.title)
        figures = ", ".join(f"{count} {name}" for name, count in item.counters.items())
        return _harmless([item.title, item.author, item.text, ", ".join(item.tags), figures])

    async def _related(self, errand: Errand, asked: _Card) -> str:
        item = errand.card(asked.card)
        link = self._finder.link_for(item.identity.platform, Relates)
        work = partial(link.use, Relates, lambda client: client.related(item.identity))
        return await self._show(errand, link, work, Route(How.RELATED, item.title))

    async def _popular(self, errand: Errand, asked: _Platform) -> str:
        link = self._finder.link_for(asked.platform, Ranks)
        section = next(iter(link.source.ranking_sections), "")
        work = partial(link.use, Ranks, lambda client: client.ranking(section))
        return await self._show(errand, link, work, Route(How.RANKING, section))

    async def _uploads(self, errand: Errand, asked: _Card) -> str:
        item = errand.card(asked.card)
        link = self._finder.link_for(item.identity.platform, ListsUploads)
        if not item.author_id:
            raise Refusal(Text.verbatim("the card does not say who its creator is on that platform."))
        work = partial(link.use, ListsUploads, lambda client: client.uploads(item.author_id))
        return await self._show(errand, link, work, Route(How.UPLOADS, item.author))

    async def _comments(self, errand: Errand, asked: _Card) -> str:
        identity = errand.card(asked.card).identity
        link = self._finder.link_for(identity.platform, HasComments)
        with trio.fail_after(SEARCH_TIMEOUT_S):
            comments = await link.use(HasComments, lambda client: client.comments(identity))
        return _harmless(
            f"({one.likes} likes) {shortened(one.text, 200)}" for one in comments[:MOST_COMMENTS]
        )

    async def _show(
        self, errand: Errand, link: Link, work: Callable[[], Awaitable[Sequence[Item]]], route: Route
    ) -> str:
        found = await self._finder.fetch(link, work, route, errand.message)
        if found.problems:
            raise Refusal(found.problems[0], Cause.UPSTREAM)
        return errand.show(found.picks)


def _harmless(lines: Iterable[str]) -> str:
    return "\n".join(line for line in lines if line and not reads_like_orders(line))
