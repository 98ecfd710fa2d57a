"""Logins, revocations, guesses, crashes and time in any order: a token works exactly while it should."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from actors.access import digests
from gateway.operations import table
from tests.virtual_time import run_virtually
from tests.visiting import PASSWORD, door, log_in, status_of

SESSION_S, LOCK_S = 3600, 900
STEPS = (
    "log in",
    "guess",
    "guess four times",
    "log out",
    "end all",
    "new password",
    "crash",
    "wait",
    "wait long",
)


async def live(folder, lives):
    password, ends_s, phones = PASSWORD, {}, []
    for number, steps in enumerate(lives):
        async with door(folder, "session_hours = 1", password="" if number else password) as entry:
            wrong_s, locked_until_s = [], 0
            for step in steps:
                now_s = trio.current_time()
                for _ in range({"guess": 1, "guess four times": 4}.get(step, 0)):
                    status = (await log_in(entry.phone(), "a guess")).status_code
                    assert status == (429 if now_s < locked_until_s else 401)
                    if status == 401:
                        wrong_s = [at_s for at_s in wrong_s if now_s - at_s < LOCK_S] + [now_s]
                        locked_until_s = now_s + LOCK_S if len(wrong_s) == 5 else 0
                if step == "log in":
                    answer = await log_in(entry.phone(), password)
                    assert answer.status_code == (429 if now_s < locked_until_s else 200)
                    with suppress(KeyError):
                        phones.append(token := answer.cookies["obc_session"])
                        ends_s[token], wrong_s = now_s + SESSION_S, []
                elif step == "log out" and phones:
                    await entry.phone(Authorization=f"Bearer {phones[-1]}").post("/api/auth/logout")
                    ends_s.pop(phones[-1], None)
                elif step == "end all":
                    await entry.app(table.END_SESSION)
                    ends_s.clear()
                elif step == "new password":
                    await entry.app(
                        table.SWITCH_PASSWORD, enabled=True, password=(password := f"{password}!")
                    )
                    ends_s.clear()
                elif step == "crash":
                    entry.app.tree.supervisor.kill("doorkeeper")
                    await trio.sleep(61)
                elif step.startswith("wait"):
                    await trio.sleep(2000 if "long" in step else 500)
                for token in phones:
                    stands = trio.current_time() < ends_s.get(token, 0)
                    assert await status_of(entry.phone(Authorization=f"Bearer {token}")) == (
                        200 if stands else 401
                    )


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(STEPS), min_size=4, max_size=14), min_size=1, max_size=2))
@example(
    [
        ["log in", "guess four times", "crash", "guess", "log in", "wait long"],
        ["log in", "wait long", "log out"],
    ]
)
def test_a_token_works_exactly_while_it_should(lives):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(digests, "_SCRYPT_COST", 4)
        run_virtually(live, Path(folder), lives)
