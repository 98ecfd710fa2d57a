"""A skill's process as the daemon sees it, for virtual time. It speaks the worker's lines, or fails to."""

import json
import math
from urllib.parse import urlencode

import trio

FAULTS = ("crash", "hang", "exit", "garbage")


class StandInSkills:
    """Each has a source, an evaluator that vetoes comets, a presentation and a tool. `faults` are by name."""

    def __init__(self):
        self.faults, self.processes = {}, []

    async def spawn(self, command, variables):
        await trio.lowlevel.checkpoint()
        self.processes.append(_Process(self, command[-2].replace("\\", "/").rpartition("/")[2]))
        return self.processes[-1]

    def alive(self):
        return [process.name for process in self.processes if process.poll() is None]


class _Process:
    def __init__(self, skills, name):
        self.name, self.stdio, self._skills, self._code = name, self, skills, None
        self._say, self._said = trio.open_memory_channel(math.inf)
        site = {"label": name, "address": f"https://{name}.example"}
        tools = [{"name": "ping", "description": "Answers."}]
        self._answer(result={"hooks": ["search", "evaluator", "presentation"], "site": site, "tools": tools})

    def poll(self):
        return self._code

    def kill(self):
        self._code = -9

    async def wait(self):
        await trio.lowlevel.checkpoint()

    aclose = wait

    async def receive_some(self):
        return await self._said.receive()

    async def send_all(self, line):
        await trio.sleep(0.1)
        match json.loads(line):
            case {"hook": "search", "given": [text, page]}:
                self._answer(request={"url": f"/?{urlencode({'q': text, 'page': page})}", "headers": {}})
            case {"text": text}:
                books = json.loads(text)["books"]
                home = f"https://{self.name}.example"
                self._answer(
                    result=[{"url": f"{home}/{b['id']}", "title": f"{b['title']} {self.name}"} for b in books]
                )
            case {"refused": why}:
                self._answer(problem=why)
            case {"hook": "evaluator", "given": items}:
                self._answer(result=[None if "comets" in item["title"] else 0 for item in items])
            case {"hook": "presentation", "given": items}:
                self._answer(result=[self.name] * len(items))
            case {"hook": "tool"}:
                self._answer(result="pong")

    def _answer(self, **message):
        line = {
            None: json.dumps(message).encode() + b"\n",
            "crash": b'{"crash": {"summary": "ValueError", "details": ""}}\n',
            "garbage": b"\xff[\n",
            "exit": b"",
        }.get(self._skills.faults.get(self.name))
        if line is not None:
            self._say.send_nowait(line)
