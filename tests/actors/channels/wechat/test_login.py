import pytest
import trio

from actors.channels.wechat.credentials import SECRET_NAME
from actors.channels.wechat.login import CODE_LIFE_S, LoginState
from storage.secrets import Secret
from storage.wording import Cause, Refusal
from tests.actors.channels.wechat.wired import OTHER_HOST, PRIVATE_HOST, wired
from tests.standins.wechat import BROKEN, HOST

BASE_URL = ("channels", "wechat", "base_url")


@pytest.fixture
async def rig(tmp_path):
    async with wired(tmp_path) as rig:
        yield rig


async def test_a_scan_logs_in_and_outlasts_a_restart(tmp_path, autojump_clock):
    async with wired(tmp_path) as rig:
        login, before = rig.channel.login, rig.channel.configuration
        code = await login.start()
        assert code.url.startswith("https://")
        with trio.fail_after(10):
            assert await login.poll(code.ticket) is LoginState.WAITING
        rig.server.scan()
        assert await login.poll(code.ticket) is LoginState.SCANNED
        assert not login.is_logged_in
        rig.server.confirm()
        assert [await login.poll(code.ticket) for _ in range(2)] == [LoginState.DONE] * 2
        assert before is not None and rig.channel.configuration != before
        assert rig.server.token not in repr(rig.channel.configuration)
        assert list(rig.settings.secrets.value) == [SECRET_NAME]
    async with wired(tmp_path) as rig:
        assert rig.channel.login.is_logged_in
        await rig.channel.login.log_out()
        assert not rig.channel.login.is_logged_in and not rig.settings.secrets.value
        await rig.settings.change(("channels", "wechat", "enabled"), False)
        assert rig.channel.configuration is None


async def test_a_verification_code_is_asked_for_and_sent_until_it_is_judged(rig, autojump_clock):
    login = rig.channel.login
    ticket = (await login.start()).ticket
    rig.server.ask_for_code("42&7")
    assert await login.poll(ticket) is LoginState.NEEDS_CODE
    assert await login.poll(ticket, "1111") is LoginState.WRONG_CODE
    assert await login.poll(ticket) is LoginState.NEEDS_CODE
    rig.server.misbehave("get_qrcode_status", BROKEN)
    assert [await login.poll(ticket, " 42&7 "), await login.poll(ticket)] == [LoginState.SCANNED] * 2
    assert rig.server.calls[-1].query["verify_code"] == "42&7"


async def test_a_code_expires_when_wechat_says_so_or_with_age(rig, autojump_clock):
    login = rig.channel.login
    for ending in (rig.server.expire_code, rig.server.block_code):
        ticket = (await login.start()).ticket
        ending()
        assert await login.poll(ticket) is LoginState.EXPIRED
    ticket = (await login.start()).ticket
    await trio.sleep(CODE_LIFE_S + 1)
    assert await login.poll(ticket) is LoginState.EXPIRED
    with pytest.raises(Refusal, match="new QR code") as refused:
        await login.poll("another")
    assert refused.value.cause is Cause.MISSING


async def test_failures_and_unknown_statuses_leave_it_waiting_a_second_apart(rig, autojump_clock):
    ticket, began_s = (await rig.channel.login.start()).ticket, trio.current_time()
    for fault in (BROKEN, {"status": "new"}, {"status": 3}):
        rig.server.misbehave("get_qrcode_status", fault)
        assert await rig.channel.login.poll(ticket) is LoginState.WAITING
    assert trio.current_time() - began_s == pytest.approx(2)


async def test_the_redirect_host_and_the_base_url_are_followed(rig, autojump_clock):
    ticket = (await rig.channel.login.start()).ticket
    rig.server.redirect(OTHER_HOST)
    assert await rig.channel.login.poll(ticket) is LoginState.SCANNED
    rig.server.confirm(baseurl=f"https://{HOST}/")
    assert await rig.channel.login.poll(ticket) is LoginState.DONE
    await rig.listen_for(1)
    assert [call.host for call in rig.server.calls] == [HOST, HOST, OTHER_HOST, HOST]


async def test_no_address_outside_qq_com_is_accepted(rig, autojump_clock):
    login = rig.channel.login
    hosts = [
        "qq.com.example",
        "notqq.com",
        f"{HOST}@a.example",
        f"a.example#.{HOST}",
        PRIVATE_HOST,
        "[",
        "\ud800",
    ]
    for host in hosts:
        ticket = (await login.start()).ticket
        rig.server.redirect(host)
        with pytest.raises(Refusal, match="not https under"):
            await login.poll(ticket)
    for address in (f"http://{HOST}", HOST, *(f"https://{host}" for host in hosts)):
        with pytest.raises(Refusal, match="not https under"):
            await rig.log_in(baseurl=address)
    assert {call.host for call in rig.server.calls} == {HOST} and not rig.settings.secrets.value


async def test_a_login_is_used_only_with_the_address_that_it_was_made_at(rig, autojump_clock):
    await rig.log_in()
    await rig.settings.change(BASE_URL, f"https://{PRIVATE_HOST}")
    assert not rig.channel.login.is_logged_in
    for address in (f"http://{PRIVATE_HOST}", f"https://{PRIVATE_HOST}:8443"):
        with pytest.raises(Refusal, match="not https under"):
            await rig.log_in(baseurl=address)
    await rig.log_in()
    assert all(call.body == {"local_token_list": []} for call in rig.server.calls_to("get_bot_qrcode"))
    assert (await rig.listen_for(3)).is_connected and rig.server.calls[-1].host == PRIVATE_HOST


async def test_an_account_that_is_already_bound_keeps_its_login(rig, autojump_clock):
    login = rig.channel.login
    ticket = (await login.start()).ticket
    rig.server.already_bound()
    with pytest.raises(Refusal, match="already bound"):
        await login.poll(ticket)
    await rig.log_in()
    before, ticket = rig.channel.configuration, (await login.start()).ticket
    assert rig.server.calls[-1].body == {"local_token_list": [rig.server.token]}
    rig.server.already_bound()
    assert await login.poll(ticket) is LoginState.DONE
    assert rig.channel.configuration == before


async def test_a_broken_confirmation_or_secret_is_no_login(rig, autojump_clock):
    for fields in ({"bot_token": None}, {"bot_token": "two\nlines"}, {"ilink_bot_id": []}):
        with pytest.raises(Refusal, match="could not be understood"):
            await rig.log_in(**fields)
    for damaged in ("{", "[]", "7", "null", '{"id": "a"}'):
        await rig.settings.keep_secret(SECRET_NAME, Secret(damaged))
        assert not rig.channel.login.is_logged_in


async def test_polls_stay_short_while_the_settings_are_held(rig, autojump_clock):
    ticket = (await rig.channel.login.start()).ticket
    rig.server.confirm()
    rig.settings.held.publish(True)
    with trio.fail_after(10):
        assert await rig.channel.login.poll(ticket) is LoginState.SCANNED
    rig.server.expire_code()
    rig.settings.held.publish(False)
    assert await rig.channel.login.poll(ticket) is LoginState.DONE
    assert rig.channel.login.is_logged_in
