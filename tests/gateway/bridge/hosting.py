"""A user with something for every skill to find, and a host that runs skills in-process."""

import trio

from actors.contracts.world import HOUR_S
from gateway.bridge.running import run_skill
from gateway.bridge.skills import BY_NAME
from gateway.operations import table
from tests.gateway.bridge.protocol import outcome_of
from tests.samples import about, videos

INVALID, FAILED = "validation_error", "operation_error"
SETTINGS = 'embedding.provider = "off"\ndelivery.quiet_from = ""\ndelivery.picks_at = ""\npool.target = 120\n'
UNTIL_A_DELIGHT_S = 3 * HOUR_S
CATALOGUE = videos(50)


def host_of(app):
    async def ask(skill, **given):
        return outcome_of(skill, await run_skill(BY_NAME[f"openbiliclaw_{skill}"], given, app))

    return ask


async def settle_in(app):
    """On a scheduled tree, this ends with cards, a delight, and guesses of both kinds."""
    await app(table.ADD_INTERESTS, interests=["天文"])
    await app.did("favorite", about("天文", CATALOGUE)[:5])
    unwanted = [one | {"title": f"扣篮 集锦 {one['id']}"} for one in about("篮球", CATALOGUE)[:6]]
    await app.did("dislike", unwanted)
    await app.describe(unwanted)
    await app.stock(CATALOGUE)
    await app.stay(UNTIL_A_DELIGHT_S)
    await trio.sleep(60)
