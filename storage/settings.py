"""Every setting, as one typed structure. Each key is optional."""

import ipaddress
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Literal, TypeAlias

from attrs import asdict, field, frozen

from storage.wording import Language, Text

KeyPath: TypeAlias = tuple[str, ...]

PROVIDERS = ("openai", "anthropic", "deepseek", "gemini", "openrouter", "moonshot", "ollama", "llama.cpp")
TONES = ("warm", "plain", "playful")


def _rule(accepts: Callable[[Any], bool], expected: Text) -> dict[str, Any]:
    return {"accepts": accepts, "expected": expected}


def _whole_number(low: int, high: int) -> dict[str, Any]:
    return _rule(
        lambda value: type(value) is int and low <= value <= high,
        Text(f"{low} 到 {high} 之间的整数", f"a whole number from {low} to {high}"),
    )


def _one_of(*choices: str) -> dict[str, Any]:
    *others, last = (f'"{choice}"' for choice in choices)
    return _rule(
        lambda value: value in choices,
        Text(f"{'、'.join(others)} 或 {last}", f"{', '.join(others)} or {last}"),
    )


def _address(*schemes: str) -> dict[str, Any]:
    starts = tuple(f"{scheme}://" for scheme in schemes)
    return _rule(
        lambda value: isinstance(value, str) and (value == "" or value.startswith(starts)),
        Text(f"以 {' 或 '.join(starts)} 开头的网址", f"an address that starts with {' or '.join(starts)}"),
    )


def _trimmed(text: str) -> str:
    return text.strip()


def _without_slash(address: str) -> str:
    return address.removesuffix("/")


def is_origin(value: object) -> bool:
    return isinstance(value, str) and bool(
        re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]+)?", value)
    )


def _is_network(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(ipaddress.ip_network(value))
    except ValueError:
        return False


def _list_of(accepts: Callable[[object], bool], example: str) -> dict[str, Any]:
    return _rule(
        lambda value: isinstance(value, list) and all(map(accepts, value)),
        Text(f'地址列表，如 ["{example}"]', f'a list of addresses, such as ["{example}"]'),
    )


def _path(example: str) -> dict[str, Any]:
    """A path under a service's origin. It has `{jobId}` once if the example does."""
    holes = example.count("{jobId}")

    def accepts(value: object) -> bool:
        if not isinstance(value, str) or not value:
            return value == ""
        is_plain = (
            re.fullmatch(r"/(?!/)[^?#%\\{}\s]*", value.replace("{jobId}", "id")) and value.isprintable()
        )
        return bool(is_plain) and ".." not in value and value.count("{jobId}") == holes

    once = Text("，其中 {jobId} 恰好出现一次", ", and with {jobId} exactly once") if holes else ""
    expected = Text(
        '形如 "{example}" 的路径，不含 .. ? # % 和反斜杠{once}',
        'a path such as "{example}", with no .. ? # % or backslash{once}',
    )
    return _rule(accepts, expected.fill(example=example, once=once))


_ORIGINS = _list_of(is_origin, "http://127.0.0.1:3080")
_NETWORKS = _list_of(_is_network, "127.0.0.1")
_SWITCH = _rule(lambda value: isinstance(value, bool), Text("true 或 false", "true or false"))
_HOST = _rule(lambda value: isinstance(value, str) and value != "", Text("加引号的地址", "a quoted address"))
_TEXT = _rule(lambda value: isinstance(value, str), Text("加引号的文字", "text in quotes"))
_URL = _address("http", "https")
_KEY = _rule(
    lambda value: isinstance(value, str) and value.strip().isascii() and value.strip().isprintable(),
    Text("加引号的密钥，只含英文字母、数字和符号", "a quoted key of plain letters, digits and signs"),
)
_NAMES = _rule(
    lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
    Text('名称列表，如 ["main"]', 'a list of names, such as ["main"]'),
)
_TIME = _rule(
    lambda value: isinstance(value, str) and bool(re.fullmatch(r"(([01][0-9]|2[0-3]):[0-5][0-9])?", value)),
    Text('加引号的时间，如 "08:30"', 'a quoted time, such as "08:30"'),
)
_NAMESPACE = _rule(
    lambda value: isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9_-]{0,64}", value)),
    Text("加引号的名称，只含英文字母、数字、- 和 _", "a quoted name of plain letters, digits, - and _"),
)
_SCORE = _rule(
    lambda value: type(value) in (int, float) and 0 <= value <= 1,
    Text("0 到 1 之间的数", "a number from 0 to 1"),
)
_SERVICE = _rule(
    lambda value: value == "" or (isinstance(value, str) and is_origin(value.removesuffix("/"))),
    Text(
        '不带路径的小写网址，如 "http://127.0.0.1:9000"',
        'an address in small letters with no path, such as "http://127.0.0.1:9000"',
    ),
)
_FEW_ORIGINS = _rule(
    lambda value: isinstance(value, list) and len(value) <= 8 and all(map(is_origin, value)),
    Text(
        '最多 8 个地址的列表，如 ["http://127.0.0.1:9001"]',
        'a list of up to 8 addresses, such as ["http://127.0.0.1:9001"]',
    ),
)
_LABEL = _rule(
    lambda value: isinstance(value, str) and len(value) <= 256 and value.isprintable(),
    Text("加引号的一行文字，最多 256 个字", "one quoted line of up to 256 characters"),
)
_PRICE = _rule(
    lambda value: type(value) in (int, float) and 0 <= value < 10**6,
    Text("每百万 token 的价格", "a price for a million tokens"),
)


