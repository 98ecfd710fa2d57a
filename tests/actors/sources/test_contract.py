"""One set of promises, held against every operation of every source."""

import importlib
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from attrs import evolve

from actors.contracts import source as protocols
from actors.contracts.browsing import Ending, Visit
from actors.contracts.platforms import Platforms
from actors.contracts.source import Changed, HasAccount, LoggedOut, Searches, Subscribes
from actors.sources.platforms import built_in_sources
from storage import subscriptions
from storage.records import Item
from storage.secrets import Secret
from storage.wording import Refusal
from tests.actors.sources.linked import linked
from tests.standins.network import body_of, virtual_world

PLATFORMS = Platforms(built_in_sources())
NAMES = sorted(path.stem for path in (Path(__file__).parent / "cases").glob("[a-z]*.py"))
GARBAGE = [
    "<!doctype html><title>Welcome</title>",
    "{}",
    '{"code":0,"ok":1,"data":{"all":"new"}}',
    '[{"a":1}]',
    '{"da',
]


async def read_account(client):
    pages = [await client.read_account_list(name, "") for name in await client.account_lists()]
    return [event for page in pages for event in page.events]


CALLS = {
    Searches: lambda client, case, source: client.search(case.query, 1),
    protocols.Relates: lambda client, case, source: client.related(PLATFORMS.identify(case.seed)),
    protocols.Ranks: lambda client, case, source: client.ranking(source.ranking_sections[0]),
    protocols.ListsUploads: lambda client, case, source: client.uploads(case.creator),
    protocols.HasFeed: lambda client, case, source: client.feed(),
    protocols.HasComments: lambda client, case, source: client.comments(PLATFORMS.identify(case.seed)),
    protocols.HasTrends: lambda client, case, source: client.trends(),
    HasAccount: lambda client, case, source: read_account(client),
}


def each(*operations):
    offered = [(name, one) for name in NAMES for one in operations if PLATFORMS.sources[name].offers(one)]
    return pytest.mark.parametrize(
        ("name", "operation"), offered, ids=lambda one: getattr(one, "__name__", one)
    )


class Subject:
    """A source's real link, with a way to spoil whatever its far side answers."""

    def __init__(self, name, folder):
        self.case = importlib.import_module(f"tests.actors.sources.cases.{name}").case(folder)
        self.spoiled = None
        self.requests = 0

    def serving(self, app):
        async def serve(scope, receive, send):
            self.requests += 1
            if self.spoiled is None:
                return await app(scope, receive, send)
            await body_of(receive)
            status, body = self.spoiled
            await send(
                {"type": "http.response.start", "status": status, "headers": [(b"retry-after", b"600")]}
            )
            return await send({"type": "http.response.body", "body": body.encode()})

        return serve

    def visiting(self, task):
        self.requests += 1
        visit = self.case.browser(task)
        if self.spoiled is None:
            return visit
        status, body = self.spoiled
        if status == 429 and not visit.responses:
            return Visit(Ending.CHALLENGE)
        responses = tuple(evolve(one, status=status, body=body) for one in visit.responses)
        return evolve(
            visit, responses=responses, state=visit.state and body, html=visit.html and "<p>Welcome</p>"
        )

    async def __call__(self, operation):
        if operation is not Subscribes:
            return await self.link.use(
                operation, lambda client: CALLS[operation](client, self.case, self.link.source)
            )
        browsed = await self.link.use(Subscribes, lambda client: client.browse(self.link.world.now() + 1))
        return [candidate.item for candidate in browsed.candidates]

    async def subscriptions(self):
        return await self.link.database.read(subscriptions.load)


