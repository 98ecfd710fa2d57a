"""What an installed copy has, where a checkout would hide the lack."""

import ast
import re
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest

from tests.packages.installing import CHECKOUT
from tests.packages.job import PACKAGES


def product_files():
    found = (path for package in PACKAGES for path in (CHECKOUT / package).rglob("[!.]*"))
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]


def normalised(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_the_wheel_has_every_template_prompt_and_script(tmp_path, monkeypatch):
    builder = pytest.importorskip("hatchling.builders.wheel", reason="run uv sync").WheelBuilder
    # The hook builds the extension, which is slow. `python -m tests.packages` covers it.
    monkeypatch.setenv("HATCH_BUILD_NO_HOOKS", "true")
    [built] = builder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        names = set(wheel.namelist())
    needed = {path.relative_to(CHECKOUT).as_posix() for path in product_files()}
    assert {name for name in names if ".dist-info/" not in name} == needed
    assert any(name.endswith("/licenses/LICENSE") for name in names)


def test_the_declared_dependencies_are_the_imported_ones():
    modules = set()
    for path in (one for one in product_files() if one.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    foreign = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - set(PACKAGES)
    providers = packages_distributions()
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["render"]
    assert {normalised(providers[name][0]) for name in foreign} == set(map(normalised, declared))


def test_the_lock_names_no_mirror():
    hosts = re.findall(r"https?://([^/\"]+)", (CHECKOUT / "uv.lock").read_text(encoding="utf-8"))
    assert set(hosts) == {"pypi.org", "files.pythonhosted.org"}
