"""One skill in one session: through the daemon, or owning the home for that long."""

from dataclasses import asdict
from typing import Any

from gateway.bridge import envelope
from gateway.bridge.declaring import Json, Skill
from gateway.bridge.reading import arguments_of
from gateway.bridge.running import answer_of
from gateway.cli.session import open_session
from gateway.cli.terminal import Terminal
from storage.home import Home
from storage.wording import Refusal


async def answer_at(home: Home, skill: Skill, payload: object) -> Any:
    arguments = arguments_of(skill, payload)
    if not skill.performs:
        return await skill.load_view()(None, **arguments)
    async with open_session(home) as session:
        return await answer_of(skill, arguments, session.call)


async def envelope_at(home: Home, skill: Skill, payload: object) -> Json:
    try:
        return envelope.success(asdict(await answer_at(home, skill, payload)))
    except Refusal as refusal:
        return envelope.refused(refusal, Terminal(home).language)
