"""Whatever a skill does wrong in its real process, only that skill is parked, and it says why."""

import pytest
import trio

from actors.skills import hooks, process, runner
from gateway.operations import table
from storage.wording import Refusal
from tests.actors.skills.skilled import appears, enable, entry, skilled, use_tool, write_skill
from tests.samples import videos

FAILURES = {
    "1 / 0": "ZeroDivisionError: division by zero (skill.py:",
    "sys.exit(3)": "SystemExit: 3",
    "os._exit(0)": "ended unexpectedly",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "input()": "EOFError",
    "time.sleep(10**6)": "did not answer within",
    "while True: pass": "did not answer within",
}
WRONG_ANSWERS = {"return 7": "expected str, but got int", "return 'x' * 3_000_000": "over 2 MB"}
TOOL = """
    @skill.tool
    def act(is_bad: bool) -> str:
        "Does it."
        if is_bad:
            open({reached!r}, "w").close()
            {statement}
        return "fine"
"""


async def refusal_of(work, clock, reached, hangs):
    """A hang is given no real time: the clock jumps once the skill has got there."""

    async def jump():
        await appears(reached)
        clock.jump(max(hooks.TOOL_PATIENCE_S, process.LOADING_S))

    async with trio.open_nursery() as nursery:
        if hangs:
            nursery.start_soon(jump)
        with pytest.raises(Refusal) as refused:
            await work
    return str(refused.value)


async def test_a_failure_in_a_call_parks_only_that_skill_until_it_is_tried_again(tmp_path, mock_clock):
    async with skilled(tmp_path) as app:
        write_skill(tmp_path, "good", TOOL.format(reached="", statement="pass"))
        await enable(app, "good")
        for number, (statement, why) in enumerate((FAILURES | WRONG_ANSWERS).items()):
            reached = tmp_path / f"reached{number}"
            write_skill(tmp_path, "bad", TOOL.format(reached=str(reached), statement=statement))
            assert (await enable(app, "bad"))["state"] == "on"
            await refusal_of(use_tool(app, "bad", is_bad=True), mock_clock, reached, "answer" in why)
            bad = await entry(app, "bad")
            assert bad["state"] == "parked" and why in bad["problem"], statement
            assert app.spawned[-1].poll() is not None
            with pytest.raises(Refusal, match="is paused"):
                await use_tool(app, "bad", is_bad=False)
            assert await use_tool(app, "good", is_bad=False) == "fine"
        mock_clock.jump(runner.FIRST_PARK_S)
        assert await use_tool(app, "bad", is_bad=False) == "fine"
        assert (await entry(app, "bad"))["problem"] is None
        assert not any(actor["restarts"] for actor in (await app(table.LOAD))["actors"])


async def test_one_that_fails_as_it_loads_is_not_enabled(tmp_path, mock_clock):
    more = {"def (": "SyntaxError", "raise Problem('Set BOOKS_KEY first.')": "Set BOOKS_KEY first."}
    async with skilled(tmp_path) as app:
        for number, (statement, why) in enumerate((FAILURES | more).items()):
            reached = tmp_path / f"reached{number}"
            write_skill(tmp_path, "bad", f"open({str(reached)!r}, 'w').close()\n{statement}")
            assert why in await refusal_of(enable(app, "bad"), mock_clock, reached, "answer" in why)
            assert (await entry(app, "bad"))["state"] == "off"


async def test_one_that_later_fails_to_load_stays_parked_over_a_restart_and_the_feed_fills(
    tmp_path, mock_clock
):
    async with skilled(tmp_path) as app:
        write_skill(
            tmp_path, "bad", "skill.evaluator(lambda item: VETO)\nskill.presentation(lambda item: 'x')"
        )
        await enable(app, "bad")
    write_skill(tmp_path, "bad", "import gone_since")
    async with skilled(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(30))
        assert len(await app.cards()) == 10 and len(app.spawned) == 1
    async with skilled(tmp_path) as app:
        assert "gone_since" in (await entry(app, "bad"))["problem"]
        assert "The skill bad" in (await app(table.LOAD))["verdict"]
        await app(table.RESTART_ACTOR, name="skill:bad")
        assert (await entry(app, "bad"))["state"] == "on"


