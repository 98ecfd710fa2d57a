"""How a command reaches the actors: through the running daemon, or by owning the home for a moment."""

import json
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVarTuple
from urllib.parse import quote

import httpx
import trio
from attrs import frozen

from gateway.cli.terminal import Json, Outcome, Terminal, keep_log, keeping_log, progress_display, stopped_by
from gateway.operations import table
from gateway.operations.operation import Operation
from gateway.operations.wire import BadFields
from storage.home import Home
from storage.ownership import DaemonAddress, claim, claim_in_turn
from storage.wording import Cause, Refusal, Text
from supervision.groups import ungrouped
from supervision.supervisor import GaveUp

Arguments = TypeVarTuple("Arguments")
_Call: TypeAlias = Callable[[Operation, Json], Awaitable[Json]]

PROGRESS_EVERY_S = 0.25

_TOO_LONG = Text("输入的内容太长了，请缩短后再试。", "That is too long. Shorten it and try again.")

# Any other status is the daemon's own failure.
_CAUSES = {
    400: Cause.INVALID,
    403: Cause.FORBIDDEN,
    404: Cause.MISSING,
    409: Cause.CONFLICT,
    413: Cause.TOO_LARGE,
    422: Cause.INVALID,
    502: Cause.UPSTREAM,
}


class CannotOpen(Refusal):
    """The home is in use or unreadable, so nothing was done."""


@frozen
class Session:
    terminal: Terminal
    _call: _Call

    async def call(self, operation: Operation, /, **request: Any) -> Json:
        return await self._call(operation, request)

    async def call_with_progress(self, operation: Operation, **request: Any) -> Json:
        with ungrouped():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._show_progress)
                response = await self._call(operation, request)
                nursery.cancel_scope.cancel()
        return response

    async def _show_progress(self) -> None:
        with progress_display() as show:
            while True:
                await trio.sleep(PROGRESS_EVERY_S)
                try:
                    show((await self.call(table.STATUS))["work"])
                except Refusal:
                    return  # The call that is being watched reports the failure.


def run(
    chosen_home: Path | None,
    as_json: bool,
    command: Callable[[Session, *Arguments], Awaitable[Outcome]],
    *arguments: *Arguments,
) -> None:
    terminal = Terminal(Home.locate(chosen_home), as_json)
    with terminal.reporting_failure():
        outcome = in_session(terminal, lambda session: command(session, *arguments))
    terminal.finish(outcome)


def in_session(terminal: Terminal, command: Callable[[Session], Awaitable[Outcome]]) -> Outcome:
    async def connected(daemon: DaemonAddress | None) -> Outcome:
        async with _over_http(daemon, terminal) if daemon else _in_process(terminal) as call:
            return await command(Session(terminal, call))

    with claim(terminal.home) as daemon:
        if daemon is None:
            keep_log(terminal.home)
        # Ctrl+C then reaches the command, not whichever actor happens to be running.
        return trio.run(connected, daemon, restrict_keyboard_interrupt_to_checkpoints=True)


@asynccontextmanager
async def open_session(home: Home) -> AsyncIterator[Session]:
    """For a long-lived client, which opens one for each thing that it does. Only `Refusal` is to be expected.

    Any number may be open at once. With no daemon they take turns, and one that wants to start goes first.
    """
    terminal = Terminal(home)
    try:
        async with AsyncExitStack() as stack:
            try:
                if daemon := await stack.enter_async_context(claim_in_turn(home)):
                    call = await stack.enter_async_context(_over_http(daemon, terminal))
                else:
                    stack.enter_context(keeping_log(home))
                    call = await stack.enter_async_context(_in_process(terminal))
            except Refusal as refusal:
                raise CannotOpen(refusal.text, Cause.UNAVAILABLE) from refusal
            yield Session(terminal, call)
    except GaveUp as error:
        raise Refusal(stopped_by(error, home), Cause.UNAVAILABLE) from error


@asynccontextmanager
async def _in_process(terminal: Terminal) -> AsyncIterator[_Call]:
    from actors.contracts.world import real_world
    from actors.tree import open_tree
    from gateway.operations.performing import perform

    async with open_tree(terminal.home, real_world(), scheduled=False) as tree, tree.supervisor.running():
        yield lambda operation, request: perform(operation, tree, request, terminal.language)


@asynccontextmanager
async def _over_http(daemon: DaemonAddress, terminal: Terminal) -> AsyncIterator[_Call]:
    async with httpx.AsyncClient(
        base_url=f"{daemon.url}/api",
        headers={"Authorization": f"Bearer {daemon.token}", "Accept-Language": terminal.language},
        timeout=httpx.Timeout(None, connect=10),
        # Loopback needs neither a proxy nor the time it takes to load certificates.
        trust_env=False,
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    ) as client:
        yield partial(_request, client, daemon)


async def _request(
    client: httpx.AsyncClient, daemon: DaemonAddress, operation: Operation, request: Json
) -> Json:
    path = operation.path.format_map({name: quote(request[name], safe="") for name in operation.in_path})
    try:
        if operation.method == "GET":
            response = await client.get(path, params=request)
        else:
            response = await client.request(operation.method, path, content=json.dumps(request))
        body: Json = response.json()
    except httpx.InvalidURL as error:
        raise Refusal(_TOO_LONG, Cause.TOO_LARGE) from error
    except (httpx.HTTPError, ValueError) as error:
        lost = Text(
            f"与 {daemon.url} 的后台服务失去了联系。", f"Lost contact with the daemon at {daemon.url}."
        )
        raise Refusal(lost, Cause.UNAVAILABLE) from error
    if response.is_success:
        return body
    detail, cause = (
        body.get("detail") or body.get("error"),
        _CAUSES.get(response.status_code, Cause.UNAVAILABLE),
    )
    if isinstance(detail, dict):
        raise Refusal(Text.verbatim(detail["message"]), cause, detail["code"])
    if isinstance(detail, list):
        raise BadFields([(fault["loc"][1:], fault["msg"]) for fault in detail])
    raise Refusal(Text.verbatim(str(detail)), cause, body.get("error", ""))
