"""Tries a model's probes in real searches, within a budget. What they find is evidence, and enters no pool."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from sqlite3 import Connection

import trio
from attrs import evolve, frozen

from actors.contracts.news import Progress
from actors.contracts.source import Searches
from actors.contracts.surroundings import Surroundings
from actors.discovery import web_search
from actors.discovery.planning import Look, Probe
from actors.discovery.wording import is_in_language
from actors.llm.orders import reads_like_orders
from actors.sources.link import Link
from storage import epoch, queries
from storage.queries import Origin, Row, State
from storage.records import clean_text
from storage.wording import Language, Refusal, Text
from supervision.mailbox import ActorGone

# What stands in the ledger where a strategy's name would.
NAME = "inspiration"
MOST_SEARCHES = 8
# On one platform, and on one whose searches may open the user's browser.
MOST_ON_A_PLATFORM, MOST_WITH_A_BROWSER = 6, 3
# A platform with no more searches than this left today keeps them for finding things.
SCARCE = 100
TITLES_KEPT = 5
TIMEOUT_S = 60.0

_TRYING = Text("正在{place}试搜“{text}”，寻找灵感…", "Trying “{text}” on {place}, for ideas…")
_SILENT = Text("{place}没有及时响应。", "{place} did not answer in time.")


@frozen
class _Place:
    name: str
    label: Text
    search: web_search.Search
    most: int = MOST_SEARCHES
    language: Language | None = None


class Grounding:
    """One plan's budget. `drawn_in` is the epoch that its interests were read in."""

    def __init__(
        self, around: Surroundings, links: Iterable[Link], drawn_in: int, report: Callable[[Progress], None]
    ) -> None:
        self._around, self._drawn_in, self._report = around, drawn_in, report
        self._platforms = [_place_for(link) for link in links if _has_plenty(link)]
        services = web_search.configured(around.world, around.settings.value.discovery)
        self._web = [
            _Place(name, Text.verbatim(web_search.LABELS[name]), services[name]) for name in services
        ]
        self._spent = Counter[str]()
        self._failed: set[str] = set()

    @property
    def needs_english(self) -> bool:
        return {place.language for place in (*self._platforms, *self._web)} == {"en"}

    async def ground(self, probe: Probe) -> Probe:
        """On the least used platform that suits it, and then on the web, until something is found."""
        looks: list[Look] = []
        platforms = sorted(self._open(self._platforms, probe), key=lambda place: self._spent[place.name])
        for place in (*platforms[:1], *self._open(self._web, probe)):
            if self._spent.total() < MOST_SEARCHES and not any(look.titles for look in looks):
                looks.append(await self._look(place, probe))
        return evolve(probe, looks=looks)

    def _open(self, places: Sequence[_Place], probe: Probe) -> list[_Place]:
        return [
            place
            for place in places
            if place.name not in self._failed
            and self._spent[place.name] < place.most
            and is_in_language(probe.text, place.language)
        ]

    async def _look(self, place: _Place, probe: Probe) -> Look:
        self._spent[place.name] += 1
        self._report(Progress("planning", _TRYING.fill(place=place.label, text=probe.text)))
        number = await self._around.database.write(partial(self._begin, place, probe))
        look = await _search(place, probe.text)
        if look.problem:
            self._failed.add(place.name)
        state = State.FAILED if look.problem else State.SCOUTED if look.titles else State.EMPTY
        await self._around.database.write(partial(queries.end, number=number, state=state))
        return look

    def _begin(self, place: _Place, probe: Probe, db: Connection) -> int:
        epoch.check(db, self._drawn_in)
        now_s = self._around.world.now()
        if place in self._web:
            # It has no rounds to do this.
            queries.tidy(db, place.name, now_s)
        # Not a search's key, or these words would count as searched for already.
        key = f"{Origin.PROBE} {probe.text.casefold()}"
        return queries.add(
            db, Row(place.name, NAME, key, probe.text, Origin.PROBE, probe.interest, State.RUNNING, now_s)
        )


def _has_plenty(link: Link) -> bool:
    pacing, standing, now_s = link.source.pacing, link.standing.value, link.world.now()
    left = min(
        pacing.daily_slow_requests - standing.slow_requests_today(now_s),
        pacing.daily_requests - standing.requests_today(now_s),
    )
    return left > SCARCE


def _place_for(link: Link) -> _Place:
    async def search(text: str) -> list[str]:
        return [item.title for item in await link.use(Searches, lambda client: client.search(text, 1))]

    source = link.source
    most = MOST_WITH_A_BROWSER if source.uses_browser else MOST_ON_A_PLATFORM
    return _Place(source.name, source.label, search, most, source.language)


async def _search(place: _Place, text: str) -> Look:
    try:
        with trio.fail_after(TIMEOUT_S):
            found = await place.search(text)
    except Refusal as refusal:
        return Look(place.label, problem=refusal.text)
    except (trio.TooSlowError, ActorGone):
        return Look(place.label, problem=_SILENT.fill(place=place.label))
    titles = dict.fromkeys(clean_text(title, 300) for title in found[: web_search.RESULTS])
    return Look(place.label, [one for one in titles if one and not reads_like_orders(one)][:TITLES_KEPT])
