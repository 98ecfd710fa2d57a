"""Answers with the vectors that are cached, and has the rest made by the model that the settings choose."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias, assert_never

import trio
from attrs import frozen

from actors.contracts.answering import answer
from actors.contracts.surroundings import Surroundings
from actors.taste.embedding.built_in import REPOSITORY, BuiltInModel
from actors.taste.embedding.calibration import Calibrated
from actors.taste.embedding.errands import Errand, Made
from actors.taste.embedding.filler import CHANGED, Filler
from actors.taste.embedding.meanings import Meanings
from actors.taste.embedding.model import Model
from actors.taste.embedding.remote import RemoteModel, server_of
from actors.taste.embedding.state import NOT_NEEDED_YET, OFF, READY, EmbeddingState
from storage import vectors
from storage.settings import EmbeddingSettings, NetworkSettings
from storage.wording import Cause, Refusal
from supervision.latest import Latest, Tally, wait_until
from supervision.mailbox import ActorGone, Mailbox, Reply
from supervision.supervisor import Started


@frozen
class Choice:
    """The model that the settings choose."""

    # As its vectors are filed. It differs from one server to another.
    model: str
    label: str
    # Where texts would be sent, or nothing for the built-in model.
    server: str


@frozen
class _LookUp:
    texts: Sequence[str]
    waiter: Reply[None] | None
    reply: Reply[Meanings]


@frozen
class _Make:
    choice: Choice
    texts: Sequence[str]
    urgent: bool
    reply: Reply[Made]


@frozen
class _TryAgain:
    pass


@frozen
class _SettingsChanged:
    pass


_Message: TypeAlias = _LookUp | _Make | _TryAgain | _SettingsChanged


class Embedder:
    def __init__(self, around: Surroundings, scrub: Callable[[str], str] | None = None) -> None:
        self.mailbox = Mailbox[_Message](16)
        self.state = Latest[EmbeddingState](NOT_NEEDED_YET)
        # Rises whenever asking again could give a different answer.
        self.revision = Tally()
        self._around = around
        self._scrub = scrub

    async def vectors(self, texts: Sequence[str], patience_s: float = 0) -> Meanings:
        """What is known now, or within the patience. The daemon makes the rest later, earlier texts first."""
        if not texts or self._around.settings.value.embedding.provider == "off":
            return Meanings.none()
        try:
            if patience_s > 0:
                with trio.move_on_after(patience_s):
                    await self._have_made(texts)
            return await self.mailbox.ask(partial(_LookUp, texts, None))
        except (Refusal, ActorGone, trio.TooSlowError):
            return Meanings.none()

    @property
    def choice(self) -> Choice | None:
        settings, network = self._chosen()
        if (model := self._model(settings, network)) is None:
            return None
        if settings.provider == "builtin":
            return Choice(model.name, REPOSITORY, "")
        return Choice(model.name, settings.model, server_of(settings))

    async def make(self, choice: Choice, texts: Sequence[str], *, urgent: bool) -> Made:
        """By that model or not at all, so that no text reaches a server that the settings have changed to since."""
        try:
            return await self.mailbox.ask(partial(_Make, choice, texts, urgent), math.inf)
        except ActorGone:
            raise Refusal(CHANGED.text, Cause.UNAVAILABLE) from None

    def try_again(self) -> None:
        """The user has asked, so a model that failed is not left to rest."""
        self.mailbox.offer(_TryAgain())

    async def _have_made(self, texts: Sequence[str]) -> None:
        waiter = Reply[None]()
        try:
            await self.mailbox.ask(partial(_LookUp, texts, waiter))
            await waiter.wait()
        finally:
            waiter(None)

    async def run(self, started: Started) -> None:
        started()
        message: _Message = _SettingsChanged()
        while True:
            try:
                message = await self._serve_until_settings_change(message)
            finally:
                # The backlog has gone, and perhaps the model too.
                self.revision.advance()

    async def _serve_until_settings_change(self, message: _Message) -> _Message:
        """Begins with this message, and returns the first that is for the new settings to answer."""
        chosen = self._chosen()
        filler = await self._filler(*chosen)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch_settings, chosen)
            if filler:
                nursery.start_soon(filler.run)
            while chosen == self._chosen():
                match message:
                    case _LookUp(texts, waiter, reply) if filler:
                        await answer(reply, filler.look_up(texts, waiter))
                    case _Make(choice, texts, urgent, made) if filler:
                        filler.take(Errand(texts, urgent, made), choice.model)
                    case _TryAgain() if filler:
                        filler.try_again()
                    case _LookUp() | _Make():
                        message.reply.fail(Refusal(OFF.detail))
                    case _SettingsChanged() | _TryAgain():
                        pass
                    case _:
                        assert_never(message)
                message = await anext(self.mailbox)
            nursery.cancel_scope.cancel()
        return message

    def _chosen(self) -> tuple[EmbeddingSettings, NetworkSettings]:
        settings = self._around.settings.value
        return settings.embedding, settings.network

    async def _watch_settings(self, chosen: tuple[EmbeddingSettings, NetworkSettings]) -> None:
        while True:
            await wait_until(lambda: chosen != self._chosen(), self._around.settings)
            self.mailbox.offer(_SettingsChanged())
            await wait_until(lambda: chosen == self._chosen(), self._around.settings)

    def _model(self, settings: EmbeddingSettings, network: NetworkSettings) -> Model | None:
        world, may_download = self._around.world, self._around.scheduled
        match settings.provider:
            case "off":
                return None
            case "builtin":
                return Calibrated(BuiltInModel(world, settings.folder, network, may_download=may_download))
            case "openai":
                return Calibrated(RemoteModel(world, settings, self._scrub))

    async def _filler(self, settings: EmbeddingSettings, network: NetworkSettings) -> Filler | None:
        around = self._around
        if (model := self._model(settings, network)) is None:
            self.state.publish(OFF)
            return None
        space = await around.database.read(lambda db: vectors.latest_space(db, model.name))
        self.state.publish(READY if space.width else NOT_NEEDED_YET)
        return Filler(around, model, space, self.state, self.revision)
