"""Lessons from the command line."""

import pytest

from tests.running import run

LESSON = "For tutorials, look for recent ones"


def test_a_lesson_is_found_by_loose_words_and_retired_by_the_id_that_an_agent_has(tmp_path):
    run(tmp_path, "lessons", "teach", LESSON)
    assert run(tmp_path, "lessons", "list", "recent", "tutorials").stdout == f"1. {LESSON}\n"
    assert "no longer true" in run(tmp_path, "lessons", "stale", "lesson:1").stdout
    assert run(tmp_path, "lessons", "list").stdout == "No lessons yet.\n"


@pytest.mark.parametrize(
    ("name", "why"), [("0", "no such lesson"), ("9" * 5000, "at most")], ids=["zero", "long"]
)
def test_a_number_that_no_lesson_can_have_is_refused(tmp_path, name, why):
    ended = run(tmp_path, "lessons", "stale", name)
    assert (ended.returncode, why in ended.stderr, ended.stderr.count("\n")) == (1, True, 1)
