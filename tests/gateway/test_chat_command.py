import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from tests.running import COMMAND, daemon, run, run_json, write_catalogue
from tests.samples import videos
from tests.standins.friend import calls, in_turn
from tests.standins.llm import Hold, Reply
from tests.wondering import CALMS, TEAMS, friend_for, give_cause_to_wonder

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\r\u202e"


class Chat:
    def __init__(self, process):
        self.process = process

    def until(self, words):
        """What it prints from here to the end of these words."""
        read = ""
        while not read.endswith(words):
            character = self.process.stdout.read(1)
            assert character, f"it ended after {read!r}"
            read += character
        return read

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def say(self, line):
        self.type(line)
        return self.until("\n\n> ")


@contextmanager
def chatting(home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*COMMAND, "--home", str(home), "chat"], encoding="utf-8", **pipes) as process:
        try:
            yield Chat(process)
        finally:
            process.kill()


def test_one_message_works_by_rule_with_no_daemon_and_no_model(tmp_path):
    run_json(tmp_path, "sources", "add", write_catalogue(tmp_path / "c.jsonl", videos(6)))
    run_json(tmp_path, "init", "--interest", "天文")
    run_json(tmp_path, "discover")
    turn = run_json(tmp_path, "chat", "少推 美食")
    assert (turn["status"], turn["session"]) == ("completed", "cli")
    assert [deed["outcome"] for deed in turn["payload"]["deeds"]] == ["done"]

    shown = run(tmp_path, "chat", "recommend something").stdout
    assert "  3. " in shown and "https://" in shown and "美食" not in shown
    assert "openbiliclaw models" in run(tmp_path, "chat", "How was your day").stdout
    empty = run(tmp_path, "chat", " ")
    assert empty.returncode == 1 and "1 to 4000 characters" in empty.stderr
    assert run(tmp_path, "chat", "--json").returncode == 2


def test_one_message_is_learned_from_fails_with_its_reason_and_sends_no_escapes(tmp_path):
    with friend_for(tmp_path) as model:
        model.talk = in_turn(f"[bold]Hello{ESCAPES}\nthere")
        model.read = in_turn([("block_word", "spoilers")], [])
        said = run(tmp_path, "chat", "Their titles are full of spoilers").stdout
        assert said.startswith("[bold]Hello") and "\nthere\n✓ Block whatever mentions “spoilers”" in said
        said += run(tmp_path, "chat", "Say that again", "--json").stdout
        assert said.count("[bold]Hello") >= 2 and not set(said) & set("\x1b\x07\x9b\u202e")

        model.key = "another"
        failed = run(tmp_path, "chat", "How are you", "--json")
        assert failed.returncode == 1 and "API key" in failed.stderr
        assert json.loads(failed.stdout)["status"] == "failed"
        model.key = None
        model.talk = in_turn("Better now.")
        retried = run(tmp_path, "chat", typed="/retry\n/retry\n")
    assert retried.returncode == 0 and retried.stderr == "There is nothing to retry.\n"
    assert "(/retry tries again)" in retried.stdout and "> How are you\nBetter now.\n" in retried.stdout


def test_the_loop_lets_a_daemon_start_and_then_streams_and_settles_through_it(tmp_path):
    with friend_for(tmp_path) as model, chatting(tmp_path) as chat:
        chat.until("/quit\n\n> ")
        assert "✓ Remembered (#1): I cycle" in chat.say("remember I cycle")
        with daemon(tmp_path) as running:
            give_cause_to_wonder(running, with_surprise=True)
            streaming, reading = Hold(), model.hold_next_reading("block_word", "spoilers")
            model.talk = in_turn(
                calls(("recall", {"query": "sky"})),
                Reply("First half,", hold=streaming, rest=" and more."),
                "I see.",
            )
            chat.type("What a week of spoilers it has been")
            chat.until("First half,")
            streaming.release()
            assert chat.until("\n\n> ") == " and more.\n\n> "

            assert reading.reached.wait(60)
            listed = chat.say("/topics")
            calms = re.search(rf"(\d)\. {CALMS}", listed)
            assert calms and TEAMS in listed
            assert "no such number" in chat.say("/open 4")
            chat.type(f"/open {calms[1]}")
            chat.until("One moment.")
            reading.release()
            opened = chat.until("\n\n> ")
            assert CALMS in opened and "Answer “yes”" in opened and "✓ Block whatever mentions" in opened
            # A slow verdict is shown after the next line.
            assert f"Confirmed: {CALMS}" in chat.say("yes") + (question := chat.say("/open 1"))
            assert "  3. Leave it out" in question
            # What a bare answer would settle is never left unseen.
            ref = running.http.get("/chat/pending-confirmations").json()["items"][-1]["ref"]
            running.http.post(f"/chat/pending-confirmations/{ref}/open").raise_for_status()
            assert TEAMS in chat.say("my memories")
            chat.say("/open 1")
        assert "from 1 to 3" in chat.say("7")
        assert "Settled: You hardly ever" in chat.say("3")
        chat.type("/quit")
        assert chat.process.wait(60) == 0
    assert len(run_json(tmp_path, "profile")["dislikes"]) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
@pytest.mark.parametrize("mid_reply", [False, True])
def test_ctrl_c_leaves_the_loop_quietly(tmp_path, mid_reply):
    with friend_for(tmp_path) as model, chatting(tmp_path) as chat:
        chat.until("/quit\n\n> ")
        if mid_reply:
            model.talk = in_turn(Reply("Let me see", hold=Hold()))
            chat.type("How are you")
            chat.until("Let me see")
        chat.process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            chat.process.wait(5)
        if not mid_reply:
            # Python misses a signal that comes between its printing a prompt and its reading.
            chat.process.send_signal(signal.SIGINT)
        assert chat.process.wait(60) == 0 and not chat.process.stdout.read().strip()
