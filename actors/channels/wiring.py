"""Wires each chat app's actors together, under a supervisor of its own that is parked if it keeps failing."""

from collections.abc import Callable
from sqlite3 import Connection

from attrs import frozen

from actors.channels.line import Line, State
from actors.channels.opening import Opener
from actors.channels.postman import Postman
from actors.channels.protocol import Channel
from actors.channels.qq.channel import Qq
from actors.channels.wechat.channel import WeChat
from actors.contracts.surroundings import Surroundings
from actors.library.ledger import Ledger
from actors.llm.models import Models
from actors.settings.keeper import SettingsKeeper
from storage import inbox, outbox, writes
from storage.forgetting.selection import Selection
from storage.forgetting.words import Words
from storage.wording import Text
from supervision.supervisor import Child, Ration, Supervisor

RATION = Ration(restarts=4, within_s=600.0, first_delay_s=1.0, longest_delay_s=30.0)
PARKED_S = 5 * 60.0


@frozen
class App:
    """The actors of one channel. The gateway adds those that answer and push."""

    line: Line
    postman: Postman
    supervisor: Supervisor


class Channels:
    def __init__(
        self,
        around: Surroundings,
        keeper: SettingsKeeper,
        models: Models,
        ledger: Ledger,
        deriving: Callable[[Child], Child],
    ) -> None:
        self._database = around.database
        self.wechat = WeChat(around, keeper)
        self.opener = Opener(around, models)
        self.apps: dict[str, App] = {}
        channels: tuple[Channel, ...] = (self.wechat, Qq(around))
        for channel in channels:
            line = Line(around, keeper, channel)
            ledger.add(line)
            postman = Postman(around, line, ledger)
            children = [
                Child(f"{line.name}.line", line.run, line.mailbox),
                deriving(Child(f"{line.name}.postman", postman.run)),
            ]
            self.apps[line.name] = App(line, postman, Supervisor(line.name, children, ration=RATION))
        parked = [app.supervisor.as_child(PARKED_S) for app in self.apps.values()]
        self.supervisor = Supervisor("channels", parked, ration=Ration(restarts=0))

    @property
    def problems(self) -> list[Text]:
        """Only what will not mend itself, such as a login that has expired."""
        reaches = (app.line.reach.value for app in self.apps.values())
        return [reach.why for reach in reaches if reach.state is State.NEEDS_USER and reach.why]

    async def forget(self, _: Selection, said: Words) -> None:
        def erase(db: Connection) -> None:
            outbox.forget(db, said)
            for name in self.apps:
                inbox.forget(db, name, said)
                writes.forget_outlet(db, name)

        await self._database.write(erase)
