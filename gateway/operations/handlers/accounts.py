"""Logging in to a platform, and reading the account's own lists."""

import trio

from actors.contracts.source import HasAccount, Login, QrState, ScansToLogIn
from actors.sources.link import Link
from actors.tree import Supply, Tree
from gateway.operations import source_shapes as shapes
from gateway.operations.client_shapes import AccountsRead
from gateway.operations.handlers.qr_codes import qr_picture
from gateway.operations.handlers.sources import account_view, named_supply, switch, sync_view
from gateway.operations.shapes import Done, Nothing
from storage.secrets import Secret
from storage.wording import Refusal, Text
from supervision.mailbox import ActorGone

_NONE_CONNECTED = Text("还没有连接任何账号。", "No account is connected.")


async def show(tree: Tree, request: shapes.SourceName) -> shapes.AccountView:
    supply = named_supply(tree, request.name)
    if (view := account_view(supply)) is None:
        raise _no_account(supply)
    return view


async def start_qr_login(tree: Tree, request: shapes.SourceName) -> shapes.QrLogin:
    link = named_supply(tree, request.name).link
    code = await link.use(ScansToLogIn, lambda client: client.start_qr_login(), asked_by_user=True)
    return shapes.QrLogin(code.key, code.url, qr_picture(code.url))


async def poll_qr_login(tree: Tree, request: shapes.QrPoll) -> shapes.LoginState:
    link = named_supply(tree, request.name).link
    outcome = await link.use(
        ScansToLogIn, lambda client: client.poll_qr_login(request.key), asked_by_user=True
    )
    return (
        await _keep(tree, link, outcome) if isinstance(outcome, Login) else shapes.LoginState(outcome.value)
    )


async def cookie_login(tree: Tree, request: shapes.CookieLogin) -> shapes.LoginState:
    link, pasted = named_supply(tree, request.name).link, Secret(request.cookie)
    return await _keep(
        tree, link, await link.use(HasAccount, lambda c: c.verify_cookie(pasted), asked_by_user=True)
    )


async def log_out(tree: Tree, request: shapes.SourceName) -> Done:
    await named_supply(tree, request.name).link.set_login(None)
    return Done()


async def sync(tree: Tree, request: shapes.SourceName) -> shapes.SyncResult:
    supply = named_supply(tree, request.name)
    if supply.account is None:
        raise _no_account(supply)
    return sync_view(await supply.account.sync(), tree.around.world.now())


async def sync_all(tree: Tree, _: Nothing) -> AccountsRead:
    """One account's trouble does not keep the others from being read."""
    on = [tree.supplies[name] for name in tree.around.shares]
    connected = [(supply, supply.account) for supply in on if supply.account and supply.link.login]
    imported, problems = 0, list[Text | None]()
    for supply, account in connected:
        try:
            synced = await account.sync()
        except Refusal as refusal:
            problems.append(refusal.text)
        except (ActorGone, trio.TooSlowError):
            problems.append(supply.broken)
        else:
            imported += synced.imported
            problems.append(synced.problem)
    return AccountsRead(
        imported, list(dict.fromkeys(filter(None, problems))) if connected else [_NONE_CONNECTED]
    )


def _no_account(supply: Supply) -> Refusal:
    none = Text("{source}没有可以连接的账号。", "{source} has no account to connect.")
    return Refusal(none.fill(source=supply.link.source.label))


async def _keep(tree: Tree, link: Link, login: Login) -> shapes.LoginState:
    await link.set_login(login)
    await switch(tree, shapes.SwitchRequest(link.source.name, enabled=True))
    return shapes.LoginState(QrState.DONE.value, login.account_name)
