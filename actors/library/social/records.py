"""The cover jobs and the list of stored audio, as one note. A function with a connection is one transaction's work."""

from enum import StrEnum
from sqlite3 import Connection
from typing import Any

from attrs import evolve, frozen

from actors.contracts.writing import Declined
from actors.library.social.part import request_id
from storage import notes, writes
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text
from storage.writes import Hindrance, State

NOTE = "social"
MOST_JOBS = 80
MOST_ACTIVE = 4
MOST_ASSETS = 64
MOST_BYTES = 128 * 2**20

_MANY_JOBS = Text(
    f"已有 {MOST_JOBS} 个翻唱任务。请先用 openbiliclaw social remove 删掉一些。",
    f"There are {MOST_JOBS} cover jobs already. Make room with: openbiliclaw social remove",
)
_MANY_ACTIVE = Text(
    f"已有 {MOST_ACTIVE} 个翻唱任务没有结束或结果未知。请先查询、取消或删除它们。",
    f"{MOST_ACTIVE} cover jobs are unfinished or unknown. Poll, cancel or remove one first.",
)
_FULL = Text(
    f"音频存满了（{MOST_ASSETS} 个或 {MOST_BYTES // 2**20} MiB）。请先用 openbiliclaw social remove 删掉一些。",
    f"The audio store is full ({MOST_ASSETS} files or {MOST_BYTES // 2**20} MiB). "
    "Make room with: openbiliclaw social remove",
)
_NO_JOB = Text("没有“{named}”这个翻唱任务。", "There is no cover job “{named}”.")
_NO_ASSET = Text("没有“{named}”这段音频。", "There is no audio “{named}”.")
_NEITHER = Text("没有“{named}”这个任务或音频。", "There is no job or audio “{named}”.")
_OTHER_SERVICE = Text("它属于之前设置的另一个服务。", "It belongs to a service that was set up earlier.")


class Stage(StrEnum):
    PREPARED = "prepared"
    # Being handed over, or being sung.
    RUNNING = "running"
    SUBMITTED = "submitted"
    COMPLETED = "completed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CANCELLED = "cancelled"
    # Its permission was taken back before it left, or the service has been changed for another.
    REVOKED = "revoked"

    @property
    def is_active(self) -> bool:
        """An unknown job may well be running."""
        return self in (Stage.PREPARED, Stage.RUNNING, Stage.SUBMITTED, Stage.UNKNOWN)


_BY_THE_LEDGER = {
    State.PREPARED: Stage.PREPARED,
    State.SENDING: Stage.RUNNING,
    State.SENT: Stage.SUBMITTED,
    State.UNKNOWN: Stage.UNKNOWN,
}


@frozen
class Asset:
    id: str
    # Of the user's file. A cover has that of its original.
    name: str
    mime: str
    sha256: str
    size: int
    added_s: float
    is_cover: bool = False


@frozen
class Job:
    # That of the write which submits it.
    id: str
    service: str
    original: str
    name: str
    made_s: float
    # Until the service has named it, the ledger knows how it stands.
    remote_id: str = ""
    stage: Stage = Stage.PREPARED
    why: Text | None = None
    cover: str = ""
    cancel_receipt: str = ""


@frozen
class Records:
    jobs: tuple[Job, ...] = ()
    assets: tuple[Asset, ...] = ()

    def job(self, named: str, missing: Text = _NO_JOB) -> Job:
        """By its id, or by the request id that it was submitted with."""
        by_id = (job for job in self.jobs if job.id == named)
        by_request = (job for job in self.jobs if request_id(job.id) == named)
        if job := next(by_id, None) or next(by_request, None):
            return job
        raise Refusal(missing.fill(named=clean_text(named, 200)), Cause.MISSING)

    def asset(self, named: str) -> Asset:
        if asset := next((one for one in self.assets if one.id == named), None):
            return asset
        raise Refusal(_NO_ASSET.fill(named=clean_text(named, 200)), Cause.MISSING)


