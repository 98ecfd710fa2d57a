"""Logging in, opening up to phones, and connecting extensions."""

from attrs import field, frozen
from attrs.validators import max_len

from storage.wording import Text


@frozen
class Password:
    password: str = field(validator=max_len(200), repr=False)


@frozen
class LogOut:
    all: bool = False


@frozen
class ExtensionKey:
    key: str = field(validator=max_len(200), repr=False)


@frozen
class AuthStatus:
    enabled: bool
    authenticated: bool
    trust_loopback: bool
    env_managed: bool
    can_manage: bool


@frozen
class LoggedIn:
    # Empty where it went into a cookie.
    token: str = field(default="", repr=False)
    # In seconds since the epoch.
    expires_at: int | None = None
    ok: bool = True


@frozen
class Knocked:
    paired: bool
    code: str


@frozen
class PasswordSwitch:
    enabled: bool
    password: str = field(default="", validator=max_len(200), repr=False)


@frozen
class PasswordState:
    enabled: bool
    trust_loopback: bool
    ok: bool = True


@frozen
class LanAddress:
    lan_ip: str


@frozen
class Entrance:
    url: str
    qr_code: str


@frozen
class SessionView:
    id: str
    label: str
    began_at: str


@frozen
class KeyView:
    id: str
    name: str
    made_at: str
    paired: bool


@frozen
class KnockView:
    id: str
    code: str
    name: str
    origin: str


@frozen
class Network:
    has_password: bool
    env_managed: bool
    # Whether other devices are let in, by the settings or by `--host`.
    open: bool
    host_is_fixed: bool
    problem: Text | None
    # The likeliest first.
    entrances: list[Entrance]
    allowed_origins: list[str]
    sessions: list[SessionView]
    keys: list[KeyView]
    knocks: list[KnockView]
    extensions_online: int


@frozen
class NetworkSwitch:
    open: bool


@frozen
class OriginSwitch:
    origin: str = field(validator=max_len(200))
    allowed: bool = field()


@frozen
class Named:
    id: str = field(validator=max_len(64))


@frozen
class SessionChoice:
    # Empty ends them all.
    id: str = field(default="", validator=max_len(64))


@frozen
class KeyRequest:
    name: str = field(validator=max_len(60))


@frozen
class NewKey:
    key: str = field(repr=False)