@frozen
class ServerSettings:
    host: str = field(default="127.0.0.1", metadata=_HOST)
    port: int = field(default=8420, metadata=_whole_number(0, 65535))
    # Whether this computer's own pages get in without the password.
    trust_loopback: bool = field(default=True, metadata=_SWITCH)
    # How long a login lasts. Zero is until it is ended.
    session_hours: int = field(default=0, metadata=_whole_number(0, 9600))
    allowed_origins: tuple[str, ...] = field(default=(), converter=tuple, metadata=_ORIGINS)
    trusted_proxies: tuple[str, ...] = field(default=(), converter=tuple, metadata=_NETWORKS)
    # Whether extensions on other computers may connect.
    device_keys: bool = field(default=False, metadata=_SWITCH)


@frozen
class PoolSettings:
    target: int = field(default=300, metadata=_whole_number(1, 30_000))
    # From familiar to adventurous: how many cards in ten explore.
    adventure: int = field(default=1, metadata=_whole_number(0, 5))


@frozen
class SourceSettings:
    # None until the user has chosen, which counts as off.
    enabled: bool | None = field(default=None, metadata=_SWITCH)
    # None leaves the source's own default.
    share: int | None = field(default=None, metadata=_whole_number(1, 100))
    base_url: str = field(default="", metadata=_URL)
    # Whether it may run a program of the user's, where it knows one: a command-line client, or their Chromium.
    use_program: bool = field(default=False, metadata=_SWITCH)


@frozen
class NetworkSettings:
    """How overseas hosts are reached. Chinese sites, private addresses and loopback always go direct."""

    route: Literal["direct", "system", "custom"] = field(
        default="system", metadata=_one_of("direct", "system", "custom")
    )
    proxy: str = field(default="", repr=False, metadata=_address("http", "https", "socks5", "socks"))


@frozen
class EmbeddingSettings:
    provider: Literal["builtin", "openai", "off"] = field(
        default="builtin", metadata=_one_of("builtin", "openai", "off")
    )
    # The built-in model's files, for a computer that cannot download them.
    folder: str = field(default="", metadata=_TEXT)
    base_url: str = field(default="", metadata=_URL)
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)
    model: str = field(default="", metadata=_TEXT)


@frozen
class InstanceSettings:
    """One model at one address."""

    provider: str = field(default="openai", metadata=_one_of(*PROVIDERS))
    # Nothing leaves the provider's usual address.
    base_url: str = field(default="", metadata=_URL)
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)
    model: str = field(default="", metadata=_TEXT)
    # None leaves the provider's usual window.
    context_tokens: int | None = field(default=None, metadata=_whole_number(1024, 10_000_000))
    # Whether it can read images.
    vision: bool = field(default=False, metadata=_SWITCH)
    # For a million tokens, in whatever currency the user pays.
    input_price: float = field(default=0, metadata=_PRICE)
    cached_price: float | None = field(default=None, metadata=_PRICE)
    output_price: float = field(default=0, metadata=_PRICE)


def _chain() -> Any:
    return field(default=(), converter=tuple, metadata=_NAMES)


