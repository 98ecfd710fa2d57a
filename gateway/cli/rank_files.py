"""The files that `rank` reads: a pool of items, and people with a history and candidates."""

import json
import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

from actors.sources.importers import times
from actors.sources.importers.contents import DAMAGED, opened, read_contents
from storage.records import LARGEST_INTEGER, Entry, Event, EventKind, Identity, Item, Verdict
from storage.wording import Refusal, Text

T = TypeVar("T")

_ACTS = {
    "view": (EventKind.VIEW, None),
    "like": (EventKind.LIKE, None),
    "dislike": (EventKind.FEEDBACK, Verdict.DISLIKE),
}


@frozen
class Person:
    name: str
    history: list[Entry]
    candidates: list[Item]


def read_items(path: Path) -> dict[str, Item]:
    return _read(path, "id", _item)


def read_people(path: Path, items: Mapping[str, Item]) -> list[Person]:
    # A history with no times is taken to have happened once everything in the pool was out.
    latest_s = max((i.published_s for i in items.values() if i.published_s is not None), default=0.0)
    return list(_read(path, "user", partial(_person, items=items, undated_s=latest_s)).values())


def _read(path: Path, key: str, parse: Callable[[dict[str, Any]], T]) -> dict[str, T]:
    with opened(path, str(path)) as file:
        contents = read_contents(file, str(path))
    if not contents.whole:
        raise Refusal(DAMAGED.fill(name=path))
    records: dict[str, T] = {}
    for number, line in enumerate(contents.data.splitlines(), 1):
        if not line.strip():
            continue
        try:
            fields = _object(line)
            if (name := _required(fields, key, str)) in records:
                raise Refusal(Text(f"{key} {name!r} 重复了", f"the {key} {name!r} is repeated"))
            records[name] = parse(fields)
        except Refusal as fault:
            where = Text("{path} 第 {number} 行：{fault}。", "{path}, line {number}: {fault}.")
            raise Refusal(where.fill(path=path, number=number, fault=fault.text)) from None
    if not records:
        raise Refusal(Text(f"{path} 是空的。", f"{path} is empty."))
    return records


def _object(line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Refusal(Text("不是 JSON 对象", "this is not a JSON object"))
    return fields


def _item(fields: dict[str, Any]) -> Item:
    views = fields.get("popularity")
    if views is not None and not (isinstance(views, int | float) and 0 <= views < math.inf):
        raise _invalid("popularity")
    return Item(
        Identity("pool", fields["id"], ""),
        title=_optional(fields, "title", str),
        text=_optional(fields, "text", str),
        tags=_each(_optional(fields, "tags", list), "tags", str),
        author=_optional(fields, "author", str),
        published_s=_time(fields, "published"),
        counters={} if views is None else {"views": min(int(views), LARGEST_INTEGER)},
    )


def _person(fields: dict[str, Any], items: Mapping[str, Item], undated_s: float) -> Person:
    def item(name: str) -> Item:
        if name not in items:
            raise Refusal(Text(f"条目文件里没有 {name!r}", f"{name!r} is not in the file of items"))
        return items[name]

    acts = _each(_required(fields, "history", list), "history", dict)
    stated = [_time(act, "at") for act in acts]
    at_s = next((time for time in stated if time is not None), undated_s)
    history = []
    for position, (act, stated_s) in enumerate(zip(acts, stated, strict=True), 1):
        if (named := _required(act, "kind", str)) not in _ACTS:
            raise _invalid("kind")
        kind, verdict = _ACTS[named]
        # An act with no time comes just after the one before it.
        at_s = at_s + 1 if stated_s is None else stated_s
        event = Event(str(position), kind, "rank", at_s, item(_required(act, "item", str)), verdict=verdict)
        history.append(Entry(position, at_s, event))
    candidates = _each(_required(fields, "candidates", list), "candidates", str)
    return Person(fields["user"], history, [item(name) for name in candidates])


def _time(fields: dict[str, Any], name: str) -> float | None:
    written = _optional(fields, name, str)
    moment = times.from_iso(written)
    if written and moment is None:
        raise _invalid(name)
    return moment


def _required(fields: dict[str, Any], name: str, shape: type[T]) -> T:
    if not isinstance(value := fields.get(name), shape):
        raise _invalid(name)
    return value


def _optional(fields: dict[str, Any], name: str, shape: type[T]) -> T:
    return shape() if fields.get(name) is None else _required(fields, name, shape)


def _each(values: list[Any], name: str, shape: type[T]) -> list[T]:
    if not all(isinstance(value, shape) for value in values):
        raise _invalid(name)
    return values


def _invalid(name: str) -> Refusal:
    return Refusal(Text(f"{name} 缺失或无效", f'"{name}" is missing or not valid'))
