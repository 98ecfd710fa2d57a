"""What a stand-in model answers when the product asks it to judge candidates or to write reasons."""

import json
import re
import zlib

from tests.standins.llm import StandInModel

MODEL_SETTINGS = """
[llm]
chain = ["main"]
[llm.instances.main]
base_url = "{url}/v1"
model = "small"
context_tokens = 32000
"""
IN_PROCESS = MODEL_SETTINGS.format(url="https://model.example")


def rows_of(call):
    """The fields of each numbered row, by its number."""
    return {
        int(number): fields.split("|") for number, fields in re.findall(r"(?m)^(\d+)\|(.*)$", call.prompt)
    }


def job_of(call):
    return "expression" if '"why"' in call.system else "evaluation"


def passes_half(title):
    return zlib.crc32(title.lstrip("*").encode()) % 2 == 0


def friendly(title, lead, chinese):
    return (
        f"我猜你会喜欢《{title[:16]}》，点开看看吧。"
        if chinese
        else f"I think you will enjoy “{title[:16]}”, my friend."
    )


class Critic(StandInModel):
    """`score` takes a title, and `say` a title, its lead and whether Chinese was asked for."""

    def __init__(self, score=lambda title: 8 if passes_half(title) else 3, say=friendly, **options):
        super().__init__(self._answer, **options)
        self.score, self.say = score, say
        # The titles that it was paid to answer for, by job.
        self.titles = {"evaluation": [], "expression": []}

    def calls_for(self, job):
        return [call for call in self.calls if job_of(call) == job]

    def _answer(self, call):
        rows, job = rows_of(call), job_of(call)
        self.titles[job] += [fields[0].lstrip("*") for fields in rows.values()]
        if job == "evaluation":
            items = [{"id": number, "score": self.score(fields[0])} for number, fields in rows.items()]
        else:
            chinese = "in Chinese" in call.system
            items = [{"id": number, "why": self.say(*fields, chinese)} for number, fields in rows.items()]
        return json.dumps({"items": items}, ensure_ascii=False, separators=(",", ":"))
