import pytest

from actors.sources.trials import try_operations
from tests.actors.sources.test_contract import NAMES, subject_for


@pytest.mark.parametrize("name", NAMES)
async def test_a_source_that_works_passes_its_trials(name, tmp_path, autojump_clock):
    async with subject_for(name, tmp_path) as subject:
        trials = await try_operations(subject.link, lambda progress: None)
    assert [trial for trial in trials if trial.outcome == "failed"] == []
    assert any(trial.outcome == "ok" for trial in trials)
