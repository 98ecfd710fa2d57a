"""A cover job from its file to its audio, and the bounds on what is kept."""

import hashlib

import pytest
import trio

from actors.library.social import audio, records
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.social.serviced import ADDRESS, add, serviced, set_up, states, submit
from tests.standins.social import KEY, inline, sung, tune

FRAME = b"\xff\xfb\x90\x00"
TAG = b"ID3\x04\0\0\0\0\0\x03abc"


def test_a_container_is_known_by_its_bytes():
    known = {tune(1): "wav", b"fLaC\0": "flac", TAG + b"fLaC": "flac", sung(b""): "ogg", TAG + FRAME: "mpeg"}
    assert {data: audio.checked(data).mime.removeprefix("audio/") for data in known} == known
    for data in (b"", b"RIFF\0\0\0\0AVI ", TAG + b"<html>", b"\xff\xf1\x50\x80", "text".encode("utf-16")):
        with pytest.raises(Refusal, match="not WAV"):
            audio.checked(data)


async def test_a_job_is_submitted_once_and_polled_until_its_audio_is_kept(tmp_path, autojump_clock):
    async with serviced(tmp_path) as (app, service):
        first = await submit(app, 1)
        assert (first["write"]["receipt"], first["job"]["state"]) == ("job/1", "submitted")
        assert await submit(app, 1) == first and service.jobs == {"job/1": tune(1)}
        assert [service.heard[0].body[key] for key in ("requestId", "model", "targetVoice")] == [
            "s1",
            "rvc",
            "alto",
        ]
        with pytest.raises(Refusal, match="used for other content"):
            await app(table.SUBMIT_COVER, request_id="s1", audio=await add(app, 2))
        assert (await app(table.POLL_COVER, job="s1"))["state"] == "running"
        assert service.heard[-1].path == "/jobs/job%2F1"
        service.is_singing = False
        cover = (await app(table.POLL_COVER, job=first["job"]["id"]))["cover"]
        assert await trio.Path(cover["path"]).read_bytes() == sung(tune(1))
        assert cover["id"] == "cover-" + hashlib.sha256(sung(tune(1))).hexdigest()[:32]
        assert (await app(table.POLL_COVER, job="s1"))["state"] == "completed" and len(service.heard) == 3


async def test_what_each_answer_to_a_submission_means(tmp_path, autojump_clock):
    answers = (
        (422, "refused", "failed"),
        ({"status": "failed"}, "refused", "failed"),
        ({"status": "completed", "audio": inline(sung(b""))}, "sent", "completed"),
        ({"status": "completed"}, "sent", "unknown"),
        ("lost", "unknown", "unknown"),
        ({"jobId": ".."}, "unknown", "unknown"),
    )
    async with serviced(tmp_path) as (app, service):
        for number, (mishap, *expected) in enumerate(answers):
            service.mishaps = [mishap]
            outcome = await submit(app, number)
            assert [outcome["write"]["state"], outcome["job"]["state"]] == expected
        assert (await app(table.POLL_COVER, job="s5"))["state"] == "unknown"
        assert "no id" in (await app(table.CANCEL_COVER, request_id="c", job="s5"))["write"]["sentence"]
        assert len(service.heard) == len(answers)
        await app(table.DECLARE_UNDELIVERED, id="s5")
        assert (await states(app))[-1] == "failed"


async def test_a_bad_poll_is_unknown_and_a_download_has_no_key(tmp_path, autojump_clock):
    def at(url):
        return {"audio": {"mime": "audio/ogg", "url": url}}

    async with serviced(tmp_path) as (app, service):
        await set_up(app, "cover", download_origins=["http://files.lan"])
        await submit(app, 1)
        service.is_singing, service.files = False, {"/a": sung(b""), "/big": sung(b"") + bytes(16 * 2**20)}
        for mishaps, named in (
            ([404], "HTTP 404"),
            ([{"jobId": "job/2"}], "jobId"),
            ([{"audio": inline(tune(1))}], "is audio/wav"),
            ([{"audio": inline(sung(b""), "audio/aac")}], "mime"),
            ([{"audio": {"mime": "audio/ogg", "dataBase64": "!é"}}], "dataBase64"),
            ([{"audio": inline(sung(b"")) | {"url": f"{ADDRESS}/a"}}], "audio is missing or wrong"),
            *(
                ([at(url)], "download_origins")
                for url in ("http://social.example/a", "http://files.lan:81/a", "/a")
            ),
            ([at("http://me:pw@files.lan/a")], "not valid"),
            ([at(f"{ADDRESS}/a?key={KEY}")], "held your key"),
            ([at(f"{ADDRESS}/big")], "over 16 MiB"),
            ([at(f"{ADDRESS}/a"), 302], "redirect"),
        ):
            service.mishaps = mishaps
            job = await app(table.POLL_COVER, job="s1")
            assert job["state"] == "unknown" and named in job["sentence"]
        service.mishaps = [at("http://files.lan/a")]
        assert (await app(table.POLL_COVER, job="s1"))["state"] == "completed"
        assert [one.authorization for one in service.heard if one.path in service.files] == [None] * 3
        await submit(app, 2)
        service.mishaps = [{"status": "failed"}]
        assert (await app(table.POLL_COVER, job="s2"))["state"] == "failed"