@frozen
class JobChains:
    """A job with no chain of its own uses the main one."""

    soul: tuple[str, ...] = _chain()
    discovery: tuple[str, ...] = _chain()
    evaluation: tuple[str, ...] = _chain()
    expression: tuple[str, ...] = _chain()
    dialogue: tuple[str, ...] = _chain()


@frozen
class LlmSettings:
    chain: tuple[str, ...] = _chain()
    chains: JobChains = JobChains()
    instances: Mapping[str, InstanceSettings] = field(factory=dict, metadata={"each": InstanceSettings})
    daily_tokens: int = field(default=300_000, metadata=_whole_number(0, 10**10))
    # When background calls stop: "away" is while no page or other client is open.
    pause: Literal["never", "away", "always"] = field(
        default="never", metadata=_one_of("never", "away", "always")
    )
    # Whether an instance with vision is shown each candidate's cover, at several times the tokens.
    covers: bool = field(default=False, metadata=_SWITCH)
    scrub: bool = field(default=True, metadata=_SWITCH)
    tone: str = field(default="warm", metadata=_one_of(*TONES))

    def chain_for(self, job: str) -> tuple[str, ...]:
        own: tuple[str, ...] = getattr(self.chains, job)
        return own or self.chain


@frozen
class SoulSettings:
    """Whether a deep change to the portrait waits for sustained evidence. In shadow, that is only logged."""

    gate: Literal["off", "shadow", "enforcing"] = field(
        default="enforcing", metadata=_one_of("off", "shadow", "enforcing")
    )


@frozen
class KeyedSearchSettings:
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)


@frozen
class SearxngSettings:
    base_url: str = field(default="", repr=False, metadata=_URL)


@frozen
class DiscoverySettings:
    # Whether a model looks at real search results before it plans. The three services are only for that.
    inspiration: bool = field(default=False, metadata=_SWITCH)
    exa: KeyedSearchSettings = KeyedSearchSettings()
    you: KeyedSearchSettings = KeyedSearchSettings()
    searxng: SearxngSettings = SearxngSettings()


@frozen
class DeliverySettings:
    """Times are by this computer's clock. An empty one turns its feature off."""

    picks_at: str = field(default="08:00", metadata=_TIME)
    quiet_from: str = field(default="23:00", metadata=_TIME)
    quiet_until: str = field(default="08:00", metadata=_TIME)
    delights: bool = field(default=True, metadata=_SWITCH)


@frozen
class SavedSyncSettings:
    # Whether saving here also saves in the user's account, where they have allowed that.
    auto_sync_enabled: bool = field(default=False, metadata=_SWITCH)


@frozen
class LibrarySettings:
    # Whether pages that need a browser are archived with the user's own Chromium.
    use_chromium: bool = field(default=False, metadata=_SWITCH)
    # When the reports of the day and week before are written. Empty leaves them to be asked for.
    reports_at: str = field(default="07:30", metadata=_TIME)


@frozen
class OpenVikingSettings:
    """With no address, nothing is shared."""

    base_url: str = field(default="", metadata=_URL)
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)
    # The team whose lessons are shared. With none, lessons stay in the user's own space.
    namespace: str = field(default="", metadata=_NAMESPACE)
    push_skills: bool = field(default=True, metadata=_SWITCH)
    min_score: float = field(default=0.6, metadata=_SCORE)


@frozen
class WeChatSettings:
    enabled: bool = field(default=False, metadata=_SWITCH)
    # Where to log in, for a stand-in.
    base_url: str = field(default="", metadata=_URL)


@frozen
class QqSettings:
    enabled: bool = field(default=False, metadata=_SWITCH)
    # Forward dials a OneBot bridge at the address. Reverse listens there for one.
    mode: Literal["forward", "reverse"] = field(default="forward", metadata=_one_of("forward", "reverse"))
    base_url: str = field(default="", metadata=_address("ws", "wss"))
    # The bridge's access token.
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)


@frozen
class SpeechSettings:
    """An OpenAI-compatible transcription service. With no address, voice messages are not understood."""

    base_url: str = field(default="", metadata=_URL)
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)
    model: str = field(default="", metadata=_TEXT)


@frozen
class ChannelSettings:
    wechat: WeChatSettings = WeChatSettings()
    qq: QqSettings = QqSettings()
    speech: SpeechSettings = SpeechSettings()


