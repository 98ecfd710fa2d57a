"""Every tool, and the profile."""

from gateway.bridge.declaring import Call, Json
from gateway.bridge.mcp import library_tools, memory_tools
from gateway.bridge.mcp.tool import of_skill
from gateway.bridge.skills import SKILLS
from gateway.operations import table

# An effect says that these write, but not how. A message can ask for a memory to be forgotten, so chats count.
_OVERWRITING = (
    "edit-profile",
    "chat",
    "respond-delight",
    "respond-interest-probe",
    "respond-avoidance-probe",
)
_REPEATABLE = ("submit-feedback", "save-local")

_OF_SKILLS = (
    of_skill(one, overwrites=one.command in _OVERWRITING, is_repeatable=one.command in _REPEATABLE)
    for one in SKILLS
)
TOOLS = {tool.name: tool for tool in (*_OF_SKILLS, *memory_tools.TOOLS, *library_tools.TOOLS)}


async def profile(call: Call) -> Json:
    """What stands. Guesses that wait for the user's word are left out."""
    summary = await call(table.PROFILE)
    trees = {
        tree: [
            {
                "field": one["domain"],
                "weight": one["weight"],
                "specifics": [leaf["name"] for leaf in one["specifics"]],
            }
            for one in summary[tree]
        ]
        for tree in ("likes", "dislikes")
    }
    about = {
        topic["target"]: [{"text": one["text"], "said_by": one["author"]} for one in topic["statements"]]
        for topic in summary["topics"]
        if topic["statements"]
    }
    return {"initialized": summary["initialized"], **trees, "about": about}
