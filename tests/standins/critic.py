"""What a stand-in model answers when the product asks it to judge, to write reasons or to reflect."""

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
    if '"query"' in call.system or '"probe"' in call.system:
        return "discovery"
    if '"cites"' in call.system:
        return "soul"
    return "expression" if '"why"' in call.system else "evaluation"


def passes_half(title):
    return zlib.crc32(title.lstrip("*").encode()) % 2 == 0


def friendly(title, lead, chinese):
    return (
        f"我猜你会喜欢《{title[:16]}》，点开看看吧。"
        if chinese
        else f"I think you will enjoy “{title[:16]}”, my friend."
    )


def thought(kind, text, cites, name="", sure=9):
    return {"kind": kind, "name": name, "text": text, "cites": cites, "sure": sure}


def observant(events):
    """A portrait and its like, which repeat the titles that they rest on. `events` maps numbers to titles."""
    first, last = events[1], events[len(events)]
    return [
        thought("portrait", f"You are the kind who makes time for {first} and {last}.", [1, len(events)]),
        thought("insight", f"Perhaps {first} helps you unwind.", [1, 2, 3]),
        thought("note", f"Lately it has been {last}.", [len(events)], "content"),
        thought("trait", "curious", [1, 2]),
        thought("near", f"It is close to {first}.", [1], "pottery"),
    ]


def specific(platform, interests):
    """Pairs of an interest's number and a query. `interests` maps numbers to names."""
    return [(number, f"{name} 入门") for number, name in interests.items()]


class Critic(StandInModel):
    """`score` takes a title, and `say` a title, its lead and whether Chinese was asked for."""

    def __init__(
        self, score=lambda title: 8 if passes_half(title) else 3, say=friendly, think=observant, **options
    ):
        super().__init__(self._answer, **options)
        self.score, self.say, self.think, self.plan = score, say, think, specific
        # In inspiration mode: `probe` takes an interest's name, and `mend` is `plan` for the repair.
        self.probe, self.mend = lambda name: [f"{name} 争议", f"{name} 器材"], specific
        # The titles that it was paid to answer for, by job.
        self.titles = {"evaluation": [], "expression": [], "soul": []}

    def calls_for(self, job):
        return [call for call in self.calls if job_of(call) == job]

    def _answer(self, call):
        rows, job = rows_of(call), job_of(call)
        if job == "discovery":
            interests = {number: fields[0] for number, fields in rows.items()}
            if '"probe"' in call.system:
                ideas = [(number, text) for number, name in interests.items() for text in self.probe(name)]
                items = [{"id": n, "interest": i, "probe": text} for n, (i, text) in enumerate(ideas, 1)]
                return json.dumps({"items": items}, ensure_ascii=False)
            plan = self.mend if "left gaps" in call.prompt else self.plan
            platforms = re.findall(r"(?m)^(\w+): \d+ in ", call.prompt)
            planned = [(name, *one) for name in platforms for one in plan(name, interests)[:8]]
            items = [
                {"id": n, "platform": p, "interest": i, "query": q} for n, (p, i, q) in enumerate(planned, 1)
            ]
            return json.dumps({"items": items}, ensure_ascii=False)
        self.titles[job] += [fields[-1 if job == "soul" else 0].lstrip("*") for fields in rows.values()]
        if job == "soul":
            thoughts = self.think({number: fields[-1] for number, fields in rows.items()})
            items = [{"id": number, **one} for number, one in enumerate(thoughts, 1)]
        elif job == "evaluation":
            items = [{"id": number, "score": self.score(fields[0])} for number, fields in rows.items()]
        else:
            chinese = "in Chinese" in call.system
            items = [{"id": number, "why": self.say(*fields, chinese)} for number, fields in rows.items()]
        return json.dumps({"items": items}, ensure_ascii=False, separators=(",", ":"))
