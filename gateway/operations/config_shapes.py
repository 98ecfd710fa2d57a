"""Requests and responses about the settings and the models. Sections have the keys of config.toml."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, max_len

from storage.wording import Text

# Stands for a key, or for the login in an address. Sent back, it means "as it is".
MASK = "****"


@frozen
class Issue:
    file: str
    # Zero if the whole file is at fault.
    line: int
    field: str
    message: Text
    # The line itself, unless it might hold a secret.
    written: str | None
    severity: str = "error"


@frozen
class Config:
    language: str
    server: dict[str, Any]
    pool: dict[str, Any]
    network: dict[str, Any]
    embedding: dict[str, Any]
    llm: dict[str, Any]
    soul: dict[str, Any]
    discovery: dict[str, Any]
    delivery: dict[str, Any]
    learning: bool
    sources: dict[str, Any]
    data_dir: str
    degraded: bool
    issues: list[Issue]


@frozen
class ConfigPatch:
    """Any part of the settings. Inside a section, null removes a key or an instance."""

    language: str = ""
    server: dict[str, Any] = field(factory=dict)
    pool: dict[str, Any] = field(factory=dict)
    network: dict[str, Any] = field(factory=dict, repr=False)
    embedding: dict[str, Any] = field(factory=dict, repr=False)
    llm: dict[str, Any] = field(factory=dict, repr=False)
    soul: dict[str, Any] = field(factory=dict)
    discovery: dict[str, Any] = field(factory=dict, repr=False)
    delivery: dict[str, Any] = field(factory=dict)
    sources: dict[str, Any] = field(factory=dict)


@frozen
class ConfigSaved:
    config: Config
    message: Text
    restart_required: bool
    ok: bool = True
    reloaded: bool = True


@frozen
class MendRequest:
    file: Literal["config.toml", "secrets.json"]
    # Zero sets the whole file aside.
    line: int = field(validator=ge(0))
    # With none, the line becomes a comment.
    text: str = field(default="", validator=max_len(4000), repr=False)


@frozen
class Draft:
    """An instance as it would be after these unsaved changes."""

    instance_id: str
    config: dict[str, Any] = field(factory=dict, repr=False)
    kind: Literal["llm_instance"] = "llm_instance"


@frozen
class Trial:
    ok: bool
    provider: str
    model: str
    message: Text
    error: Text | None
    latency_ms: int


@frozen
class ModelsOnOffer:
    ok: bool
    models: list[str]
    error: Text | None
