"""Reading and correcting the profile."""

from typing import Any

from gateway.bridge import answers
from gateway.bridge.answers import picked
from gateway.bridge.declaring import Call
from gateway.bridge.views.standing import not_set_up
from gateway.operations import table
from storage.wording import Cause, Refusal

MOST_LISTED = 5


async def get_profile(call: Call) -> answers.ProfileResponse:
    summary = await call(table.PROFILE)
    if not summary["initialized"]:
        raise not_set_up()
    interests = (await call(table.INTERESTS))["items"]
    return picked(
        answers.ProfileResponse,
        summary,
        core_traits=summary["core_traits"][:MOST_LISTED],
        deep_needs=summary["deep_needs"][:MOST_LISTED],
        top_interests=[interest["name"] for interest in interests[:MOST_LISTED]],
    )


async def get_profile_edit_state(call: Call) -> answers.ProfileEditStateResponse:
    return picked(answers.ProfileEditStateResponse, await call(table.EDIT_STATE))


async def edit_profile(call: Call, **edit: Any) -> answers.ProfileEditResponse:
    try:
        return picked(answers.ProfileEditResponse, await call(table.EDIT_PROFILE, **edit))
    except Refusal as refusal:
        # The protocol counts an edit that the profile will not take, even a bad target, as a failed operation.
        raise Refusal(refusal.text, Cause.MISSING) from refusal
