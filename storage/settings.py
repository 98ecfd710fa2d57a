"""Every setting, as one typed structure. Each key is optional."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from attrs import field, frozen

from storage.wording import Text


def _rule(accepts: Callable[[Any], bool], expected: Text) -> dict[str, Any]:
    return {"accepts": accepts, "expected": expected}


def _whole_number(low: int, high: int) -> dict[str, Any]:
    return _rule(
        lambda value: type(value) is int and low <= value <= high,
        Text(f"{low} 到 {high} 之间的整数", f"a whole number from {low} to {high}"),
    )


_SWITCH = _rule(lambda value: isinstance(value, bool), Text("true 或 false", "true or false"))
_HOST = _rule(lambda value: isinstance(value, str) and value != "", Text("加引号的地址", "a quoted address"))
_URL = _rule(
    lambda value: isinstance(value, str) and (value == "" or value.startswith(("http://", "https://"))),
    Text("以 http:// 或 https:// 开头的网址", "an address that starts with http:// or https://"),
)
_LANGUAGE = _rule(
    lambda value: value in ("auto", "zh", "en"), Text('"auto"、"zh" 或 "en"', '"auto", "zh" or "en"')
)


@frozen
class ServerSettings:
    host: str = field(default="127.0.0.1", metadata=_HOST)
    port: int = field(default=8420, metadata=_whole_number(0, 65535))


@frozen
class PoolSettings:
    target: int = field(default=300, metadata=_whole_number(1, 30_000))


@frozen
class SourceSettings:
    # None until the user has chosen, which counts as off.
    enabled: bool | None = field(default=None, metadata=_SWITCH)
    # None leaves the source's own default.
    share: int | None = field(default=None, metadata=_whole_number(1, 100))
    base_url: str = field(default="", metadata=_URL)


@frozen
class Settings:
    language: Literal["auto", "zh", "en"] = field(default="auto", metadata=_LANGUAGE)
    server: ServerSettings = ServerSettings()
    pool: PoolSettings = PoolSettings()
    sources: Mapping[str, SourceSettings] = field(factory=dict, metadata={"each": SourceSettings})

    def source(self, name: str) -> SourceSettings:
        return self.sources.get(name, SourceSettings())


# Tables for language models and embeddings. They are accepted and kept, and nothing reads them.
RESERVED_TABLES = ("llm", "embedding")
