"""One module or package per platform. Each defines `SOURCE`, and no other file names it."""

import importlib
import pkgutil

from actors.contracts.source import Source


def built_in_sources() -> list[Source]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return [module.SOURCE for module in modules]