def load(db: Connection) -> Records:
    return notes.load(db, NOTE, Records)


def as_they_stand(db: Connection, service: str) -> Records:
    """`service` is the one in use, if there is one."""
    kept = load(db)
    return evolve(kept, jobs=tuple(_standing(db, job, service) for job in kept.jobs))


def begin(db: Connection, job: Job) -> None:
    """It takes the place of an earlier try under its id."""
    kept = load(db)
    others = tuple(one for one in kept.jobs if one.id != job.id)
    original = kept.asset(job.original)
    if len(others) >= MOST_JOBS:
        raise Declined(_MANY_JOBS)
    if sum(_standing(db, one, job.service).stage.is_active for one in others) >= MOST_ACTIVE:
        raise Declined(_MANY_ACTIVE)
    # A cover is about as large as its original.
    _check_room(kept, original.size)
    _save(db, evolve(kept, jobs=(*others, job)))


def update(db: Connection, job_id: str, **changes: Any) -> None:
    """A late answer changes no job that has ended, and brings back none that was removed."""
    kept = load(db)
    jobs = (evolve(job, **changes) if job.id == job_id and job.stage.is_active else job for job in kept.jobs)
    _save(db, evolve(kept, jobs=tuple(jobs)))


def list_asset(db: Connection, asset: Asset, for_job: str) -> Records:
    """A cover is kept only while its job is, which may have been forgotten during the download."""
    kept = load(db)
    if for_job:
        kept.job(for_job)
    if any(one.id == asset.id for one in kept.assets):
        return kept
    _check_room(kept, asset.size)
    return _save(db, evolve(kept, assets=(*kept.assets, asset)))


def remove(db: Connection, names: list[str]) -> Records:
    """Jobs and audio. If one name is wrong, nothing goes."""
    kept = load(db)
    assets = {one.id for one in kept.assets}.intersection(names)
    return _without(db, kept, {kept.job(name, _NEITHER).id for name in names if name not in assets}, assets)


def forget(db: Connection, selection: Selection, said: Words) -> Records:
    """What is named with the words, or dates from the period. An original takes its jobs, and a job its cover."""

    def goes(name: str, at_s: float) -> bool:
        since_s, until_s = selection.since_s, selection.until_s
        is_period = selection == Selection(since_s=since_s, until_s=until_s)
        is_within = (since_s is None or at_s >= since_s) and (until_s is None or at_s < until_s)
        return (is_period and is_within) or said.echo_in([name])

    kept = load(db)
    assets = {one.id for one in kept.assets if goes(one.name, one.added_s)}
    jobs = [job for job in kept.jobs if job.original in assets or goes(f"{job.name}\n{job.id}", job.made_s)]
    return _without(db, kept, {job.id for job in jobs}, assets | {job.cover for job in jobs})


def _without(db: Connection, kept: Records, jobs: set[str], assets: set[str]) -> Records:
    left = Records(
        tuple(job for job in kept.jobs if job.id not in jobs),
        tuple(one for one in kept.assets if one.id not in assets),
    )
    return kept if left == kept else _save(db, left)


def _standing(db: Connection, job: Job, service: str) -> Job:
    if not job.remote_id:
        write = writes.get(db, job.id)
        if write is None:
            return evolve(job, stage=Stage.FAILED)
        is_revoked = write.hindrance is Hindrance.PERMISSION_REQUIRED
        stage = _BY_THE_LEDGER.get(write.state, Stage.REVOKED if is_revoked else Stage.FAILED)
        job = evolve(job, stage=stage, remote_id=write.receipt, why=write.why)
    if job.stage.is_active and service and job.service != service:
        return evolve(job, stage=Stage.REVOKED, why=_OTHER_SERVICE)
    return job


def _check_room(kept: Records, size: int) -> None:
    if len(kept.assets) >= MOST_ASSETS or sum(one.size for one in kept.assets) + size > MOST_BYTES:
        raise Declined(_FULL)


def _save(db: Connection, records: Records) -> Records:
    notes.save(db, NOTE, records)
    return records