async def test_only_a_receipt_cancels_a_job(tmp_path, autojump_clock):
    async def cancel(request_id, job):
        outcome = await app(table.CANCEL_COVER, request_id=request_id, job=job)
        return outcome["write"]["state"], outcome["job"]["state"]

    async with serviced(tmp_path) as (app, service):
        for number in range(3):
            await submit(app, number)
        assert await cancel("a", "s0") == await cancel("a", "s0") == ("sent", "cancelled")
        assert await cancel("b", "s0") == ("not_sent", "cancelled")
        service.mishaps = [{"receiptId": None}]
        assert await cancel("c", "s1") == ("unknown", "unknown")
        with pytest.raises(Refusal, match="may have arrived"):
            await cancel("d", "s1")
        await set_up(app, "cover", cancel_path=None)
        assert await cancel("e", "s2") == ("not_sent", "submitted")
        assert service.done[3:] == [{"cancel": "job/1"}, {"cancel": "job/2"}]


async def test_a_slow_poll_cannot_undo_a_cancel_and_another_service_is_told_of_no_job(
    tmp_path, autojump_clock
):
    async with serviced(tmp_path) as (app, service):
        for number in range(2):
            await submit(app, number)
        service.mishaps = ["lost"]
        async with trio.open_nursery() as nursery:
            nursery.start_soon(app.tree.library.covers.poll, "s0")
            await trio.sleep(1)
            await app(table.CANCEL_COVER, request_id="c", job="s0")
        await set_up(app, "cover", base_url="http://files.lan")
        await app(table.POLL_COVER, job="s1")
        assert await states(app) == ["cancelled", "revoked"] and len(service.heard) == 4


async def test_a_file_is_checked_as_it_is_added_and_again_as_it_leaves(tmp_path, autojump_clock):
    (tmp_path / "long.wav").write_bytes(tune(1, frames=8 * 2**20))
    async with serviced(tmp_path) as (app, service):
        for name, named in (
            ("long.wav", "16 MiB"),
            ("config.toml", "not WAV"),
            ("", "ordinary"),
            ("x", "Cannot read"),
        ):
            with pytest.raises(Refusal, match=named):
                await app(table.ADD_AUDIO, path=str(tmp_path / name))
        original = await add(app, 1)
        (app.tree.home.audio / f"{original}.wav").write_bytes(tune(2))
        outcome = await app(table.SUBMIT_COVER, request_id="s1", audio=original)
        assert "SHA-256" in outcome["write"]["sentence"] and service.heard == []
        assert (await submit(app, 1))["write"]["state"] == "sent"


async def test_when_a_store_is_full_new_work_is_refused_until_room_is_made(
    tmp_path, autojump_clock, monkeypatch
):
    async def submitted(number):
        return (await app(table.SUBMIT_COVER, request_id=f"s{number}", audio=original))["write"]["sentence"]

    async with serviced(tmp_path) as (app, service):
        original = await add(app, 0)
        service.mishaps = [400] * 76
        for number in range(79):
            await submitted(number)
        assert "confirmed" in await submitted(79) and "80 cover jobs" in await submitted(80)
        with pytest.raises(Refusal, match="no job or audio “x”"):
            await app(table.REMOVE_COVERS, ids=["s0", "x"])
        await app(table.REMOVE_COVERS, ids=["s0"])
        assert "4 cover jobs are unfinished" in await submitted(80)
        await app(table.CANCEL_COVER, request_id="c", job="s79")

        others = [await add(app, number) for number in range(1, 64)]
        with pytest.raises(Refusal, match="store is full"):
            await add(app, 64)
        service.is_singing = False
        assert "store is full" in await submitted(80)
        assert "store is full" in (await app(table.POLL_COVER, job="s78"))["sentence"]
        await app(table.REMOVE_COVERS, ids=others)
        assert (await app(table.POLL_COVER, job="s78"))["state"] == "completed"
        assert "confirmed" in await submitted(80) and len([*app.tree.home.audio.iterdir()]) == 2

        monkeypatch.setattr(records, "MOST_BYTES", 1000)
        with pytest.raises(Refusal, match="store is full"):
            await add(app, 65, frames=400)


async def test_forgetting_takes_jobs_audio_and_words(tmp_path, autojump_clock):
    def home_holds(text):
        return any(text in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    async with serviced(tmp_path) as (app, service):
        service.is_singing = False
        for number, name in enumerate(("zebrafinch.wav", "other.wav")):
            await submit(app, number, name)
            await app(table.POLL_COVER, job=f"s{number}")
        await app(table.PUBLISH, request_id="p", text="I saw a zebrafinch")
        await app(table.FORGET, matching="ZebraFinch")
        assert not any(map(home_holds, (b"zebrafinch", tune(0), sung(tune(0)))))
        await app(table.FORGET, until="2020-01-01")
        assert await states(app) == ["completed"] and home_holds(sung(tune(1)))
        await app(table.FORGET, since="2020-01-01")
        assert await states(app) == [] == [*app.tree.home.audio.iterdir()]
        assert (await submit(app, 0))["job"] is None and len(service.jobs) == 2
