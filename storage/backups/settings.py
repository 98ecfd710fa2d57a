"""config.toml on its way into a backup and out of one. It may hold keys that were typed in by hand."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import tomlkit

from storage.home import Home, write_private
from storage.settings_file import BadSettings, read_table, read_text

Table: TypeAlias = Mapping[str, Any]

_KEY = "api_key"
_WHERE_TO = ("base_url", "provider")
_LOGIN_IN_ADDRESS = re.compile(r"(?<=://)[^/]*@")


def without_keys(home: Home) -> bytes | None:
    """Comments go too, since old keys are kept in them. None if the file is not TOML, so that keys cannot be told."""
    table = _table(home)
    return None if table is None else tomlkit.dumps(_keyless(table)).encode()


def fit(staged: Home, home: Home) -> None:
    """Keys that are in use stay where their address is the same, and so does who may reach the server."""
    restored, current = _table(staged), _table(home)
    if restored is None:
        return
    fitted = _with_keys(restored, current or {})
    theirs, ours = fitted.pop("server", None), (current or {}).get("server")
    port = {"port": theirs["port"]} if isinstance(theirs, dict) and "port" in theirs else {}
    if server := port | (ours if isinstance(ours, dict) else {}):
        fitted["server"] = server
    if fitted == current and home.settings.exists():
        write_private(staged.settings, read_text(home))
    elif fitted != restored:
        write_private(staged.settings, tomlkit.dumps(fitted))


def _table(home: Home) -> Table | None:
    try:
        return read_table(read_text(home), home)
    except BadSettings:
        return None


def _keyless(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _keyless(inner) for key, inner in value.items() if key != _KEY}
    return _LOGIN_IN_ADDRESS.sub("", value) if isinstance(value, str) else value


def _with_keys(restored: Table, current: Table) -> dict[str, Any]:
    fitted = dict(restored)
    for key, ours in current.items():
        if isinstance(ours, dict) and isinstance(restored.get(key), dict):
            fitted[key] = _with_keys(restored[key], ours)
        elif key in restored and _keyless(ours) == restored[key]:
            fitted[key] = ours
    if _KEY in current and all(fitted.get(key) == current.get(key) for key in _WHERE_TO):
        fitted.setdefault(_KEY, current[_KEY])
    return fitted