@frozen
class ServiceSettings:
    """What both parts of the social service have."""

    # The keys that must be filled in before it is enabled.
    NEEDED: ClassVar[tuple[str, ...]]

    enabled: bool = field(default=False, metadata=_SWITCH)
    base_url: str = field(default="", converter=_without_slash, metadata=_SERVICE)
    api_key: str = field(default="", repr=False, converter=_trimmed, metadata=_KEY)
    # Whether it may be outside the user's own network, where it then needs https.
    allow_remote: bool = field(default=False, metadata=_SWITCH)
    probe_path: str = field(default="", metadata=_path("/ready"))


@frozen
class FeedSettings(ServiceSettings):
    NEEDED = ("base_url", "account_id", "read_path", "publish_path", "react_path")

    account_id: str = field(default="", metadata=_LABEL)
    read_path: str = field(default="", metadata=_path("/feed/read"))
    publish_path: str = field(default="", metadata=_path("/feed/publish"))
    react_path: str = field(default="", metadata=_path("/feed/react"))


@frozen
class CoverSettings(ServiceSettings):
    NEEDED = ("base_url", "model", "target_voice", "submit_path", "poll_path")

    model: str = field(default="", metadata=_LABEL)
    target_voice: str = field(default="", metadata=_LABEL)
    submit_path: str = field(default="", metadata=_path("/jobs"))
    poll_path: str = field(default="", metadata=_path("/jobs/{jobId}"))
    cancel_path: str = field(default="", metadata=_path("/jobs/{jobId}/cancel"))
    # Where finished audio may be fetched from, besides `base_url`.
    download_origins: tuple[str, ...] = field(default=(), converter=tuple, metadata=_FEW_ORIGINS)


@frozen
class SocialSettings:
    feed: FeedSettings = FeedSettings()
    cover: CoverSettings = CoverSettings()


@frozen
class Settings:
    language: Literal["auto", "zh", "en"] = field(default="auto", metadata=_one_of("auto", "zh", "en"))
    # While this is off, only what the user does on purpose is recorded.
    learning: bool = field(default=True, metadata=_SWITCH)
    server: ServerSettings = ServerSettings()
    pool: PoolSettings = PoolSettings()
    network: NetworkSettings = NetworkSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    llm: LlmSettings = LlmSettings()
    soul: SoulSettings = SoulSettings()
    discovery: DiscoverySettings = DiscoverySettings()
    delivery: DeliverySettings = DeliverySettings()
    saved_sync: SavedSyncSettings = SavedSyncSettings()
    library: LibrarySettings = LibrarySettings()
    openviking: OpenVikingSettings = OpenVikingSettings()
    social: SocialSettings = SocialSettings()
    channels: ChannelSettings = ChannelSettings()
    sources: Mapping[str, SourceSettings] = field(factory=dict, metadata={"each": SourceSettings})

    def language_or(self, guessed: Language) -> Language:
        return guessed if self.language == "auto" else self.language

    def source(self, name: str) -> SourceSettings:
        return self.sources.get(name, SourceSettings())

    def contradictions(self) -> Iterator[tuple[KeyPath, Text]]:
        """Keys that are fine alone, but need another that is missing."""
        needs = Text("还需要填写 {key}", "also needs {key}")
        if self.network.route == "custom" and not self.network.proxy:
            yield ("network", "route"), needs.fill(key="proxy")
        if self.embedding.provider == "openai" and not self.embedding.model:
            yield ("embedding", "provider"), needs.fill(key="model")
        if self.channels.qq.enabled and not self.channels.qq.base_url:
            yield ("channels", "qq", "enabled"), needs.fill(key="base_url")
        if self.channels.speech.base_url and not self.channels.speech.model:
            yield ("channels", "speech", "base_url"), needs.fill(key="model")
        if self.delivery.quiet_from and self.delivery.quiet_from == self.delivery.quiet_until:
            yield (
                ("delivery", "quiet_until"),
                Text("不能和开始的时间相同", "must differ from when quiet hours begin"),
            )
        for name, part in (("feed", self.social.feed), ("cover", self.social.cover)):
            if part.enabled and (missing := [key for key in part.NEEDED if not getattr(part, key)]):
                yield ("social", name, "enabled"), needs.fill(key=", ".join(missing))
        chains: dict[KeyPath, tuple[str, ...]] = {("llm", "chain"): self.llm.chain}
        chains |= {("llm", "chains", job): own for job, own in asdict(self.llm.chains).items()}
        for path, chain in chains.items():
            for name in (name for name in chain if name not in self.llm.instances):
                yield path, needs.fill(key=f"[llm.instances.{name}]")
