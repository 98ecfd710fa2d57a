"""Permissions, receipts, and what the user says on a platform."""

from actors.contracts.writing import NeedsSetUp
from actors.library import composing
from actors.tree import Tree
from gateway.operations import write_shapes as shapes
from gateway.operations.handlers.cards import timestamp
from gateway.operations.shapes import Nothing
from storage import writes
from storage.wording import Refusal, Text
from storage.writes import Intent, State, Write

# Keeps a client's ids apart from those of sync and of chat.
_ASKED = "asked:"
_STATES = {
    State.PREPARED: Text("正在准备。", "Being prepared."),
    State.SENDING: Text("正在发送。", "Being sent."),
    State.SENT: Text("平台已确认收到。", "The platform has confirmed it."),
    State.NOT_SENT: Text("没有发出。{why}", "Not sent. {why}"),
    State.REFUSED: Text("没有成功。{why}", "It was turned down. {why}"),
    State.UNKNOWN: Text(
        "不知道是否送达，不会自动重发。{why}",
        "It may or may not have arrived, and will not be sent again. {why}",
    ),
    State.UNDELIVERED: Text("你已确认它没有送达。", "You declared that it did not arrive."),
}
_NOT_FOUND = Text(
    "到平台上没有找到它，但这不能证明它没有送达。",
    "It was not found on the platform, which does not prove that it never arrived.",
)


async def listing(tree: Tree, request: shapes.ListRequest) -> shapes.Writes:
    state = State(request.state) if request.state else None
    total, unknown, page = await tree.around.database.read(
        lambda db: (
            writes.count(db, state),
            writes.count(db, State.UNKNOWN),
            writes.page(db, state, request.limit, request.offset),
        )
    )
    return shapes.Writes(total, unknown, [write_view(tree, write) for write in page])


async def permissions(tree: Tree, _: Nothing) -> shapes.Permissions:
    ledger, listed = tree.library.ledger, []
    for name, outlet in ledger.outlets.items():
        if isinstance(outlet, NeedsSetUp) and outlet.lacks():
            continue
        allowed = await ledger.allowed(name)
        actions = [shapes.Permission(one, label, one in allowed) for one, label in outlet.actions.items()]
        account = outlet.account
        listed.append(
            shapes.OutletPermissions(name, outlet.label, account.name if account else None, actions)
        )
    return shapes.Permissions(listed)


async def permit(tree: Tree, request: shapes.PermitRequest) -> shapes.Permissions:
    outlet = _outlet_named(tree, request.outlet)
    await tree.library.ledger.permit(outlet, request.action, *request.also, is_allowed=request.allowed)
    return await permissions(tree, Nothing())


async def check(tree: Tree, request: shapes.WriteId) -> shapes.Write:
    return write_view(tree, await tree.library.ledger.check(await _write_id(tree, request.id)))


async def declare_undelivered(tree: Tree, request: shapes.WriteId) -> shapes.Write:
    return write_view(tree, await tree.library.ledger.declare_undelivered(await _write_id(tree, request.id)))


async def comment(tree: Tree, request: shapes.CommentRequest) -> shapes.Write:
    video = await tree.library.viewer.item_named(request.video)
    intent = composing.comment(video, request.text, thread=request.thread, reply_to=request.reply_to)
    return await send_asked(tree, request.request_id, video.identity.platform, intent)


async def message(tree: Tree, request: shapes.MessageRequest) -> shapes.Write:
    if request.video:
        intent = composing.share(
            request.to, await tree.library.viewer.item_named(request.video), request.text
        )
    else:
        intent = composing.message(request.to, request.text)
    able = [name for name, outlet in tree.library.ledger.outlets.items() if intent.action in outlet.actions]
    if not request.outlet and len(able) != 1:
        raise Refusal(
            Text("请用 outlet 指明从哪个平台发送。", "Say in `outlet` which platform is to send it.")
        )
    return await send_asked(tree, request.request_id, _outlet_named(tree, request.outlet or able[0]), intent)


def write_view(tree: Tree, write: Write) -> shapes.Write:
    outlet, intent = tree.library.ledger.outlets.get(write.outlet), write.intent
    is_unknown = write.state is State.UNKNOWN
    why = _NOT_FOUND if is_unknown and write.checked_s else write.why or ""
    return shapes.Write(
        id=write.id,
        outlet=write.outlet,
        outlet_label=outlet.label if outlet else Text.verbatim(write.outlet),
        account=write.account.name,
        action=intent.action,
        action_label=(outlet and outlet.actions.get(intent.action)) or Text.verbatim(intent.action),
        target=intent.target,
        text=intent.text,
        title=intent.title,
        url=intent.url,
        state=write.state.value,
        sentence=_STATES[write.state].fill(why=why),
        receipt=write.receipt,
        error_code=write.hindrance.value if write.hindrance else "",
        made_at=timestamp(write.made_s),
        checked_at=timestamp(write.checked_s),
        can_check=is_unknown and outlet is not None and not write.is_blank,
    )


async def send_asked(tree: Tree, request_id: str, outlet: str, intent: Intent) -> shapes.Write:
    return write_view(tree, await tree.library.ledger.send(_ASKED + request_id, outlet, intent))


async def _write_id(tree: Tree, named: str) -> str:
    """A client whose answer was lost knows only its own request_id."""
    return named if await tree.around.database.read(lambda db: writes.get(db, named)) else _ASKED + named


def _outlet_named(tree: Tree, name: str) -> str:
    return tree.around.platforms.canonical_name(name) or name
