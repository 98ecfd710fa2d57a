"""The manual and the public names, held to the code."""

import re

import pytest

from tests.references import promises
from tests.references.commands import every_command
from tests.references.pages import ROOT, every_page, generated_pages
from tests.references.settings import every_key

REMEDY = "run `uv run python -m tests.references`"


def links_in(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_references_have_not_drifted():
    drifted = [
        path.name for path, text in generated_pages().items() if path.read_text(encoding="utf-8") != text
    ]
    assert drifted == [], REMEDY


def test_every_command_and_setting_is_explained():
    assert [name for name, command in every_command() if not command.help] == []
    assert [key for key, _, meaning in every_key() if not meaning] == []


def test_every_link_leads_somewhere_and_every_page_is_led_to():
    reached, ahead = set(), [ROOT / "README.md"]
    while ahead:
        reached.add(page := ahead.pop())
        for target, anchor in links_in(page):
            assert target.exists() and (not anchor or anchor in anchors_of(target)), (
                page.name,
                target,
                anchor,
            )
            ahead += [target] if target.suffix == ".md" and target not in reached else []
    assert reached == set(every_page())


def test_what_was_promised_still_holds_and_what_is_new_has_been_recorded():
    before, now = promises.promised(), promises.offered()
    assert list(promises.broken(before, now)) == []
    assert now == before, REMEDY


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        (["command x takes: --a --b --c", "command x needs", "command y needs: --z"], True),
        (["command x takes: --a", "command x needs: --a"], False),
        (["command x takes: --a --b", "command x needs: --a --b"], False),
        (["command x needs: --a"], False),
    ],
)
def test_a_promise_may_grow_but_not_shrink_or_ask_for_more(now, is_kept):
    before = ["command x takes: --a --b", "command x needs: --a"]
    assert (list(promises.broken(before, now)) == []) == is_kept
