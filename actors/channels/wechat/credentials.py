"""The bot's login, as one entry in the secrets file."""

from attrs import frozen
from cattrs import BaseValidationError

from actors.channels.wechat.wire import Wire
from actors.settings.keeper import SettingsKeeper
from storage.packing import pack, unpack
from storage.secrets import Secret

SECRET_NAME = "channels.wechat"


@frozen(repr=False)
class Bot:
    id: str
    token: str
    base_url: str
    # Where the code came from. With any other address in the settings, the token is not used.
    issuer: str
    # Makes each scan a new login, even if WeChat hands back the same token.
    scanned_s: float

    @property
    def is_whole(self) -> bool:
        """The token has to fit in a header."""
        return bool(self.id and self.token) and all("!" <= letter <= "~" for letter in self.token)


class Credentials:
    def __init__(self, wire: Wire, settings: SettingsKeeper) -> None:
        self._wire = wire
        self._settings = settings
        # The last that WeChat called stale. This is not stored, so a restart gives it one more try.
        self.expired: Bot | None = None

    @property
    def stored(self) -> Bot | None:
        """A damaged entry counts as none, since a new scan replaces it."""
        if not (secret := self._settings.secrets.value.get(SECRET_NAME)):
            return None
        try:
            bot = unpack(secret.value, Bot)
        except (ValueError, BaseValidationError):
            return None
        belongs = bot.issuer == self._wire.login_address and self._wire.allowed(bot.base_url)
        return bot if belongs and bot.is_whole else None

    @property
    def usable(self) -> Bot | None:
        bot = self.stored
        return None if bot == self.expired else bot

    async def keep(self, bot: Bot | None) -> None:
        await self._settings.keep_secret(SECRET_NAME, Secret(pack(bot)) if bot else None)
