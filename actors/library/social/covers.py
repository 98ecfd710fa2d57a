"""Cover songs: the ledger's outlet for submitting and cancelling a job, and the polling that brings its audio home."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from attrs import evolve

from actors.contracts.surroundings import Surroundings
from actors.contracts.writing import Declined, Leaving
from actors.library.social import audio, records
from actors.library.social.audio import Sound
from actors.library.social.part import Part, request_id
from actors.library.social.provider import FAILED, Provider, expect, unexpected
from actors.library.social.records import Job, Records, Stage
from actors.library.social.store import Store
from actors.sources.json_fields import Fields
from storage.settings import CoverSettings
from storage.wording import Cause, Refusal, Text
from storage.writes import Account, Hindrance, Intent

_OTHER_VOICE = Text(
    "模型或音色的设置已经变了，请重新提交。",
    "The model or the voice has been changed since. Ask for it again.",
)
_NO_CANCELLING = Text(
    "没有设置 cancel_path，所以无法取消。", "It has no cancel_path, so nothing can be cancelled."
)
_ENDED = Text("这个任务已经结束了。", "That job has ended.")
_UNNAMED = Text(
    "服务没有给出这个任务的编号，所以无法查询或取消。请自己到服务里查看。",
    "The service has given no id for that job, so it cannot be asked about it. Look on the service yourself.",
)
_UNCONFIRMED = Text("取消还没有得到确认。", "Its cancelling has not been confirmed.")


class Covers(Part[CoverSettings]):
    section, name, label = "cover", "social-cover", Text("翻唱服务", "Cover service")
    actions: Mapping[str, Text] = {
        "submit": Text("上传音频并翻唱", "Upload audio for a cover"),
        "cancel": Text("取消翻唱", "Cancel a cover"),
    }

    def __init__(self, around: Surroundings, store: Store) -> None:
        super().__init__(around)
        self.store = store

    @property
    def settings(self) -> CoverSettings:
        return self._around.settings.value.social.cover

    async def records(self) -> Records:
        service = self.account.id if self.account else ""
        return await self._around.database.read(partial(records.as_they_stand, service=service))

    async def submission(self, asset_id: str) -> Intent:
        """A request that is repeated after its audio was removed still has its job."""
        voice, kept = _voice(self.require()), await self.records()
        name = next((job.name for job in kept.jobs if job.original == asset_id), None)
        return Intent("submit", asset_id, voice, title=name or kept.asset(asset_id).name)

    async def cancellation(self, named: str) -> Intent:
        self.require()
        job = (await self.records()).job(named)
        return Intent("cancel", job.id, title=job.name)

    async def poll(self, named: str) -> Job:
        """Only reads, so it may be repeated. Whatever goes wrong leaves the job unknown until the next time."""
        self.require()
        job = (await self.records()).job(named)
        if job.stage.is_active and job.remote_id:
            settings, provider = await self._reach(job.service)
            try:
                reply = await provider.ask(_path_for(settings.poll_path, job))
                expect(reply, "jobId", job.remote_id)
                stage = Stage(expect(reply, "status", "running", "completed", "failed"))
            except Refusal as refusal:
                await self._note(job, Stage.UNKNOWN, refusal.text)
            else:
                await self._follow(provider, settings, job, stage, reply)
        return (await self.records()).job(job.id)

    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        return await (self._submit if intent.action == "submit" else self._cancel)(account, intent, leaving)

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        """The protocol has no search. But a receipt may have reached the job just before a crash."""
        if intent.action == "cancel":
            return [*filter(None, [(await self.records()).job(intent.target).cancel_receipt])]
        if not (found := (await self.records()).job(await self._write_id(account, intent)).remote_id):
            raise Refusal(_UNNAMED, Cause.CONFLICT)
        return [found]

    async def _submit(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        settings, provider = await self._reach(account.id)
        if intent.text != _voice(settings):
            raise Declined(_OTHER_VOICE)
        asset, world = (await self.records()).asset(intent.target), self._around.world
        job = Job(await self._write_id(account, intent), account.id, asset.id, asset.name, world.now())
        body = {
            "requestId": request_id(job.id),
            "model": settings.model,
            "targetVoice": settings.target_voice,
            "input": await world.blocking(partial(_as_input, await self.store.sound(asset))),
        }
        await self._around.database.write(partial(records.begin, job=job), urgent=True)
        await leaving()
        reply = await provider.ask(settings.submit_path, body)
        stage = Stage(expect(reply, "status", "submitted", "completed", "failed"))
        if stage is Stage.FAILED:
            raise Declined(FAILED)
        # In a path, dots alone would name some other place.
        if not (remote_id := provider.id_in(reply, "jobId")).strip("."):
            raise unexpected("jobId")
        job = evolve(job, remote_id=remote_id)
        # If the disk refuses this, the ledger still keeps the receipt, and a poll finds the rest.
        with suppress(Refusal):
            await self._note(job, Stage.SUBMITTED)
            if stage is Stage.COMPLETED:
                await self._follow(provider, settings, job, stage, reply)
        return remote_id

    async def _cancel(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        settings, provider = await self._reach(account.id)
        job = (await self.records()).job(intent.target)
        if not settings.cancel_path:
            raise Declined(_NO_CANCELLING, Hindrance.UNSUPPORTED)
        if not job.stage.is_active or job.service != account.id:
            raise Declined(job.why if job.stage is Stage.REVOKED and job.why else _ENDED)
        if not job.remote_id:
            raise Declined(_UNNAMED)
        await leaving()
        # First, so that it also holds after a crash.
        with suppress(Refusal):
            await self._note(job, Stage.UNKNOWN, _UNCONFIRMED)
        reply = await provider.ask(_path_for(settings.cancel_path, job), {"jobId": job.remote_id})
        expect(reply, "jobId", job.remote_id)
        if expect(reply, "status", "cancelled", "failed") == "failed":
            raise Declined(FAILED)
        receipt = provider.id_in(reply, "receiptId")
        with suppress(Refusal):
            await self._note(job, Stage.CANCELLED, cancel_receipt=receipt)
        return receipt

    async def _follow(
        self, provider: Provider, settings: CoverSettings, job: Job, stage: Stage, reply: Fields
    ) -> None:
        """A job is completed only once its audio is on the disk."""
        if stage is not Stage.COMPLETED:
            await self._note(job, stage, FAILED if stage is Stage.FAILED else None)
            return
        try:
            sound = await _sound_in(reply.part("audio"), provider, settings)
            cover = await self.store.keep(sound, job.name, job.id)
        except Refusal as refusal:
            await self._note(job, Stage.UNKNOWN, refusal.text)
        else:
            await self._note(job, stage, cover=cover.id)

    async def _note(self, job: Job, stage: Stage, why: Text | None = None, **more: Any) -> None:
        changes = {"remote_id": job.remote_id, "stage": stage, "why": why, **more}
        await self._around.database.write(lambda db: records.update(db, job.id, **changes), urgent=True)

    def _account(self, settings: CoverSettings) -> Account:
        return Account(settings.base_url, settings.base_url)


def _voice(settings: CoverSettings) -> str:
    return f"{settings.target_voice} ({settings.model})"


def _path_for(path: str, job: Job) -> str:
    return path.replace("{jobId}", quote(job.remote_id, safe=""))


def _as_input(sound: Sound) -> dict[str, str]:
    encoded = base64.b64encode(sound.data).decode()
    return {"assetId": sound.id, "mime": sound.mime, "sha256": sound.sha256, "dataBase64": encoded}


async def _sound_in(given: Fields, provider: Provider, settings: CoverSettings) -> Sound:
    url, encoded, blocking = given.text("url"), given.text("dataBase64"), provider.world.blocking
    if bool(url) == bool(encoded):
        raise unexpected("audio")
    mime = expect(given, "mime", *audio.SUFFIXES)
    if url:
        data = await provider.download(url, settings.download_origins, audio.LARGEST_BYTES)
    else:
        try:
            data = await blocking(partial(base64.b64decode, encoded, validate=True))
        except ValueError:
            raise unexpected("dataBase64") from None
    return await blocking(partial(audio.checked, data, mime))
