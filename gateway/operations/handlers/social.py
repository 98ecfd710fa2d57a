"""The optional social service: setting it up, its feed, and its cover songs."""

from pathlib import Path

from actors.library.social import addresses, feed
from actors.library.social.covers import Covers
from actors.library.social.feed import Feed
from actors.library.social.records import Asset, Job, Records, Stage
from actors.tree import Tree
from gateway.operations import social_shapes as shapes
from gateway.operations import write_shapes
from gateway.operations.config_shapes import MASK
from gateway.operations.handlers.cards import timestamp
from gateway.operations.handlers.writes import send_asked
from gateway.operations.shapes import Done, Nothing
from storage.settings_edits import Changes
from storage.wording import Refusal, Text

_SET_UP = Text("已设置：{account}。", "Set up: {account}.")
_STAGES = {
    Stage.PREPARED: Text("正在准备。", "Being prepared."),
    Stage.SUBMITTED: Text("服务已接收。", "The service has accepted it."),
    Stage.RUNNING: Text("进行中。", "Under way."),
    Stage.COMPLETED: Text("已完成。", "Completed."),
    Stage.FAILED: Text("没有成功。", "It failed."),
    Stage.UNKNOWN: Text("结果未知，不会自动重发。", "Its state is unknown, and it will not be sent again."),
    Stage.CANCELLED: Text("已取消。", "Cancelled."),
    Stage.REVOKED: Text("已失效。", "Revoked."),
}
_BECAUSE = Text("{state}{why}", "{state} {why}")


async def status(tree: Tree, _: Nothing) -> shapes.Parts:
    return shapes.Parts([await _part_view(tree, part) for part in (tree.library.feed, tree.library.covers)])


async def set_up(tree: Tree, request: shapes.SetUpRequest) -> shapes.Part:
    changes: Changes = {
        ("social", request.part, key): value for key, value in request.settings.items() if value != MASK
    }
    social = (await tree.settings.draft(changes))[0].social
    drafted, downloads = (
        (social.feed, ()) if request.part == "feed" else (social.cover, social.cover.download_origins)
    )
    for address in (drafted.base_url, *downloads) if drafted.enabled else ():
        addresses.checked(address, allow_remote=drafted.allow_remote)
    await tree.settings.save(changes)
    return await _part_view(tree, _part(tree, request.part))


async def probe(tree: Tree, request: shapes.PartName) -> Done:
    await _part(tree, request.part).probe()
    return Done()


async def read_feed(tree: Tree, request: shapes.FeedRequest) -> shapes.Feed:
    return shapes.Feed(await tree.library.feed.read(request.cursor, request.limit))


async def publish(tree: Tree, request: shapes.PublishRequest) -> write_shapes.Write:
    return await send_asked(tree, request.request_id, Feed.name, feed.post(request.text))


async def react(tree: Tree, request: shapes.ReactRequest) -> write_shapes.Write:
    intent = feed.reaction(request.post_id, request.action, request.text)
    return await send_asked(tree, request.request_id, Feed.name, intent)


async def add_audio(tree: Tree, request: shapes.AudioFile) -> shapes.Audio:
    tree.library.covers.require()
    return _audio_view(tree, await tree.library.covers.store.add(Path(request.path)))


async def submit(tree: Tree, request: shapes.SubmitRequest) -> shapes.JobWrite:
    intent = await tree.library.covers.submission(request.audio)
    write = await send_asked(tree, request.request_id, Covers.name, intent)
    return await _with_job(tree, write, write.id)


async def poll(tree: Tree, request: shapes.JobName) -> shapes.Job:
    job = await tree.library.covers.poll(request.job)
    return _job_view(tree, job, await tree.library.covers.records())


async def cancel(tree: Tree, request: shapes.CancelRequest) -> shapes.JobWrite:
    intent = await tree.library.covers.cancellation(request.job)
    return await _with_job(
        tree, await send_asked(tree, request.request_id, Covers.name, intent), intent.target
    )


async def jobs(tree: Tree, _: Nothing) -> shapes.Jobs:
    kept = await tree.library.covers.records()
    return shapes.Jobs(
        [_job_view(tree, job, kept) for job in reversed(kept.jobs)],
        [_audio_view(tree, one) for one in reversed(kept.assets)],
    )


async def remove(tree: Tree, request: shapes.RemoveRequest) -> shapes.Jobs:
    await tree.library.covers.store.remove(request.ids)
    return await jobs(tree, Nothing())


def _part(tree: Tree, section: shapes.Section) -> Feed | Covers:
    return tree.library.feed if section == "feed" else tree.library.covers


async def _part_view(tree: Tree, part: Feed | Covers) -> shapes.Part:
    allowed = await tree.library.ledger.allowed(part.name)
    try:
        settings = part.require()
        addresses.checked(settings.base_url, allow_remote=settings.allow_remote)
        problem = None
    except Refusal as refusal:
        problem = refusal.text
    return shapes.Part(
        part=part.section,
        label=part.label,
        outlet=part.name,
        available=problem is None,
        sentence=problem or _SET_UP.fill(account=part.account and part.account.name),
        has_key=bool(part.settings.api_key),
        allowed=[action for action in part.actions if action in allowed],
        not_allowed=[action for action in part.actions if action not in allowed],
    )


async def _with_job(tree: Tree, write: write_shapes.Write, job_id: str) -> shapes.JobWrite:
    kept = await tree.library.covers.records()
    return shapes.JobWrite(
        write, next((_job_view(tree, job, kept) for job in kept.jobs if job.id == job_id), None)
    )


def _job_view(tree: Tree, job: Job, kept: Records) -> shapes.Job:
    state = _STAGES[job.stage]
    return shapes.Job(
        id=job.id,
        name=job.name,
        state=job.stage.value,
        sentence=_BECAUSE.fill(state=state, why=job.why) if job.why else state,
        remote_id=job.remote_id,
        original=job.original,
        cover=next((_audio_view(tree, one) for one in kept.assets if one.id == job.cover), None),
        made_at=timestamp(job.made_s),
    )


def _audio_view(tree: Tree, asset: Asset) -> shapes.Audio:
    path, added_at = str(tree.library.covers.store.path_of(asset)), timestamp(asset.added_s)
    return shapes.Audio(
        asset.id, asset.name, asset.mime, asset.sha256, asset.size, asset.is_cover, path, added_at
    )
