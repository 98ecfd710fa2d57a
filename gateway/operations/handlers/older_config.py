"""The settings under the names that older clients know, both ways.

Both spellings are shown together. An older name counts only where its value differs from what was shown, so a
client may send back all that it read, having changed either.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from actors.llm.providers.presets import PRESETS
from storage.home import Home
from storage.settings import KeyPath
from storage.settings_edits import Changes, changed_table
from storage.settings_file import value_at
from storage.wording import Refusal, Text

_Table: TypeAlias = Mapping[str, Any]
_Pairs: TypeAlias = Iterator[tuple[KeyPath, Any]]

# As in llm.instances.main.model.
_DEEPEST_KEY = 4
# Only the DSH plugin's whole form has this. It lists every instance, and many keys that we have no use for.
_WHOLE_FORM = ("llm", "routing_version")
_INSTANCES = ("llm", "instances")
_EMBEDDING = ("llm", "embedding")
_JOBS = {"soul": "soul", "discovery": "discovery", "evaluation": "evaluation", "recommendation": "expression"}
_RENAMED: dict[KeyPath, KeyPath] = {
    ("llm", "default_chain"): ("llm", "chain"),
    ("network", "mode"): ("network", "route"),
    ("scheduler", "pool_target_count"): ("pool", "target"),
    ("discovery", "multimodal_evaluation_enabled"): ("llm", "covers"),
    **{("llm", "routes", theirs, "chain"): ("llm", "chains", ours) for theirs, ours in _JOBS.items()},
    **{(*_EMBEDDING, key): ("embedding", key) for key in ("base_url", "api_key", "model")},
}
_COMPATIBLE = "openai_compatible"
_OUR_PROVIDERS = {"claude": "anthropic", _COMPATIBLE: "openai"}
_THEIR_PROVIDERS = {"anthropic": "claude", "moonshot": _COMPATIBLE, "llama.cpp": _COMPATIBLE}
_EMBEDDING_SERVERS = {
    **{name: PRESETS[name].base_url for name in ("openai", "gemini", "ollama")},
    "dashscope": "https://dashscope.aliyuncs.com/compatible-mode/v1",
}
_INSTANCE_KEYS = ("api_key", "base_url", "model")
_NEW_INSTANCE = {"provider": "", "base_url": "", "context_tokens": None}

_IN_THE_HOME = Text(
    "{key} 不能在这里修改。所有文件都在一个文件夹里，可以在启动时用 --home 另选。",
    "{key} cannot be changed here. Every file is in one folder, which --home chooses at the start.",
)
_WRONG_TYPE = Text("{key} 的值应类似于 {like!r}。", "{key} must be a value such as {like!r}.")


def with_older_names(shown: _Table, home: Home) -> dict[str, Any]:
    return changed_table(shown, dict(_older(shown, home)))


def without_older_names(config: _Table) -> dict[str, Any]:
    """For showing to a person, who needs each setting once."""
    older = [path for path, _ in _older(config, Home(Path())) if len(path) > 1]
    sections = [(name,) for name in ("scheduler", "storage", "logging")]
    return changed_table(config, dict.fromkeys([*older, ("llm", "routes"), _EMBEDDING, *sections]))


def in_our_names(patch: _Table, shown: _Table, home: Home) -> Changes:
    sent = dict(_leaves(patch, ()))
    is_whole_form = _WHOLE_FORM in sent
    if is_whole_form:
        sent = dict(_with_our_ids(sent, shown))
    instances = dict.fromkeys(path[2] for path in sent if path[:2] == _INSTANCES and len(path) > 2)
    older = dict(_older(shown, home))
    for name in instances.keys() - shown["llm"]["instances"].keys():
        older |= _older_instance(name, _NEW_INSTANCE, is_enabled=True)
    changes = {path: value for path, value in sent.items() if path not in older}
    if is_whole_form:
        changes = dict(_edits_in_form(changes, shown))
    if is_whole_form and isinstance(value_at(patch, _INSTANCES), dict):
        changes |= {
            (*_INSTANCES, name): None for name in shown["llm"]["instances"] if _is_left_out(name, instances)
        }
    edited = {
        path: value for path, value in sent.items() if path in older and value not in (older[path], None)
    }
    for path, value in edited.items():
        if type(value) is not type(older[path]):
            raise Refusal(_WRONG_TYPE.fill(key=".".join(path), like=older[path]))
        changes |= _ours(path, value)
    return changes | dict(_consequences(edited, changed_table(shown, changes)))


def _leaves(section: _Table, above: KeyPath) -> _Pairs:
    for key, value in section.items():
        path = (*above, key)
        if isinstance(value, dict) and len(path) < _DEEPEST_KEY:
            yield from _leaves(value, path)
        else:
            yield path, value


def _older(shown: _Table, home: Home) -> _Pairs:
    llm = shown["llm"]
    yield from ((theirs, value_at(shown, ours)) for theirs, ours in _RENAMED.items())
    yield from ((("llm", "routes", job, "inherit"), not llm["chains"][ours]) for job, ours in _JOBS.items())
    in_use = {name for chain in (llm["chain"], *llm["chains"].values()) for name in chain}
    for name, instance in llm["instances"].items():
        yield from _older_instance(name, instance, is_enabled=name in in_use)
    provider = shown["embedding"]["provider"]
    yield (*_EMBEDDING, "provider"), {"off": "", "openai": _COMPATIBLE}.get(provider, provider)
    yield ("scheduler", "enabled"), llm["pause"] != "always"
    yield (
        ("discovery", "keyword_generation_mode"),
        "inspiration" if shown["discovery"]["inspiration"] else "legacy",
    )
    yield ("data_dir",), str(home.root)
    yield ("storage", "db_path"), str(home.database)
    yield ("logging", "directory"), str(home.log.parent)
    yield ("logging", "filename"), home.log.name


def _older_instance(name: str, instance: _Table, *, is_enabled: bool) -> _Pairs:
    provider = instance["provider"]
    is_compatible = provider == "openai" and instance["base_url"]
    yield (
        (*_INSTANCES, name, "provider_type"),
        _COMPATIBLE if is_compatible else _THEIR_PROVIDERS.get(provider, provider),
    )
    yield (*_INSTANCES, name, "num_ctx"), instance["context_tokens"] or 0
    yield (*_INSTANCES, name, "enabled"), is_enabled


def _ours(path: KeyPath, value: Any) -> Changes:
    match path:
        case _ if path in _RENAMED:
            return {_RENAMED[path]: value}
        case ("llm", "instances", name, "provider_type"):
            return {(*_INSTANCES, name, "provider"): _OUR_PROVIDERS.get(value, value)}
        case ("llm", "instances", name, "num_ctx"):
            return {(*_INSTANCES, name, "context_tokens"): value or None}
        case ("llm", "embedding", "provider"):
            is_server = value == _COMPATIBLE or value in _EMBEDDING_SERVERS
            return {("embedding", "provider"): "openai" if is_server else value or "off"}
        case ("scheduler", "enabled"):
            return {("llm", "pause"): "never" if value else "always"}
        case ("discovery", "keyword_generation_mode"):
            return {("discovery", "inspiration"): value != "legacy"}
        case ("data_dir",) | ("storage" | "logging", _):
            raise Refusal(_IN_THE_HOME.fill(key=".".join(path)))
    return {}


def _consequences(edited: Changes, after: _Table) -> _Pairs:
    """The edits whose meaning depends on the rest."""
    usual_address = _EMBEDDING_SERVERS.get(str(edited.get((*_EMBEDDING, "provider"))))
    if usual_address and not value_at(after, ("embedding", "base_url")):
        yield ("embedding", "base_url"), usual_address
    # We have no switch on an instance. One that is in no chain is never used.
    disabled = [path[2] for path, value in edited.items() if path[3:] == ("enabled",) and not value]
    for path in (("llm", "chain"), *(("llm", "chains", job) for job in (*_JOBS.values(), "dialogue"))):
        if isinstance(chain := value_at(after, path), list) and any(name in disabled for name in chain):
            yield path, [name for name in chain if name not in disabled]
    for theirs, ours in _JOBS.items():
        if edited.get(("llm", "routes", theirs, "inherit")):
            yield ("llm", "chains", ours), []


def _edits_in_form(sent: Changes, shown: _Table) -> _Pairs:
    for path, value in sent.items():
        before = value_at(shown, path)
        if path[:2] == _INSTANCES and path[-1] in _INSTANCE_KEYS:
            before = before or ""
        if before is not None and value != before:
            yield path, value


def _with_our_ids(sent: Changes, shown: _Table) -> _Pairs:
    """The form puts the name of every instance in lower case."""
    by_folded = {_folded(name): name for name in shown["llm"]["instances"]}

    def ours(name: Any) -> Any:
        return by_folded.get(name, name) if isinstance(name, str) else name

    for path, value in sent.items():
        if path[:2] == _INSTANCES and len(path) > 2:
            yield (*_INSTANCES, ours(path[2]), *path[3:]), value
        else:
            yield path, [ours(name) for name in value] if isinstance(value, list) else value


def _is_left_out(name: str, listed: Mapping[str, None]) -> bool:
    return _folded(name) not in map(_folded, listed)


def _folded(name: str) -> str:
    return name.strip().lower()
