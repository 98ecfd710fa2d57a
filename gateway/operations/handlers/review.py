"""How discovery is doing, what tracked creators have published, and what would be searched for next."""

from functools import partial

from attrs import asdict

from actors.contracts.source import ListsUploads
from actors.contracts.strategy import Query
from actors.contracts.world import DAY_S, HOUR_S
from actors.discovery import grounding, web_search
from actors.discovery.outlook import look_out
from actors.discovery.planning import Draft, Probe
from actors.discovery.review import hit_rate, review
from actors.discovery.strategies.creators import checked_every_s
from actors.llm.calls import Job, Priority
from actors.tree import Tree
from gateway.operations import review_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.query_words import ORIGINS, asked, ending, flaw_label
from gateway.operations.shapes import Nothing
from storage import queries, uploads
from storage.queries import Record, Row
from storage.records import How, clean_text
from storage.wording import Cause, Refusal, Text

_NOTHING_TO_PLAN = Text(
    "没有可以搜索的内容：需要至少一个兴趣，以及一个已打开、现在能搜索的来源。",
    "There is nothing to plan. That takes an interest, and a source that is on and can be searched now.",
)


async def show(tree: Tree, _: Nothing) -> shapes.Review:
    found = await tree.around.database.read(partial(review, now_s=tree.around.world.now()))
    return shapes.Review(
        int(queries.RECORD_FOR_S // DAY_S),
        [
            _tally(name, _source(tree, name), one)
            for name, one in found.sources.items()
            if name not in web_search.LABELS
        ],
        [
            _tally(name, _strategy(tree, name), one)
            for name, one in found.strategies.items()
            if name != grounding.NAME
        ],
        [_tally(origin.value, ORIGINS[origin], one) for origin, one in found.origins.items()],
        [
            shapes.Search(name, _source(tree, name), origin.value, ORIGINS[origin], _named(words, one))
            for (name, words, origin), one in found.searches.items()
        ],
        [_past(tree, row) for row in found.recent],
        [creator for name in tree.around.shares for creator in await _creators(tree, name)],
        tree.planner.search_problems,
    )


async def new_uploads(tree: Tree, _: Nothing) -> shapes.Uploads:
    items = [
        shapes.Upload(
            item.title,
            item.identity.url,
            item.author,
            tree.around.platforms.label(item.identity.platform),
            timestamp(item.published_s),
            upload.is_read,
        )
        for upload in await tree.around.database.read(uploads.latest)
        if not tree.rulebook.hides(item := upload.item, upload.item.identity.platform)
    ]
    return shapes.Uploads(sum(not one.is_read for one in items), items)


async def mark_read(tree: Tree, request: Nothing) -> shapes.Uploads:
    await tree.around.database.write(uploads.mark_read)
    return await new_uploads(tree, request)


async def dry_run(tree: Tree, request: shapes.DryRunRequest) -> shapes.DryRun:
    await tree.profiler.current()
    if not (outlooks := await tree.planner.outlooks()):
        raise Refusal(_NOTHING_TO_PLAN, Cause.CONFLICT)
    if tree.models.is_set_up_for(Job.DISCOVERY):
        plan = await tree.planner.draft(outlooks, Priority.DIALOGUE, inspired=request.inspiration)
        mode = "inspiration" if request.inspiration or tree.planner.is_inspired else "model"
    else:
        plan, mode = await tree.planner.draft_by_rule(outlooks), "rules"
    return shapes.DryRun(mode, [*map(_probe, plan.probes)], [_draft(tree, one) for one in plan.drafts])


async def _creators(tree: Tree, name: str) -> list[shapes.TrackedCreator]:
    link = tree.supplies[name].link
    if not link.can(ListsUploads):
        return []
    outlook, _ = await look_out(tree.around, link, tree.profiler.profile.value, tree.keeper)
    checked_s = {key: run.last_s for key, run in outlook.runs.items()}
    return [
        shapes.TrackedCreator(
            name,
            link.source.label,
            round(checked_every_s(creator) / HOUR_S),
            timestamp(checked_s.get(Query(How.UPLOADS, creator.author_id).key)),
            _named(creator.name, creator.record),
        )
        for creator in outlook.creators
        if creator.is_tracked
    ]


def _tally(name: str, label: Text, record: Record) -> shapes.Tally:
    return shapes.Tally(name, label, **asdict(record), hit_rate=hit_rate(record))


def _named(words: str, record: Record) -> shapes.Tally:
    return _tally(words, Text.verbatim(clean_text(words, 100)), record)


def _source(tree: Tree, name: str) -> Text:
    service = web_search.LABELS.get(name)
    return Text.verbatim(service) if service else tree.around.platforms.label(name)


def _strategy(tree: Tree, name: str) -> Text:
    labels = {one.name: one.label for one in tree.strategies} | {
        grounding.NAME: Text("灵感模式", "Inspiration")
    }
    # A third party's may have been removed since.
    return labels.get(name, Text.verbatim(name))


def _past(tree: Tree, row: Row) -> shapes.PastQuery:
    return shapes.PastQuery(
        timestamp(row.at_s),
        row.source,
        _source(tree, row.source),
        row.strategy,
        _strategy(tree, row.strategy),
        asked(row),
        row.interest,
        row.origin.value,
        ORIGINS[row.origin],
        row.state.value,
        ending(row),
    )


def _probe(probe: Probe) -> shapes.Probe:
    looks = [shapes.Look(look.place, list(look.titles), look.problem) for look in probe.looks]
    return shapes.Probe(probe.interest, probe.text, probe.flaw, flaw_label(probe.flaw), looks)


def _draft(tree: Tree, draft: Draft) -> shapes.Draft:
    return shapes.Draft(
        draft.source,
        _source(tree, draft.source),
        draft.text,
        draft.interest,
        draft.origin.value,
        ORIGINS[draft.origin],
        draft.flaw,
        flaw_label(draft.flaw),
    )
