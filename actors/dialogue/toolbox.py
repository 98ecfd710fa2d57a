"""The tools of one run. A skill costs one line of the prompt until the agent chooses it."""

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from actors.dialogue.tools import AgentTool, Toolkit
from actors.llm import replies
from actors.llm.calls import Tool
from storage.records import clean_text
from storage.wording import Refusal, Text

CHOOSE = "use_skill"
PLAN = "plan"
CONSULT = "lessons"
MOST_SKILLS = 30
DESCRIPTION_WIDTH = 200


@frozen
class Choice:
    name: str


def made_of(kit: Toolkit) -> str:
    """All that the agent can see of a skill."""
    tools = [(tool.name, tool.description, replies.schema_of(tool.arguments)) for tool in kit.tools]
    return repr((kit.description, kit.instructions, tools))


class Toolbox:
    def __init__(self, core: Sequence[AgentTool[Any]], kits: Sequence[Toolkit]) -> None:
        self._core = core
        self._kits: dict[str, Toolkit] = {}
        for kit in kits:
            if (kit.tools or kit.instructions) and len(self._kits) < MOST_SKILLS:
                self._kits.setdefault(kit.name, kit)
        self._chosen: list[Toolkit] = []

    @property
    def skills(self) -> Sequence[Toolkit]:
        return list(self._kits.values())

    @property
    def declared(self) -> list[Tool]:
        tools = [Tool(t.name, t.description, replies.schema_of(t.arguments)) for t in self._at_hand.values()]
        listed = [f"{kit.name}: {clean_text(kit.description, DESCRIPTION_WIDTH)}" for kit in self.skills]
        choosing = Tool(CHOOSE, " | ".join(["Get a skill's tools.", *listed]), replies.schema_of(Choice))
        return [choosing, *tools] if listed else tools

    def has(self, name: str) -> bool:
        return name in self._at_hand

    def choose(self, name: str) -> Toolkit:
        if (kit := self._kits.get(name.strip())) is None:
            raise Refusal(Text.verbatim(f"the skills are {', '.join(self._kits) or 'none'}."))
        self._chosen = [*(one for one in self._chosen if one is not kit), kit]
        return kit

    def tool(self, name: str) -> AgentTool[Any]:
        """A model may know a tool's name from a description or a lesson. Calling it chooses its skill."""
        if name not in self._at_hand:
            if not (owner := self.skill_of(name)):
                raise Refusal(Text.verbatim("there is no such tool."))
            self.choose(owner)
        return self._at_hand[name]

    def skill_of(self, name: str) -> str:
        """Empty for a core tool, and for a name that nothing has."""
        if any(tool.name == name for tool in self._core):
            return ""
        kits = (*reversed(self._chosen), *self.skills)
        return next((kit.name for kit in kits if any(tool.name == name for tool in kit.tools)), "")

    @property
    def _at_hand(self) -> dict[str, AgentTool[Any]]:
        """No skill can take a core tool's name. Between skills, the one chosen last has it."""
        core = {tool.name: tool for tool in self._core}
        added = {tool.name: tool for kit in self._chosen for tool in kit.tools}
        return core | {
            name: tool for name, tool in added.items() if name not in (*core, CHOOSE, PLAN, CONSULT)
        }
