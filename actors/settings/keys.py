"""API keys in the secrets file. Each is kept with the address that it was typed for, and is used only there."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from attrs import asdict, evolve

from storage.secrets import Secret
from storage.settings import InstanceSettings, KeyPath, Settings
from storage.settings_edits import Changes
from storage.settings_file import value_at

Secrets: TypeAlias = Mapping[str, Secret]

# Each has a `base_url`.
_SERVICES = (
    ("embedding",),
    ("openviking",),
    ("social", "feed"),
    ("social", "cover"),
    ("channels", "qq"),
    ("channels", "speech"),
)
_INSTANCES = ("llm", "instances")
# Each has one address, which is not a setting.
_SEARCHES = (("discovery", "exa"), ("discovery", "you"))


def in_force(settings: Settings, secrets: Secrets) -> tuple[Settings, Secrets]:
    """What the actors are given: no key whose address has since been edited by hand."""
    table, usable = asdict(settings), dict(secrets)
    for holder in _holders(table):
        saved_for = secrets.get(_address_name(holder))
        if saved_for and saved_for.value != _address(table, holder):
            usable.pop(secret_name(holder), None)

    for holder in (*_SERVICES, *_SEARCHES):
        key = value_at(table, (*holder, "api_key")) or usable.get(secret_name(holder), Secret("")).value
        settings = _with_key(settings, holder, key)
    return settings, usable


def _with_key(section: Any, holder: KeyPath, key: str) -> Any:
    if not holder:
        return evolve(section, api_key=key)
    return evolve(section, **{holder[0]: _with_key(getattr(section, holder[0]), holder[1:], key)})


def move_keys(
    before: Mapping[str, Any], after: Mapping[str, Any], changes: Changes, secrets: Secrets
) -> tuple[Changes, Secrets]:
    """Send typed keys to the secrets instead of the file, and forget a key whose address changes."""
    for_file, kept = dict(changes), dict(secrets)
    for holder in dict.fromkeys([*_holders(before), *_holders(after)]):
        path, address = (*holder, "api_key"), _address(after, holder)
        if path not in changes and address == _address(before, holder):
            continue
        for_file[path] = None
        kept.pop(secret_name(holder), None)
        kept.pop(_address_name(holder), None)
        if address and (typed := str(changes.get(path) or "").strip()):
            kept |= {secret_name(holder): Secret(typed), _address_name(holder): Secret(address)}
    return for_file, kept


def instance_key(settings: Settings, secrets: Secrets, name: str) -> str:
    """Its `api_key`, or else its secret."""
    written = settings.llm.instances.get(name, InstanceSettings()).api_key
    return written or secrets.get(secret_name((*_INSTANCES, name)), Secret("")).value


def secret_name(holder: KeyPath) -> str:
    return f"llm.{holder[-1]}" if holder[:-1] == _INSTANCES else ".".join(holder)


def _address_name(holder: KeyPath) -> str:
    return f"address of {secret_name(holder)}"


def _holders(table: Mapping[str, Any]) -> Iterator[KeyPath]:
    """The sections that may have a key."""
    yield from (*_SERVICES, *_SEARCHES)
    if isinstance(instances := value_at(table, _INSTANCES), dict):
        yield from ((*_INSTANCES, name) for name in instances)


def _address(table: Mapping[str, Any], holder: KeyPath) -> str | None:
    """None for an instance that is not there. A provider's name stands for its usual address."""
    if holder in _SEARCHES:
        return holder[-1]
    given = str(value_at(table, (*holder, "base_url")) or "").rstrip("/")
    if holder in _SERVICES:
        return given or "nowhere"
    if value_at(table, holder) is None:
        return None
    return given or str(value_at(table, (*holder, "provider")) or InstanceSettings().provider)
