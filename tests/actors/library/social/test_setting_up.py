"""The service does nothing until it is set up, and only where the settings allow."""

import json

import pytest

from actors.library.social import addresses
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.library.social.serviced import ADDRESS, serviced, set_up
from tests.actors.skills.skilled import enable, entry
from tests.in_process import product
from tests.standins.social import KEY


async def test_unconfigured_it_says_so_and_leaves_no_trace(tmp_path, autojump_clock):
    async with product(tmp_path) as app:
        for operation, request in (
            (table.SOCIAL_FEED, {}),
            (table.PROBE_SOCIAL, {"part": "cover"}),
            (table.PUBLISH, {"request_id": "a", "text": "hi"}),
            (table.ADD_AUDIO, {"path": "song.wav"}),
            (table.SUBMIT_COVER, {"request_id": "a", "audio": "x"}),
            (table.POLL_COVER, {"job": "a"}),
            (table.CANCEL_COVER, {"request_id": "a", "job": "a"}),
            (table.PERMIT, {"outlet": "social-feed", "action": "publish", "allowed": True}),
        ):
            with pytest.raises(Refusal, match=r"is unavailable.*social setup-"):
                await app(operation, **request)
        assert all("不可用" in one["sentence"] for one in (await app(table.SOCIAL, "zh"))["items"])
        assert (await entry(app, "social"))["state"] == "unavailable"
        assert "social" not in json.dumps(await app(table.PERMISSIONS))
        await app(table.FORGET, matching="anything")
        assert not app.tree.home.audio.exists()
        assert await app.rows("SELECT * FROM notes WHERE owner = 'social'") == []


async def test_bad_settings_are_named_and_nothing_is_saved(tmp_path, autojump_clock):
    paths = ("read", "/a/../b", "/a?b", "/a#b", "/a%2e", "/a\\b", "//files.lan/a", "/a b", "/{jobId}", 7)
    async with serviced(tmp_path) as (app, _):
        before = app.tree.home.settings.read_text()
        for part, settings, named in (
            *(("feed", {"read_path": path}, "read_path must be a path") for path in paths),
            ("cover", {"poll_path": "/jobs"}, "exactly once"),
            ("cover", {"cancel_path": "/{jobId}/{jobId}"}, "exactly once"),
            ("cover", {"download_origins": [ADDRESS] * 9}, "up to 8"),
            ("cover", {"download_origins": ["https://social.example"]}, "allow_remote"),
            ("feed", {"base_url": "http://me:pw@social.lan"}, "base_url must be"),
            ("feed", {"base_url": "https://social.example"}, "allow_remote"),
            ("feed", {"base_url": "http://social.example", "allow_remote": True}, "https"),
            ("feed", {"account_id": None}, "also needs account_id"),
            ("feed", {"modle": "x"}, "not a setting"),
        ):
            with pytest.raises(Refusal, match=named):
                await set_up(app, part, **settings)
        with pytest.raises(Refusal, match="only on this computer"):
            await app(table.SAVE_CONFIG, social={"feed": {"allow_remote": True}})
        await app(table.SAVE_CONFIG, social=(await app(table.CONFIG))["social"])
        assert app.tree.home.settings.read_text() == before


def test_only_the_users_own_network_needs_no_leave():
    for address in ("http://127.0.0.1:9", "http://[::1]", "http://192.168.1.2", "http://localhost"):
        assert addresses.checked(address, allow_remote=False)
    for address in ("http://203.0.113.5", "http://[2001:db8::1]", "http://127.0.0.1:99999", "http://[:::]"):
        with pytest.raises(Refusal):
            addresses.checked(address, allow_remote=True)


async def test_a_local_name_must_stand_for_a_local_address_and_edits_by_hand_are_checked_too(
    tmp_path, autojump_clock
):
    async with serviced(tmp_path) as (app, service):
        settings = app.tree.home.settings
        written = settings.read_text()
        # The stand-in network gives this name a public address.
        for address in ("http://social.local", "https://social.example"):
            settings.write_text(written.replace(ADDRESS, address))
            with pytest.raises(Refusal, match="not on this computer"):
                await app(table.SOCIAL_FEED)
        assert service.heard == []


async def test_the_key_and_the_permissions_stay_with_their_address(tmp_path, autojump_clock):
    async with serviced(tmp_path) as (app, service):
        await app(table.PROBE_SOCIAL, part="feed")
        service.mishaps = [{"accountId": "you"}, {"protocol": "other/2"}]
        for part, named in (("feed", "accountId"), ("cover", "protocol")):
            with pytest.raises(Refusal, match=named):
                await app(table.PROBE_SOCIAL, part=part)
        shown = [await app(table.CONFIG), await app(table.SOCIAL), repr(app.tree.around.settings.value)]
        assert KEY not in json.dumps(shown) + app.tree.home.settings.read_text()

        moved = await set_up(app, "feed", base_url="https://social.example/", allow_remote=True)
        assert (moved["available"], moved["has_key"], moved["allowed"]) == (True, False, [])
        with pytest.raises(Refusal, match="refused the key"):
            await app(table.SOCIAL_FEED)
        assert service.heard[-1].authorization is None


async def test_disabling_the_skill_stops_every_request(tmp_path, autojump_clock):
    async with serviced(tmp_path) as (app, service):
        assert (await entry(app, "social"))["state"] == "on"
        await enable(app, "social", False)
        with pytest.raises(Refusal, match="social is disabled"):
            await app(table.SOCIAL_FEED)
        assert (await app(table.PUBLISH, request_id="a", text="hi"))["state"] == "not_sent"
        assert service.heard == []
