"""A skill's tools reach the model only once it has chosen the skill."""

from attrs import frozen

from actors.dialogue.tools import AgentTool, Toolkit
from storage.wording import Text
from tests.actors.dialogue.talking import talker
from tests.standins.friend import Friend, calls, declared, in_turn, results


@frozen
class Nothing:
    pass


def kit(name, *tools):
    async def use(errand, _):
        return f"{name} heard {errand.message}"

    made = [AgentTool(tool, "Does it.", Text.verbatim("…"), Nothing, use) for tool in tools]
    return Toolkit(name, f"All about {name}.", made, f"Be brief about {name}.")


async def test_choosing_a_skill_declares_its_tools_for_that_run_only(tmp_path, autojump_clock):
    choosing = calls(("use_skill", {"name": "weather"}))
    model = Friend(in_turn(choosing, calls(("forecast", {}), ("recall", {"query": "rain"})), "Wet.", "Hi."))
    async with talker(tmp_path, model) as person:
        person.app.tree.dialogue.more_kits = lambda: [
            kit("weather", "forecast", "recall"),
            kit("sea", "tide"),
        ]
        await person.say("Will it rain?")
        await person.say("Thanks, and how are you?")
    first, second, third, next_run = model.asked("agent")
    assert "weather: All about weather." in declared(first)["use_skill"]
    assert "Be brief" not in str(first.body)
    assert declared(second).keys() - declared(first).keys() == {"forecast"}
    assert declared(third) == declared(second)
    assert declared(next_run) == declared(first)
    told, forecast, recalled = results(third)
    assert told.startswith("Be brief about weather.")
    assert forecast == "weather heard Will it rain?"
    assert "weather heard" not in recalled


async def test_an_unknown_skill_is_named_and_a_known_tool_chooses_its_skill(tmp_path, autojump_clock):
    model = Friend(in_turn(calls(("use_skill", {"name": "moon"}), ("tide", {})), "High."))
    async with talker(tmp_path, model) as person:
        person.app.tree.dialogue.more_kits = lambda: [kit("sea", "tide")]
        await person.say("When is the tide?")
    refused, tide = results(last := model.asked("agent")[-1])
    assert refused.startswith("Failed: the skills are ") and "sea" in refused
    assert tide == "sea heard When is the tide?"
    assert "tide" in declared(last)
