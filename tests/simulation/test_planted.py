import pytest

from tests.simulation.cases import run
from tests.simulation.planted import PLANTED


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_bug_is_caught(name):
    bug = PLANTED[name]
    with bug.patch():
        violations = run(bug.case).violations
    assert [one.check for one in violations] == [bug.caught_by], violations
