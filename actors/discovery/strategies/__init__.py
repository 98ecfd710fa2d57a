"""One module for each way of finding things. Each defines `STRATEGY`, as a third party's would."""

import importlib
import pkgutil

from actors.contracts.strategy import Strategy


def built_in_strategies() -> list[Strategy]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return [module.STRATEGY for module in modules]