async def test_cards_are_served_while_an_evaluator_hangs_and_disabling_does_not_wait(tmp_path, mock_clock):
    reached = tmp_path / "reached"
    code = f"skill.evaluator(lambda item: open({str(reached)!r}, 'w') and time.sleep(10**6))"
    async with skilled(tmp_path) as app, trio.open_nursery() as nursery:
        await app(table.ADD_INTERESTS, interests=["天文"])
        await app.stock(videos(60))
        await app.cards()
        write_skill(tmp_path, "slow", code)
        await enable(app, "slow")
        nursery.start_soon(app, table.DISCOVER)
        await appears(reached)
        # With the clock stopped, nothing below can be ending because the skill's time ran out.
        mock_clock.rate = 0
        assert len(await app.cards(5)) == 5
        await enable(app, "slow", False)
        assert app.spawned[-1].poll() is not None
        mock_clock.rate = 1


async def test_prints_do_no_harm_and_are_shown_beside_a_crash_without_keys(tmp_path, mock_clock, capfd):
    code = """
        print('{"result": 1}')
        @skill.tool
        def act(is_bad: bool) -> str:
            "Does it."
            os.write(1, b"noise\\n" * 100_000), os.write(2, b"noise\\n" * 100_000)
            print("\\x1b[2J到这里了", file=sys.stderr)
            assert not is_bad, "https://site.example/?key=hunter2hunter2 said no"
            return "好"
    """
    async with skilled(tmp_path) as app:
        write_skill(tmp_path, "noisy", code)
        await enable(app, "noisy")
        assert await use_tool(app, "noisy", is_bad=False) == "好"
        with pytest.raises(Refusal):
            await use_tool(app, "noisy", is_bad=True)
        noisy = await entry(app, "noisy")
    assert "到这里了" in noisy["details"] and "\x1b" not in noisy["details"]
    assert "said no" in noisy["problem"] and "hunter2" not in str(noisy)
    assert "noise" not in "".join(capfd.readouterr())


async def test_a_source_that_never_stops_asking_or_returns_nonsense_is_parked(tmp_path, mock_clock):
    endless = "while True:\n        try: web.post('https://else.example', {})\n        except Problem: pass"
    async with skilled(tmp_path) as app:
        await app(table.ADD_INTERESTS, interests=["天文"])
        for statement, why in {
            endless: "more than 10 requests",
            "return [{'url': 1}]": "expected Item, but got dict",
            "return [Item('https://books.example/1', 'A', duration_s='long')]": "duration_s",
        }.items():
            code = f"@skill.source('Books', 'https://books.example').search\ndef s(web, *_):\n    {statement}"
            write_skill(tmp_path, "books", code)
            await enable(app, "books")
            assert (await app(table.DISCOVER))["problems"]
            books = await entry(app, "books")
            assert books["state"] == "parked" and why in books["problem"]


async def test_forgetting_ends_its_process_and_erases_what_it_said_as_it_failed(tmp_path, mock_clock):
    code = """
        @skill.source("Books", "https://books.example").search
        def search(web, text, page):
            print(text)
            raise ValueError(text)
    """
    async with skilled(tmp_path) as app:
        write_skill(tmp_path, "books", code)
        write_skill(tmp_path, "good", TOOL.format(reached="", statement="pass"))
        await enable(app, "books"), await enable(app, "good")
        await app(table.ADD_INTERESTS, interests=["zanzibar"])
        await app(table.DISCOVER)
        await use_tool(app, "good", is_bad=False)
        assert "zanzibar" in (await entry(app, "books"))["problem"]
        await app(table.FORGET, matching="zanzibar")
        assert all(one.poll() is not None for one in app.spawned)
        assert await use_tool(app, "good", is_bad=False) == "fine"
        assert "zanzibar" not in str(await entry(app, "books"))
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]
