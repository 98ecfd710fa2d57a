"""Guesses that wait for the user's answer."""

from functools import partial

from attrs import asdict

from actors.contracts.news import ProbeAnswered
from actors.soul import asking, probes
from actors.soul.profile import Profile
from actors.taste.fields import fields
from actors.tree import Tree
from gateway.operations import soul_shapes as shapes
from gateway.operations.chat_shapes import NewTurn
from gateway.operations.client_shapes import NextQuestion, Question
from gateway.operations.handlers import chat
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Nothing
from storage.claims import Claim, Kind, State
from storage.turns import Scope
from storage.wording import Refusal

MOST_PENDING = 6
_ACTIONS = {State.RETIRED: "defer_exhausted"}


def probe_view(probe: Claim, confirmations: int = 0) -> shapes.Probe:
    mode = probe.details["mode"]
    return shapes.Probe(
        domain=probe.text,
        reason=probes.reason_of(probe),
        confidence=round(probe.confidence, 2),
        status=probe.state.value,
        probe_mode=mode,
        challenge=mode == probes.Mode.CHALLENGE,
        source_mode=probe.author.value,
        source_signal=probes.reason_of(probe),
        category=fields()[probe.details["field"]].label,
        confirmation_count=confirmations,
        confirmation_threshold=probes.CONFIRMING_SIGNALS,
        events=list(probe.cited),
    )


def question_view(probe: Claim) -> Question:
    view = probe_view(probe)
    return Question(**asdict(view, recurse=False), question=asking.question_of(probe), weight=view.confidence)


def active_views(profile: Profile, kind: Kind) -> list[shapes.Probe]:
    return [
        probe_view(one, len(probes.signals_since(profile, one)[0])) for one in probes.active(profile, kind)
    ]


async def interests_pending(tree: Tree, _: Nothing) -> shapes.Probes:
    return shapes.Probes(active_views(tree.profiler.profile.value, Kind.PROBE)[:MOST_PENDING])


async def avoidances_pending(tree: Tree, _: Nothing) -> shapes.Probes:
    return shapes.Probes(active_views(tree.profiler.profile.value, Kind.AVOIDANCE)[:MOST_PENDING])


async def next_interest(tree: Tree, _: Nothing) -> NextQuestion:
    return await _next(tree, Kind.PROBE)


async def next_avoidance(tree: Tree, _: Nothing) -> NextQuestion:
    return await _next(tree, Kind.AVOIDANCE)


async def respond_to_interest(tree: Tree, request: shapes.ProbeResponse) -> shapes.ProbeAnswer:
    return await _respond(tree, Kind.PROBE, request)


async def respond_to_avoidance(tree: Tree, request: shapes.ProbeResponse) -> shapes.ProbeAnswer:
    return await _respond(tree, Kind.AVOIDANCE, request)


async def _next(tree: Tree, kind: Kind) -> NextQuestion:
    around = tree.around
    if not around.scheduled:
        # With no daemon, nothing else raises a guess or lets one lapse.
        await tree.tender.catch_up()
    waiting = probes.active(await tree.profiler.current(), kind)
    taking = partial(asking.take_next, waiting=waiting, now_s=around.world.now())
    probe = await around.database.write(taking, urgent=True)
    return NextQuestion(question_view(probe) if probe else None)


async def _respond(tree: Tree, kind: Kind, request: shapes.ProbeResponse) -> shapes.ProbeAnswer:
    profile, name = tree.profiler.profile.value, request.domain
    if request.response == "chat":
        answer = await _chat(tree, probes.find_probe(profile.of_kind(kind), name), request)
    else:
        answering = partial(
            probes.answer_probe, profile=profile, kind=kind, name=name, response=request.response
        )
        answer = _answered(await tree.profiler.write(answering), name)
    if answer.action == "confirmed":
        await tree.follow_edit()
    if answer.ok:
        tree.around.news.publish(ProbeAnswered(kind, answer.action, name))
    return answer


def _answered(probe: Claim | None, name: str) -> shapes.ProbeAnswer:
    if probe is None:
        return shapes.ProbeAnswer(False, "", name)
    until_s = probe.details["until_s"] if probe.state is State.DEFERRED else None
    action = _ACTIONS.get(probe.state, probe.state.value)
    return shapes.ProbeAnswer(True, action, name, timestamp(until_s), probe.details.get("deferrals", 0))


async def _chat(tree: Tree, probe: Claim | None, request: shapes.ProbeResponse) -> shapes.ProbeAnswer:
    if probe is None:
        return shapes.ProbeAnswer(False, "", request.domain)
    if not request.message.strip():
        raise Refusal(chat.NEEDS_MESSAGE)
    scope = Scope.PROBE if probe.kind is Kind.PROBE else Scope.AVOIDANCE
    said = await chat.say(
        tree, NewTurn(request.message, session=request.session, scope=scope, subject_id=request.domain)
    )
    return shapes.ProbeAnswer(True, "chat", request.domain, reply=said.reply)
