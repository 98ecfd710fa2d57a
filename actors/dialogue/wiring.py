"""Wires the dialogue's actors together. The hands go to the settlement worker, and no one else keeps them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from attrs import frozen

from actors.contracts.surroundings import Surroundings
from actors.dialogue.agent import Outfit
from actors.dialogue.archive_tools import archive_kit, archive_links
from actors.dialogue.built_in_tools import built_in_tools
from actors.dialogue.by_rule import Reach
from actors.dialogue.context import Briefer
from actors.dialogue.conversation import Conversation
from actors.dialogue.finder import Finder
from actors.dialogue.hands import Aftermath, Hands
from actors.dialogue.host import Host
from actors.dialogue.reading import Reader
from actors.dialogue.replier import Replier
from actors.dialogue.settlement import Settler
from actors.dialogue.skill_tools import OwnKits
from actors.dialogue.social_tools import social_kit
from actors.dialogue.stage import Stage
from actors.dialogue.toolbox import made_of
from actors.dialogue.tools import Toolkit
from actors.dialogue.video_tools import video_kit
from actors.dialogue.workspace import Workspace
from actors.library.wiring import Library
from actors.llm.models import Models
from actors.memory.lessons.keeper import Lessons
from actors.memory.recall import Recall
from actors.pool.keeper import PoolKeeper
from actors.settings.keeper import SettingsKeeper
from actors.soul.profiler import Profiler
from actors.sources.link import Link
from storage.home import Home
from supervision.supervisor import Child

# The tree may not import the hands itself.
__all__ = ["Aftermath", "Dialogue", "Neighbours"]

PARKED_S = 60.0


@frozen
class Neighbours:
    settings: SettingsKeeper
    models: Models
    profiler: Profiler
    keeper: PoolKeeper
    recall: Recall
    lessons: Lessons
    library: Library
    links: Mapping[str, Link]


class Dialogue:
    def __init__(self, around: Surroundings, home: Home, others: Neighbours, aftermath: Aftermath) -> None:
        profile, workspace, reader = others.profiler.profile, Workspace(home.workspace), Reader(others.models)
        self._reader = reader
        self.stage = Stage(around.news)
        hands = Hands(
            around,
            self.stage,
            (others.profiler, others.keeper.rulebook),
            workspace,
            aftermath,
            others.library,
        )
        self.settler = Settler(around, hands, reader, others.models.standing, others.settings.held)
        finder = Finder(around, others.keeper, others.links)
        tools = built_in_tools(around, finder, others.recall, workspace)
        own = self._own_kits = OwnKits(around, finder, others.links, tools)
        self.kits = [
            video_kit(around, others.library),
            archive_kit(around, others.library),
            social_kit(others.library),
        ]
        # Asked at each run, so that a skill counts from the moment it is enabled.
        self.more_kits: Callable[[], Sequence[Toolkit]] = tuple
        lessons = others.lessons
        lessons.skills = lambda: {kit.name: made_of(kit) for kit in reversed(self._all_kits())}
        outfit = Outfit(
            around, others.models, reader, self.settler, self.stage, own.core_tools, self._all_kits, lessons
        )
        briefer = Briefer(around, profile, others.recall, others.models, lessons)
        archiving = partial(archive_links, others.library)
        reach = Reach(profile, briefer, finder, workspace, own.look_up, archiving, others.library.viewer)
        self.conversation = Conversation(outfit, Replier(outfit, reach, others.keeper, home.runs))
        self._host = Host(around, profile, self.settler)

    def _all_kits(self) -> Sequence[Toolkit]:
        return self._own_kits.along_with([*self.kits, *self.more_kits()])

    @property
    def has_model(self) -> bool:
        return self._reader.has_model

    def children(self) -> list[Child]:
        return [
            Child("settler", self.settler.run, self.settler.mailbox, PARKED_S),
            Child("conversation", self.conversation.run, self.conversation.mailbox, PARKED_S),
            Child("host", self._host.run, park_s=PARKED_S),
        ]
