"""What programs may rely on, a line for each. A line that has been promised must stay true in every later release."""

import importlib
import inspect
from pathlib import Path

import attrs

from gateway.api.openapi import document
from gateway.bridge.mcp.catalogue import TOOLS
from tests.references.commands import every_command, is_flag
from tests.references.settings import every_key

PROMISED = Path(__file__).with_name("promised.txt")
PUBLIC_MODULES = (
    "openbiliclaw.skills",
    "openbiliclaw.integrations.agent",
    "openbiliclaw.integrations.openclaw",
)


def promised():
    return set(PROMISED.read_text(encoding="utf-8").splitlines())


def offered():
    return {
        *_commands(),
        *_routes(),
        *_python_names(),
        *_tools(),
        *(f"setting {key}" for key, *_ in every_key()),
    }


def broken(before, now):
    """Each line is a subject and what it has. "needs" may only shrink, and any other list may only grow."""
    present = dict(map(_parts, now))
    for line in sorted(before):
        subject, members = _parts(line)
        has = present.get(subject)
        if has is None or not (has <= members if subject.endswith(" needs") else members <= has):
            yield line


def _parts(line):
    subject, _, members = line.partition(": ")
    return subject, set(members.split())


def _line(subject, members):
    return f"{subject}: {' '.join(sorted(members))}" if members else subject


def _signature(subject, taken, needed):
    return _line(f"{subject} takes", taken), _line(f"{subject} needs", needed)


def _commands():
    for name, command in every_command():
        arguments = [one for one in command.params if not is_flag(one)]
        spelled = {
            one: [*one.opts, *one.secondary_opts]
            if is_flag(one)
            else [f"argument-{arguments.index(one) + 1}"]
            for one in command.params
        }
        taken = [word for words in spelled.values() for word in words]
        yield from _signature(
            f"command {name}", taken, [words[0] for one, words in spelled.items() if one.required]
        )


def _routes():
    described = document()
    for path, item in described["paths"].items():
        for method, route in item.items():
            subject, body = f"route {method.upper()} {path}", _schema(route.get("requestBody", {}))
            asked = route.get("parameters", ())
            taken = [*body.get("properties", ()), *(one["name"] for one in asked)]
            needed = [*body.get("required", ()), *(one["name"] for one in asked if one.get("required"))]
            yield from _signature(subject, taken, needed)
            for status, response in route["responses"].items():
                if status.startswith("2"):
                    yield _line(f"{subject} gives {status}", [*_fields(_schema(response), described)])


def _schema(part):
    return part.get("content", {}).get("application/json", {}).get("schema", {})


def _fields(schema, described, path="", within=()):
    """By path, so that a shape's own name is free to change."""
    if (name := schema.get("$ref", "").rpartition("/")[2]) and name not in within:
        yield from _fields(described["components"]["schemas"][name], described, path, (*within, name))
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _fields(inner, described, path, within)
    for field, inner in schema.get("properties", {}).items():
        yield path + field
        yield from _fields(inner, described, f"{path}{field}.", within)


def _tools():
    for tool in TOOLS.values():
        schema = tool.input_schema
        yield from _signature(f"mcp {tool.name}", schema["properties"], schema.get("required", ()))


def _python_names():
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            yield from _python(f"python {module.__name__}.{name}", getattr(module, name))


def _python(subject, thing):
    yield subject
    if inspect.isclass(thing):
        members = {name: one for name, one in inspect.getmembers(thing) if not name.startswith("_")}
        fields = [one.name for one in attrs.fields(thing)] if attrs.has(thing) else []
        inherited = dir(Exception) if issubclass(thing, Exception) else []
        yield _line(
            f"{subject} has",
            {name for name in (*members, *fields) if name not in inherited and name[0] != "_"},
        )
        for name, member in members.items():
            if inspect.isfunction(member):
                yield from _python(f"{subject}.{name}", member)
    if inspect.isfunction(thing) or inspect.isfunction(getattr(thing, "__init__", None)):
        parameters = list(inspect.signature(thing).parameters.values())
        taken = [
            one.name if one.kind is one.KEYWORD_ONLY else f"{n}={one.name}"
            for n, one in enumerate(parameters)
        ]
        needed = [one.name for one in parameters if one.default is one.empty and "*" not in str(one)]
        yield from _signature(subject, taken, needed)
