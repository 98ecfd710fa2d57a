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
    saved_sync: dict[str, Any]
    library: dict[str, Any]
    openviking: dict[str, Any]
    # Changed only through their own operations, since they let someone in.
    channels: dict[str, Any]
    social: dict[str, Any]
    learning: bool
    sources: dict[str, Any]
    # Older clients read these three, and their own names for some keys of the other sections.
    scheduler: dict[str, Any]
    storage: dict[str, Any]
    logging: dict[str, Any]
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
    scheduler: dict[str, Any] = field(factory=dict)
    saved_sync: dict[str, Any] = field(factory=dict)
    library: dict[str, Any] = field(factory=dict)
    openviking: dict[str, Any] = field(factory=dict, repr=False)
    social: dict[str, Any] = field(factory=dict, repr=False)
    storage: dict[str, Any] = field(factory=dict)
    logging: dict[str, Any] = field(factory=dict)
    data_dir: str = ""


@frozen
class ConfigSaved:
    config: Config
    message: Text
    restart_required: bool
    apply_revision: int
    # A change is in use before it is answered, so it is never queued.
    apply_state: Literal["applied"] = "applied"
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
    """An instance or another service, as it would be after these unsaved changes."""

    # With none, the first of the main chain.
    instance_id: str = ""
    config: dict[str, Any] = field(factory=dict, repr=False)
    kind: Literal["llm", "llm_instance", "llm_chain", "embedding", "network_proxy"] = "llm_instance"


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
    # None is on offer, since the least that each model allows is always asked for.
    reasoning_efforts: list[str] = field(factory=list)
