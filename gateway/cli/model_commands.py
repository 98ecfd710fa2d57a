"""The `models` and `config` commands."""

import json
import sys
import tomllib
from collections.abc import Iterator, Sequence

import typer

from gateway.cli import phrases
from gateway.cli.session import Session
from gateway.cli.terminal import Json, Outcome
from gateway.operations import table
from gateway.operations.handlers.older_config import without_older_names
from storage.secrets import Secret
from storage.wording import Refusal, Text, system_language

_NONE_YET = Text(
    "还没有模型，现在以本地模式运行。可以用 models add 添加。",
    "No model yet, so OpenBiliClaw is in local mode. Add one with: models add",
)


def ask_key(what: Text = Text("API 密钥", "API key")) -> Secret:
    """From a hidden prompt or a pipe. As an argument it would show in the process list and shell history."""
    if not sys.stdin.isatty():
        return Secret(sys.stdin.readline().strip())
    asking = Text("{what}（不显示；没有就直接回车）", "{what} (not shown; Enter for none)").fill(what=what)
    return Secret(
        typer.prompt(asking.say(system_language()), "", hide_input=True, show_default=False, err=True)
    )


async def listing(session: Session) -> Outcome:
    llm = (await _config(session))["llm"]
    problems = (await session.call(table.STATUS))["model_problems"]
    names = list(dict.fromkeys([*llm["chain"], *llm["instances"]]))
    items = [{"name": name, "in_chain": name in llm["chain"], **llm["instances"][name]} for name in names]
    lines = [
        Text.verbatim("{place} {name}  {provider}  {model}  {key}").fill(
            **item,
            place=f"{place}." if item["in_chain"] else "- ",
            key=Text("已存密钥", "key saved") if item["api_key"] else Text("没有密钥", "no key"),
        )
        for place, item in enumerate(items, 1)
    ]
    return Outcome({"items": items, "problems": problems}, [*(lines or [_NONE_YET]), *problems])


async def add(session: Session, name: str, chosen: Json, key: Secret) -> Outcome:
    llm = (await _config(session))["llm"]
    if name in llm["instances"]:
        taken = Text(
            "已经有“{name}”了。要修改它，请用 models set。", '"{name}" exists. Change it with: models set'
        )
        raise Refusal(taken.fill(name=name))
    patch = {"instances": {name: _given(chosen, key)}, "chain": [*llm["chain"], name]}
    return await _save(session, {"llm": patch})


async def change(session: Session, name: str, chosen: Json, key: Secret | None) -> Outcome:
    had_key = (await _instance(session, name))["api_key"]
    saved = await _save(session, {"llm": {"instances": {name: _given(chosen, key)}}})
    if had_key and not key and not saved.result["config"]["llm"]["instances"][name]["api_key"]:
        session.terminal.tell(phrases.KEY_LOST)
    return saved


async def order(session: Session, names: Sequence[str]) -> Outcome:
    for name in names:
        await _instance(session, name)
    return await _save(session, {"llm": {"chain": list(names)}})


async def remove(session: Session, name: str) -> Outcome:
    await _instance(session, name)
    return await _save(session, {"llm": {"instances": {name: None}}})


async def try_out(session: Session, name: str) -> Outcome:
    result = await session.call(table.TEST_MODEL, instance_id=name)
    return Outcome(result, [result["message"]] if result["ok"] else [], result["error"])


async def on_offer(session: Session, name: str) -> Outcome:
    result = await session.call(table.LIST_MODELS, instance_id=name)
    return Outcome(result, result["models"], result["error"])


async def show_config(session: Session) -> Outcome:
    config = await _config(session)
    settings = {key: value for key, value in config.items() if key == "language" or isinstance(value, dict)}
    return Outcome(config, [*_assignments(settings, ""), *(issue["message"] for issue in config["issues"])])


async def set_config(session: Session, dotted_key: str, typed: str | Secret) -> Outcome:
    section, *keys = dotted_key.split(".")
    if section != "language" and not isinstance((await _config(session)).get(section), dict):
        raise Refusal(Text("{key} 不是一项设置。", "{key} is not a setting.").fill(key=dotted_key))
    value = typed.value if isinstance(typed, Secret) else _value(typed)
    for key in reversed(keys):
        value = {key: value}
    return await _save(session, {section: value})


def _value(typed: str) -> object:
    """As in config.toml, but text needs no quotes."""
    try:
        value = tomllib.loads(f"value = {typed}")["value"]
        json.dumps(value)
    except (tomllib.TOMLDecodeError, TypeError):
        return typed
    return value


def _assignments(section: Json, above: str) -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _assignments(value, f"{above}{key}.")
        elif value is not None:
            yield f"{above}{key} = {json.dumps(value, ensure_ascii=False)}"


def _given(chosen: Json, key: Secret | None) -> Json:
    flags = {**chosen, "api_key": key and key.value}
    return {name: value for name, value in flags.items() if value is not None}


async def _config(session: Session) -> Json:
    return without_older_names(await session.call(table.CONFIG))


async def _instance(session: Session, name: str) -> Json:
    instances: dict[str, Json] = (await _config(session))["llm"]["instances"]
    if name not in instances:
        raise Refusal(Text("没有名为“{name}”的模型。", 'There is no model called "{name}".').fill(name=name))
    return instances[name]


async def _save(session: Session, patch: Json) -> Outcome:
    result = await session.call(table.SAVE_CONFIG, **patch)
    return Outcome(result, [result["message"]])
