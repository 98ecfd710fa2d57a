"""`rank`: the daemon's ranker over files, one person at a time and with no home."""

import json
import random
import sys
from pathlib import Path

import typer

from actors.taste.background import Background
from actors.taste.ranker import fit
from gateway.cli.rank_files import Person, read_items, read_people
from gateway.cli.terminal import progress_display
from storage.wording import Refusal, Text, system_language

# A larger pool is sampled, which bounds the time of each fit.
LARGEST_BACKGROUND = 8000


def rank(items_file: Path, users_file: Path) -> None:
    language = system_language()
    try:
        items = read_items(items_file)
        people = read_people(users_file, items)
    except Refusal as refusal:
        print(refusal.text.say(language), file=sys.stderr)
        raise typer.Exit(1) from None
    sample = random.Random(0).sample(sorted(items), min(len(items), LARGEST_BACKGROUND))
    background = Background.of([items[name] for name in sample])
    message = Text("正在排序…", "Ranking…").say(language)
    with progress_display() as show:
        for done, person in enumerate(people):
            show([{"message": message, "fraction": done / len(people)}])
            print(json.dumps({"user": person.name, "ranking": _ranking(person, background)}), flush=True)


def _ranking(person: Person, background: Background) -> list[str]:
    now_s = max((entry.effective_s for entry in person.history), default=0.0)
    scores = fit(person.history, background, len(person.history), now_s).score(person.candidates)
    names = (item.identity.content_id for item in person.candidates)
    # Ties go by id, so that the order in which candidates are given means nothing.
    return [name for _, name in sorted(zip((-scores).tolist(), names, strict=True))]
