"""The agent bridge over HTTP: the command line's own words in, its envelope out, and 200 either way."""

from typing import Any

from quart import Quart, Response, request

from actors.tree import Tree
from gateway.api.caller import caller
from gateway.api.guard import LOCAL_ONLY, may_call
from gateway.api.replies import json_reply, language_of
from gateway.api.routes import json_body
from gateway.operations import wire
from gateway.operations.client_shapes import BridgeCommand
from gateway.operations.operation import Effect, Operation
from gateway.operations.performing import perform
from storage.wording import Cause, Language, Refusal, Text

ROUTE = Operation("POST", "agent_bridge.run", "/agent-bridge", BridgeCommand, object, Effect.WRITES)

_NO_LISTENING = Text(
    "listen 只能在命令行里用。请连接 /api/runtime-stream。",
    "listen works only on the command line. Connect to /api/runtime-stream instead.",
)


def add_agent_bridge(app: Quart, tree: Tree) -> None:
    @app.post(f"/api{ROUTE.path}", endpoint=ROUTE.name)
    async def run() -> Response:
        asked = wire.read(await json_body(), BridgeCommand)
        return json_reply(
            await _answer(tree, [asked.command.strip(), *asked.argv], language_of(tree, request))
        )


async def _answer(tree: Tree, words: list[str], language: Language) -> dict[str, Any]:
    from gateway.bridge import envelope, flags, negotiation
    from gateway.bridge.running import run_skill

    async def call(operation: Operation, /, **fields: Any) -> dict[str, Any]:
        if not may_call(caller(), operation.access):
            raise Refusal(LOCAL_ONLY, Cause.FORBIDDEN)
        return await perform(operation, tree, fields, language)

    try:
        command, given = flags.parse(words, language)
    except flags.BadUsage as mistake:
        return envelope.failure(str(mistake), envelope.VALIDATION)
    if command == flags.LISTEN:
        return envelope.refused(Refusal(_NO_LISTENING), language)
    if command not in negotiation.BY_COMMAND:
        return await run_skill(flags.BY_COMMAND[command], given, call, language)
    data = negotiation.BY_COMMAND[command]()
    if "skill_pack_path" in data and not caller().can_manage:
        # A path names the computer's user.
        data["skill_pack_path"] = ""
    return envelope.success(data)
