"""Every setting, as one typed structure. Each key is optional."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal, TypeAlias

from attrs import asdict, field, frozen

from storage import setting_rules as rules
from storage.wording import Language, Text

KeyPath: TypeAlias = tuple[str, ...]

PROVIDERS = ("openai", "anthropic", "deepseek", "gemini", "openrouter", "moonshot", "ollama", "llama.cpp")
TONES = ("warm", "plain", "playful")


@frozen
class ServerSettings:
    # Where it listens. Anything but loopback needs a password.
    host: str = field(default="127.0.0.1", metadata=rules.HOST)
    # The one setting that needs a restart.
    port: int = field(default=8420, metadata=rules.whole_number(0, 65535))
    # Whether this computer's own pages get in without the password.
    trust_loopback: bool = field(default=True, metadata=rules.SWITCH)
    # How long a login lasts. Zero is until it is ended.
    session_hours: int = field(default=0, metadata=rules.whole_number(0, 9600))
    # Other sites' pages that may call the API.
    allowed_origins: tuple[str, ...] = field(default=(), converter=tuple, metadata=rules.ORIGINS)
    # Reverse proxies whose word on a caller's address is believed.
    trusted_proxies: tuple[str, ...] = field(default=(), converter=tuple, metadata=rules.NETWORKS)
    # Whether extensions on other computers may connect.
    device_keys: bool = field(default=False, metadata=rules.SWITCH)


@frozen
class PoolSettings:
    # How many candidates are kept ready.
    target: int = field(default=300, metadata=rules.whole_number(1, 30_000))
    # From familiar to adventurous: how many cards in ten explore.
    adventure: int = field(default=1, metadata=rules.whole_number(0, 5))


@frozen
class SourceSettings:
    # Unset until the user has chosen, which counts as off.
    enabled: bool | None = field(default=None, metadata=rules.SWITCH)
    # Its part of the pool. Unset leaves the source's own default.
    share: int | None = field(default=None, metadata=rules.whole_number(1, 100))
    # A mirror or a stand-in. It gets your login, so it is set only by hand.
    base_url: str = field(default="", metadata=rules.URL)
    # Whether it may run a program of the user's, where it knows one: a command-line client, or their Chromium.
    use_program: bool = field(default=False, metadata=rules.SWITCH)


_UNSET_SOURCE = SourceSettings()


@frozen
class NetworkSettings:
    # How overseas hosts are reached. Chinese sites, private addresses and loopback always go direct.
    route: Literal["direct", "system", "custom"] = field(
        default="system", metadata=rules.one_of("direct", "system", "custom")
    )
    # For the "custom" route.
    proxy: str = field(default="", repr=False, metadata=rules.address("http", "https", "socks5", "socks"))


@frozen
class EmbeddingSettings:
    # What compares texts by meaning. "openai" is any compatible server.
    provider: Literal["builtin", "openai", "off"] = field(
        default="builtin", metadata=rules.one_of("builtin", "openai", "off")
    )
    # The built-in model's files, for a computer that cannot download them.
    folder: str = field(default="", metadata=rules.TEXT)
    # That server's address.
    base_url: str = field(default="", metadata=rules.URL)
    # That server's key.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)
    # That server's model.
    model: str = field(default="", metadata=rules.TEXT)


@frozen
class InstanceSettings:
    """One model at one address."""

    # "openai" is any compatible server.
    provider: str = field(default="openai", metadata=rules.one_of(*PROVIDERS))
    # Empty leaves the provider's usual address.
    base_url: str = field(default="", metadata=rules.URL)
    # The provider's key.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)
    # The provider's name for it.
    model: str = field(default="", metadata=rules.TEXT)
    # Unset leaves the provider's usual window.
    context_tokens: int | None = field(default=None, metadata=rules.whole_number(1024, 10_000_000))
    # Whether it can read images.
    vision: bool = field(default=False, metadata=rules.SWITCH)
    # For a million tokens, in whatever currency the user pays.
    input_price: float = field(default=0, metadata=rules.PRICE)
    # For a million cached input tokens. Unset is the input price.
    cached_price: float | None = field(default=None, metadata=rules.PRICE)
    # For a million tokens of reply.
    output_price: float = field(default=0, metadata=rules.PRICE)


def _chain() -> Any:
    return field(default=(), converter=tuple, metadata=rules.NAMES)


@frozen
class JobChains:
    # For reflection. A job with no chain of its own uses the main one.
    soul: tuple[str, ...] = _chain()
    # For planning searches.
    discovery: tuple[str, ...] = _chain()
    # For judging finds.
    evaluation: tuple[str, ...] = _chain()
    # For writing reasons.
    expression: tuple[str, ...] = _chain()
    # For chat.
    dialogue: tuple[str, ...] = _chain()


@frozen
class LlmSettings:
    # Instances, tried in order. With none, it is in local mode.
    chain: tuple[str, ...] = _chain()
    chains: JobChains = JobChains()
    instances: Mapping[str, InstanceSettings] = field(factory=dict, metadata={"each": InstanceSettings})
    # A hard cap on what all models use in a day.
    daily_tokens: int = field(default=300_000, metadata=rules.whole_number(0, 10**10))
    # When background calls stop: "away" is while no page or other client is open.
    pause: Literal["never", "away", "always"] = field(
        default="never", metadata=rules.one_of("never", "away", "always")
    )
    # Whether an instance with vision is shown each candidate's cover, at several times the tokens.
    covers: bool = field(default=False, metadata=rules.SWITCH)
    # Whether keys, emails, phone numbers and the like are removed before anything is sent.
    scrub: bool = field(default=True, metadata=rules.SWITCH)
    # Of a model's reasons.
    tone: str = field(default="warm", metadata=rules.one_of(*TONES))

    def chain_for(self, job: str) -> tuple[str, ...]:
        own: tuple[str, ...] = getattr(self.chains, job)
        return own or self.chain


@frozen
class SoulSettings:
    # Whether a deep change to the portrait waits for sustained evidence. In shadow, that is only logged.
    gate: Literal["off", "shadow", "enforcing"] = field(
        default="enforcing", metadata=rules.one_of("off", "shadow", "enforcing")
    )


@frozen
class KeyedSearchSettings:
    # Of a web search for inspiration mode.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)


@frozen
class SearxngSettings:
    # Likewise. It needs json in its search.formats.
    base_url: str = field(default="", repr=False, metadata=rules.URL)


@frozen
class DiscoverySettings:
    # Whether a model looks at real search results before it plans. The three services are only for that.
    inspiration: bool = field(default=False, metadata=rules.SWITCH)
    exa: KeyedSearchSettings = KeyedSearchSettings()
    you: KeyedSearchSettings = KeyedSearchSettings()
    searxng: SearxngSettings = SearxngSettings()


@frozen
class DeliverySettings:
    # When the day's picks come, by this computer's clock. Empty turns them off.
    picks_at: str = field(default="08:00", metadata=rules.TIME)
    # When quiet hours begin. Empty turns them off.
    quiet_from: str = field(default="23:00", metadata=rules.TIME)
    # When they end.
    quiet_until: str = field(default="08:00", metadata=rules.TIME)
    # Whether a rare, especially good find is brought unasked.
    delights: bool = field(default=True, metadata=rules.SWITCH)


@frozen
class SavedSyncSettings:
    # Whether saving here also saves in the user's account, where they have allowed that.
    auto_sync_enabled: bool = field(default=False, metadata=rules.SWITCH)


@frozen
class LibrarySettings:
    # Whether pages that need a browser are archived with the user's own Chromium.
    use_chromium: bool = field(default=False, metadata=rules.SWITCH)
    # When the reports of the day and week before are written. Empty leaves them to be asked for.
    reports_at: str = field(default="07:30", metadata=rules.TIME)


@frozen
class OpenVikingSettings:
    # With no address, nothing is shared.
    base_url: str = field(default="", metadata=rules.URL)
    # The server's key.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)
    # The team whose lessons are shared. With none, lessons stay in the user's own space.
    namespace: str = field(default="", metadata=rules.NAMESPACE)
    # Whether skills are shared as well as lessons.
    push_skills: bool = field(default=True, metadata=rules.SWITCH)
    # A shared lesson that matches less well is not offered.
    min_score: float = field(default=0.6, metadata=rules.SCORE)


@frozen
class WeChatSettings:
    # Whether WeChat is answered, once logged in.
    enabled: bool = field(default=False, metadata=rules.SWITCH)
    # Where to log in, for a stand-in.
    base_url: str = field(default="", metadata=rules.URL)


@frozen
class QqSettings:
    # Whether QQ is answered.
    enabled: bool = field(default=False, metadata=rules.SWITCH)
    # Forward dials a OneBot bridge at the address. Reverse listens there for one.
    mode: Literal["forward", "reverse"] = field(
        default="forward", metadata=rules.one_of("forward", "reverse")
    )
    # The bridge's address, or in reverse mode our own.
    base_url: str = field(default="", metadata=rules.address("ws", "wss"))
    # The bridge's access token.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)


@frozen
class SpeechSettings:
    # An OpenAI-compatible transcription service. With none, voice messages are not understood.
    base_url: str = field(default="", metadata=rules.URL)
    # That service's key.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)
    # That service's model.
    model: str = field(default="", metadata=rules.TEXT)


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

    # Until it is on, this part of the social service is unavailable.
    enabled: bool = field(default=False, metadata=rules.SWITCH)
    # The service's origin.
    base_url: str = field(default="", converter=rules.without_slash, metadata=rules.SERVICE)
    # Sent as a bearer token.
    api_key: str = field(default="", repr=False, converter=rules.trimmed, metadata=rules.KEY)
    # Whether it may be outside the user's own network, where it then needs https.
    allow_remote: bool = field(default=False, metadata=rules.SWITCH)
    # Where it says that it is ready, if anywhere.
    probe_path: str = field(default="", metadata=rules.path("/ready"))


@frozen
class FeedSettings(ServiceSettings):
    NEEDED = ("base_url", "account_id", "read_path", "publish_path", "react_path")

    # Whose feed it is.
    account_id: str = field(default="", metadata=rules.LABEL)
    # Where posts are read.
    read_path: str = field(default="", metadata=rules.path("/feed/read"))
    # Where a post is sent.
    publish_path: str = field(default="", metadata=rules.path("/feed/publish"))
    # Where a like or a comment is sent.
    react_path: str = field(default="", metadata=rules.path("/feed/react"))


@frozen
class CoverSettings(ServiceSettings):
    NEEDED = ("base_url", "model", "target_voice", "submit_path", "poll_path")

    # The service's name for what sings.
    model: str = field(default="", metadata=rules.LABEL)
    # The voice to sing in.
    target_voice: str = field(default="", metadata=rules.LABEL)
    # Where a job is sent.
    submit_path: str = field(default="", metadata=rules.path("/jobs"))
    # Where a job is asked about.
    poll_path: str = field(default="", metadata=rules.path("/jobs/{jobId}"))
    # Where a job is cancelled, if anywhere.
    cancel_path: str = field(default="", metadata=rules.path("/jobs/{jobId}/cancel"))
    # Where finished audio may be fetched from, besides `base_url`.
    download_origins: tuple[str, ...] = field(default=(), converter=tuple, metadata=rules.FEW_ORIGINS)


@frozen
class SocialSettings:
    feed: FeedSettings = FeedSettings()
    cover: CoverSettings = CoverSettings()


@frozen
class Settings:
    # "auto" follows the browser, or the system for commands.
    language: Literal["auto", "zh", "en"] = field(default="auto", metadata=rules.one_of("auto", "zh", "en"))
    # While this is off, only what the user does on purpose is recorded.
    learning: bool = field(default=True, metadata=rules.SWITCH)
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
        return self.sources.get(name, _UNSET_SOURCE)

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
