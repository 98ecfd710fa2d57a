"""What the tests of lessons have in common."""

from attrs import frozen

from actors.dialogue.tools import AgentTool, Toolkit
from actors.memory.lessons.choosing import HEADING
from gateway.operations import table
from storage.wording import Text


@frozen
class Nothing:
    pass


def kit(use, instructions="Be brief."):
    tool = AgentTool("forecast", "Tomorrow's.", Text.verbatim("…"), Nothing, use)
    return Toolkit("weather", "Tell the weather.", [tool], instructions)


async def texts(app, **request):
    return [lesson["text"] for lesson in (await app(table.LESSONS, **request))["items"]]


async def retired(app):
    lessons = (await app(table.LESSONS, retired=True))["items"]
    return {lesson["text"]: lesson["retired"] for lesson in lessons if lesson["retired"]}


def offered(text):
    """The lessons in a prompt or in a tool's result."""
    return [line[2:] for line in text.partition(HEADING)[2].splitlines() if line.startswith("- ")]


def sharing_with(url, key, namespace=""):
    return (
        f'openviking.base_url = "{url}"\nopenviking.api_key = "{key}"\nopenviking.namespace = "{namespace}"\n'
    )
