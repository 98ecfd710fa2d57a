"""A site on which the extension presses the save control, in the user's own browser."""

from collections.abc import Mapping, Sequence

from actors.contracts.browsing import BrowserTask, Ending, Save, SaveOutcome, Visit
from actors.contracts.source import Blocked, HasAccount, LoggedOut, NoBrowser, Trouble
from actors.contracts.writing import Declined, Leaving
from actors.sources.link import Link
from actors.sources.native_save import OUR_FOLDER, FindsSaves, Saves, saving_page
from storage.saved import SavedList
from storage.secrets import Secret
from storage.wording import Refusal, Text
from storage.writes import Account, Hindrance, Intent

_RECEIPTS = {SaveOutcome.SAVED: "confirmed by the site", SaveOutcome.ALREADY_SAVED: "already saved"}
_FOUND = "found on the site"

_ACTION = Text("存入{place}", "Save to {place}")
_ANY_ACCOUNT = Text(
    "存入{place}（浏览器里登录的任何账号）",
    "Save to {place}, in whichever account the browser is logged in to",
)
_SOMEONE_ELSE = Text(
    "浏览器里登录{site}的是 {other}，不是 {account}。请换回来，或到“设置 → 兴趣与来源”里重新连接。",
    "Your browser is logged in to {site} as {other}, not {account}. "
    "Switch back, or connect again under Settings, Interests and sources.",
)
_NO_FOLDER = Text(
    "请先在{site}上建一个名为“{folder}”的收藏夹，建议设为私密。",
    "First make a list called “{folder}” on {site}, preferably a private one.",
)
_NOT_PRESSED = Text(
    "没有在{site}的页面上找到这条内容的收藏按钮，什么也没有点。",
    "This item's save control was not found on its {site} page, so nothing was pressed.",
)
_UNCONFIRMED = Text("{site}没有确认这次收藏。", "{site} did not confirm the save.")


class BrowserOutlet:
    def __init__(self, link: Link) -> None:
        self._link, source = link, link.source
        self.name, self.label = source.name, source.label
        self._names_its_user = source.offers(HasAccount)
        wording = _ACTION if self._names_its_user else _ANY_ACCOUNT
        self.actions: Mapping[str, Text] = {
            action: wording.fill(place=place) for action, place in source.saves_to.items()
        }

    @property
    def account(self) -> Account | None:
        """What is kept as such a site's login is only the user's public id there."""
        if not self._names_its_user:
            return Account("browser", self._link.source.hosts[0])
        login = self._link.login
        return Account(login.value, self._link.standing.value.account_name) if login else None

    async def send(self, account: Account, intent: Intent, leaving: Leaving) -> str:
        link, page, save = self._link, *self._aimed(intent)
        may_have_pressed, hindrance = False, None

        async def leave() -> None:
            nonlocal may_have_pressed
            await leaving()
            may_have_pressed = True

        async def work(client: object) -> str:
            nonlocal may_have_pressed, hindrance
            try:
                await self._check_account(client, account)
                visit = await link.visit_to_save(BrowserTask("save", page, save=save), leave)
                may_have_pressed = visit is not None and visit.saving is SaveOutcome.UNKNOWN
                return self._receipt(visit)
            except Trouble as trouble:
                # The link rewords some of these as it cools down.
                hindrance = _hindrance(trouble)
                raise

        try:
            return await link.use(Saves, work, asked_by_user=True)
        except Declined:
            raise
        except Refusal as refusal:
            if may_have_pressed:
                raise
            otherwise = Hindrance.RATE_LIMITED if link.is_resting else Hindrance.FAILED
            raise Declined(refusal.text, hindrance or otherwise) from refusal

    async def look_for(self, account: Account, intent: Intent, since_s: float) -> Sequence[str]:
        page, save = self._aimed(intent)

        async def work(client: object) -> bool:
            await self._check_account(client, account)
            if isinstance(client, FindsSaves):
                return await client.has_saved(save.content_id, save.to)
            visit = await self._link.visit(BrowserTask("look", page, look=save))
            return visit.saving is SaveOutcome.ALREADY_SAVED

        return [_FOUND] if await self._link.use(Saves, work, asked_by_user=True) else []

    def _aimed(self, intent: Intent) -> tuple[str, Save]:
        save = Save(self._link.world.new_id(), intent.target, SavedList(intent.action))
        return saving_page(self._link.source, intent.target, intent.url), save

    async def _check_account(self, client: object, account: Account) -> None:
        """Asked every time, since the user may change accounts in the browser whenever they like."""
        if isinstance(client, HasAccount):
            present = await client.verify_cookie(Secret(""))
            if present.secret.value != account.id:
                why = _SOMEONE_ELSE.fill(site=self.label, other=present.account_name, account=account.name)
                raise Declined(why, Hindrance.LOGIN_REQUIRED)

    def _receipt(self, visit: Visit | None) -> str:
        if visit is None:
            raise Trouble(self._link.problem) if self._link.is_resting and self._link.problem else NoBrowser()
        if visit.saving in _RECEIPTS:
            return _RECEIPTS[visit.saving]
        if visit.saving is SaveOutcome.UNKNOWN and visit.ending in (Ending.DONE, Ending.FAILED):
            raise Trouble(_UNCONFIRMED.fill(site=self.label))
        self._link.check_ending(visit)
        if visit.saving is SaveOutcome.UNSUPPORTED:
            raise Declined(_NO_FOLDER.fill(site=self.label, folder=OUR_FOLDER), Hindrance.UNSUPPORTED)
        raise Declined(_NOT_PRESSED.fill(site=self.label))


def _hindrance(trouble: Trouble) -> Hindrance | None:
    match trouble:
        case Blocked():
            return Hindrance.RATE_LIMITED
        case LoggedOut():
            return Hindrance.LOGIN_REQUIRED
        case NoBrowser():
            return Hindrance.EXTENSION_REQUIRED
    return None
