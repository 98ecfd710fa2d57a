"""Which tests a plain `pytest` leaves out, so that it ends within ten minutes on two cores. CI runs them too."""

import pytest

# By how a test's id begins.
SLOW = (
    "tests/browser/",
    "tests/extension/",
)


def _wants_only_quick(config):
    return config.args_source is pytest.Config.ArgsSource.TESTPATHS and not config.option.markexpr


# Before `-m` is applied.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    slow = [item for item in items if item.nodeid.startswith(SLOW)]
    for item in slow:
        item.add_marker(pytest.mark.slow)
    if _wants_only_quick(config):
        items[:] = [item for item in items if not item.nodeid.startswith(SLOW)]
        config.hook.pytest_deselected(items=slow)


def pytest_terminal_summary(terminalreporter, config):
    if _wants_only_quick(config):
        terminalreporter.write_line("The slow tests were left out. `pytest -m slow` runs them.")
