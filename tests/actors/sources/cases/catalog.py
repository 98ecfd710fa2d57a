import json

from tests.actors.sources.contract import Case

LINES = [
    {"id": "BV17x411w7KC", "title": "手冲咖啡入门", "published": "2026-01-31T08:00:00Z"},
    {"url": "https://blog.example/posts/1", "title": "Glazing", "cover": "https://blog.example/1.jpg"},
]


def case(folder):
    file = folder / "catalogue.jsonl"
    file.write_text("\n".join(map(json.dumps, LINES)), encoding="utf-8")
    return Case(
        links={"https://www.bilibili.com/video/av170001": "bilibili:BV17x411w7KC"},
        empty=lambda: file.write_bytes(b""),
        address=str(file),
    )