@asynccontextmanager
async def subject_for(name, folder):
    subject = Subject(name, folder)
    case = subject.case
    world = virtual_world({host: subject.serving(app) for host, app in case.hosts.items()})
    async with linked(name, folder, world, browser=case.browser and subject.visiting) as link:
        subject.link = link
        if link.source.offers(HasAccount):
            await link.set_login(
                await link.use(HasAccount, lambda client: client.verify_cookie(Secret(case.pasted)))
            )
        if link.source.offers(Subscribes):
            added = await link.use(Subscribes, lambda client: client.subscribe(case.address, ""))
            await link.database.write(lambda db: subscriptions.add(db, added))
        yield subject


def test_every_source_has_a_case():
    assert sorted(PLATFORMS.sources) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_every_spelling_of_a_link_has_one_identity(name, tmp_path):
    links = Subject(name, tmp_path).case.links
    assert links and {url: PLATFORMS.identify(url).key for url in links} == links
    for identity in map(PLATFORMS.identify, links):
        assert PLATFORMS.identify(identity.url).key == PLATFORMS.from_id(identity.key).key == identity.key


@each(*CALLS, Subscribes)
async def test_what_it_gives_survives_a_round_trip_through_its_link(
    name, operation, tmp_path, autojump_clock
):
    async with subject_for(name, tmp_path) as subject:
        found = await subject(operation)
        assert found and subject.link.problem is None
        items = [one if isinstance(one, Item) else getattr(one, "item", None) for one in found]
        for item in filter(None, items):
            assert item.title and PLATFORMS.identify(item.identity.url).key == item.key
            assert not item.cover_url or item.cover_url.startswith(("https://", "http://", "data:image/"))
            assert item.published_s is None or 0 < item.published_s < 2**32


@each(Searches)
async def test_pages_bring_new_items_and_come_to_an_end(name, operation, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:

        async def keys(page):
            return {
                one.key
                for one in await subject.link.use(operation, lambda c: c.search(subject.case.query, page))
            }

        first, second = await keys(1), await keys(2)
        assert bool(second) == subject.case.has_second_page and not first & second
        assert await keys(500) == set()


@each(*CALLS)
async def test_nothing_there_is_no_fault(name, operation, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:
        subject.case.empty()
        assert (list(await subject(operation)), subject.link.problem) == ([], None)


@each(*CALLS)
async def test_a_changed_answer_is_never_read_as_no_results(name, operation, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:
        for body in GARBAGE:
            subject.spoiled = (200, body)
            with pytest.raises(Changed):
                await subject(operation)
            assert subject.link.source.label.en in subject.link.problem.en
        subject.spoiled = None
        assert await subject(operation) and subject.link.problem is None


@each(*CALLS)
async def test_a_rate_limit_stops_it_even_across_a_restart(name, operation, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:
        subject.spoiled = (429, "")
        with pytest.raises(Refusal, match="rests for"):
            await subject(operation)
        world, requests = subject.link.world, subject.requests
    subject.spoiled = None
    async with linked(
        name, tmp_path, world, browser=subject.case.browser and subject.visiting
    ) as subject.link:
        with pytest.raises(Refusal, match="rests for"):
            await subject(operation)
        assert subject.requests == requests


@each(*CALLS)
async def test_being_logged_out_is_said_or_makes_no_difference(name, operation, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:
        if subject.case.log_out:
            subject.case.log_out()
        if operation not in subject.case.fail_when_logged_out:
            assert await subject(operation)
            return
        with pytest.raises(LoggedOut):
            await subject(operation)
        assert "log" in subject.link.problem.en.lower()


@each(Subscribes)
@pytest.mark.parametrize("spoiled", [(200, GARBAGE[0]), (200, GARBAGE[-1]), (429, ""), (401, "")])
async def test_a_subscription_that_goes_wrong_says_so(name, operation, spoiled, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:
        subject.spoiled = spoiled
        if subject.link.source.subscribes_to_files:
            Path(subject.case.address).write_text(spoiled[1] or "?", encoding="utf-8")  # noqa: ASYNC240
        await subject(operation)
        assert all(one.problem for one in await subject.subscriptions())
