"""The way to one home. It holds nothing open between calls, so there is nothing to close."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gateway.bridge import envelope
from gateway.bridge.declaring import Json, Skill
from gateway.cli.bridge_session import answer_at, envelope_at
from gateway.cli.session import CannotOpen
from gateway.cli.terminal import Terminal
from openbiliclaw.integrations.openclaw import errors
from openbiliclaw.integrations.openclaw.crossing import in_trio
from storage.home import Home
from storage.wording import Refusal


@dataclass(frozen=True)
class OpenClawAdapterServices:
    home: Path

    async def answer(self, skill: Skill, payload: object) -> Any:
        return await in_trio(partial(self._answer, skill, payload))

    async def envelope(self, skill: Skill, payload: object) -> Json:
        return await in_trio(partial(envelope_at, Home(self.home), skill, payload))

    async def _answer(self, skill: Skill, payload: object) -> Any:
        try:
            return await answer_at(Home(self.home), skill, payload)
        except Refusal as refusal:
            raise _error_for(refusal)(Terminal(Home(self.home)).said(refusal.text)) from refusal


def build_openclaw_adapter_services(*, home: Path | str | None = None) -> OpenClawAdapterServices:
    """With no `home`, it is `OPENBILICLAW_HOME` or the usual folder."""
    return OpenClawAdapterServices(Home.locate(Path(home) if home else None).root)


def _error_for(refusal: Refusal) -> type[errors.OpenClawAdapterError]:
    if isinstance(refusal, CannotOpen):
        return errors.AdapterInitializationError
    is_the_hosts = envelope.error_type_of(refusal) == envelope.VALIDATION
    return errors.AdapterValidationError if is_the_hosts else errors.AdapterOperationError
