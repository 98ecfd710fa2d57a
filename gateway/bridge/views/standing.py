"""How things stand, and reading the user's accounts."""

from gateway.bridge import answers, negotiation
from gateway.bridge.answers import picked
from gateway.bridge.declaring import Call
from gateway.operations import table
from storage.wording import Cause, Refusal, Text


def not_set_up() -> Refusal:
    return Refusal(
        Text(
            "还没有画像。请先运行 openbiliclaw init，或在页面上完成设置。",
            "There is no profile yet. Run `openbiliclaw init`, or finish the set-up on its page.",
        ),
        Cause.MISSING,
    )


async def get_capabilities(_: Call) -> answers.CapabilitiesResponse:
    return picked(answers.CapabilitiesResponse, negotiation.capabilities())


async def sync_account(call: Call) -> answers.SyncAccountResponse:
    result = await call(table.SYNC_ACCOUNTS)
    return answers.SyncAccountResponse(result["imported"] > 0, result["imported"], result["problems"])


async def get_runtime_status(call: Call) -> answers.RuntimeStatusResponse:
    return picked(answers.RuntimeStatusResponse, await call(table.STATUS) | await call(table.BACKGROUND))


async def get_activity_feed(call: Call, limit: int, before: str) -> answers.ActivityFeedResponse:
    page = await call(table.ACTIVITY, limit=limit, before=before)
    items = [picked(answers.ActivityFeedItem, item) for item in page["items"]]
    return picked(answers.ActivityFeedResponse, page, items=items)


async def get_platform_availability(call: Call) -> answers.PlatformAvailabilityResponse:
    return picked(answers.PlatformAvailabilityResponse, await call(table.AVAILABILITY))
