"""A skill's own process. It loads the skill, says what that adds, and answers calls, all in JSON lines.

It ends when its input closes, even inside a call, so it does not outlive its parent.
"""

import importlib
import inspect
import io
import json
import os
import queue
import signal
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_type_hints
from urllib.parse import urlencode

from actors.skills.authoring import VETO, Item, Page, Problem, Search, Skill, Taste

T = TypeVar("T")

MOST_RESULTS = 200
PRINTS_KEPT = 1000
_PACKAGE = "openbiliclaw_skill"


class _Prints(io.TextIOBase):
    """Keeps only the end of what was printed, to show beside a crash."""

    def __init__(self) -> None:
        self.last = ""

    def write(self, text: str) -> int:
        self.last = (self.last + text[-PRINTS_KEPT:])[-PRINTS_KEPT:]
        return len(text)

    def fileno(self) -> int:
        return 2


class _Parent:
    """The pipes, moved to where nothing that the skill prints or reads can touch them."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        self._heard = queue.SimpleQueue[bytes]()
        self._requesting = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self._in:
            self._heard.put(line)
        os._exit(0)

    def hear(self) -> Any:
        return json.loads(self._heard.get())

    def say(self, **message: object) -> None:
        self._out.write(json.dumps(message, allow_nan=False).encode() + b"\n")
        self._out.flush()

    def get(
        self, url: str, params: Mapping[str, object] | None = None, headers: Mapping[str, str] | None = None
    ) -> Page:
        if params:
            url += ("&" if "?" in url else "?") + urlencode(params, doseq=True)
        return self._request(url=url, headers=dict(headers or {}))

    def post(self, url: str, body: object, headers: Mapping[str, str] | None = None) -> Page:
        return self._request(url=url, headers=dict(headers or {}), body=json.dumps(body))

    def _request(self, **request: object) -> Page:
        with self._requesting:
            self.say(request=request)
            answer = self.hear()
        if "refused" in answer:
            raise Problem(answer["refused"])
        return Page(**answer)


def _load(folder: str, package: str) -> Skill:
    if not package:
        # As a package, so that `from . import x` works in a folder as it does once installed.
        package, holder = _PACKAGE, types.ModuleType(_PACKAGE)
        holder.__path__ = [folder]
        sys.modules[package] = holder
        sys.path.append(folder)
        # An edit within the same second would otherwise go unnoticed.
        sys.dont_write_bytecode = True
    skill = getattr(importlib.import_module(f"{package}.skill"), "skill", None)
    if not isinstance(skill, Skill):
        raise TypeError("skill.py needs `skill = Skill()`")
    return skill


def _declaration(skill: Skill) -> dict[str, object]:
    if any(map(inspect.iscoroutinefunction, (*skill._hooks.values(), *skill._tools.values()))):
        raise TypeError("a skill's functions are plain ones, not async")
    tools = [_tool(name, work) for name, work in skill._tools.items()]
    return {"hooks": list(skill._hooks), "site": skill._site, "tools": tools}


def _tool(name: str, work: Callable[..., object]) -> dict[str, object]:
    hints, parameters = get_type_hints(work), []
    for one in inspect.signature(work).parameters.values():
        is_named = one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)
        if not is_named or hints.get(one.name) not in (str, int, float, bool):
            raise TypeError(f"{name}({one.name}) must be annotated as str, int, float or bool")
        kind = hints[one.name].__name__
        parameters.append({"name": one.name, "kind": kind, "is_optional": one.default is not one.empty})
    return {"name": name, "description": inspect.getdoc(work) or "", "parameters": parameters}


def _perform(skill: Skill, parent: _Parent, hook: str, given: Any) -> object:
    is_tool = hook == "tool"
    name = given["name"] if is_tool else hook
    if (work := (skill._tools if is_tool else skill._hooks).get(name)) is None:
        raise LookupError(f"it no longer has {name}; enable it again")
    match hook:
        case "tool":
            return _a(str, work(**given["arguments"]))
        case "strategy":
            return [asdict(search) for search in _several(Search, work(Taste(**given)))]
        case "evaluator":
            return [_adjustment(work(Item(**item))) for item in given]
        case "presentation":
            return [_a(str, work(Item(**item)) or "") for item in given]
        case _:
            return [_plain(item) for item in _several(Item, work(parent, *given))]


def _a(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, but got {type(value).__name__}")
    return value


def _several(kind: type[T], values: object) -> list[T]:
    if not isinstance(values, Iterable):
        raise TypeError(f"expected a list of {kind.__name__}, but got {type(values).__name__}")
    return [_a(kind, value) for value in islice(values, MOST_RESULTS)]


def _adjustment(value: object) -> float | None:
    # True and False could mean either to keep it or to veto it.
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"expected a number or VETO, but got {type(value).__name__}")
    return None if value == VETO else max(min(value, 1), -1)


def _plain(item: Item) -> dict[str, object]:
    """A site's null counts as not given."""
    given = {name: value for name, value in vars(item).items() if value is not None}
    tags = [item.tags] if isinstance(item.tags, str) else item.tags or ()
    counters = {name: count for name, count in (item.counters or {}).items() if count is not None}
    return given | {"tags": [tag for tag in tags if tag], "counters": counters}


def _crash(error: BaseException, prints: _Prints) -> dict[str, str]:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).name == "skill.py"]
    summary = f"{type(error).__name__}: {error}" + (f" (skill.py:{own[-1].lineno})" if own else "")
    return {"summary": summary, "details": f"{prints.last}\n{''.join(traceback.format_list(own))}"}


def serve(folder: str, package: str) -> None:
    parent, prints = _Parent(), _Prints()
    sys.stdout = sys.stderr = prints
    try:
        skill = _load(folder, package)
        parent.say(result=_declaration(skill))
        while True:
            call = parent.hear()
            try:
                parent.say(result=_perform(skill, parent, call["hook"], call["given"]))
            except Problem as problem:
                parent.say(problem=str(problem))
    except Problem as problem:
        parent.say(problem=str(problem))
    except BaseException as error:  # noqa: BLE001  The skill's crash boundary, `sys.exit` included.
        parent.say(crash=_crash(error, prints))
    # The skill's own threads must not keep it alive.
    os._exit(1)


if __name__ == "__main__":
    # Ctrl+C reaches every process of the terminal, and the parent decides when this one ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    serve(*sys.argv[1:])
