"""All that a skill imports. These names keep working in later releases. See docs/reference/skills.md."""

from actors.skills.authoring import VETO, Item, Page, Problem, Search, Skill, Source, Taste, Web

__all__ = ["VETO", "Item", "Page", "Problem", "Search", "Skill", "Source", "Taste", "Web"]
