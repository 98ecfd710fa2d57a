"""Which tests a plain `pytest` leaves out, so that it ends within ten minutes on two cores. CI runs them too."""

from fnmatch import fnmatch

import pytest

_SLOW = (
    "browser/*",
    "extension/*",
    # These start the program many times. test_commands.py, with the main job, stays.
    "gateway/test_*_command*.py",
    "gateway/bridge/test_contract.py",
    "gateway/bridge/test_mcp_over_stdio.py",
    "gateway/test_endurance.py",
    "gateway/test_fuzzing.py",
    "gateway/test_rank_and_evaluate.py",
    "gateway/test_skill_tutorial.py",
    # One needs Chromium, and the other downloads a model.
    "actors/sources/test_rendering.py",
    "actors/taste/test_built_in_model.py",
    # The longest simulations of one part. test_lives.py, with the whole tree, stays.
    "simulation/test_chat_apps.py",
    "simulation/test_conversations.py",
    "simulation/test_people.py",
    "simulation/test_platforms.py",
    "simulation/test_writes.py",
)


def _is_slow(item):
    return any(fnmatch(item.nodeid.partition("::")[0], f"tests/{pattern}") for pattern in _SLOW)


def _wants_only_quick(config):
    return config.args_source is pytest.Config.ArgsSource.TESTPATHS and not config.option.markexpr


# Before `-m` is applied.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    slow = [item for item in items if _is_slow(item)]
    for item in slow:
        item.add_marker(pytest.mark.slow)
    if _wants_only_quick(config):
        items[:] = [item for item in items if not _is_slow(item)]
        config.hook.pytest_deselected(items=slow)


def pytest_terminal_summary(terminalreporter, config):
    if _wants_only_quick(config):
        terminalreporter.write_line("The slow tests were left out. `pytest -m slow` runs them.")
