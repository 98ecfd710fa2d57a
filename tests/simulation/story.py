"""Draws the steps of a life from a seed. A longer life begins as the shorter one does."""

import random

from actors.contracts.world import DAY_S, HOUR_S
from tests.samples import TOPICS
from tests.simulation import extension, phones, steps, troubles
from tests.simulation.outside import SITE_FAULTS
from tests.simulation.people import IN_THE_BROWSER
from tests.standins.bilibili import FAULTS

_OTHER_ACTORS = (
    "browser",
    "ledger",
    "syncer",
    "reporter",
    "archivist",
    "host",
    "lessons",
    "vectors",
    "doorkeeper",
)
_SKEWS_S = (30, -30, HOUR_S, -HOUR_S, 2 * DAY_S, -2 * DAY_S, 400 * DAY_S)
_SETTINGS = {"pool.target": (20, 40, 60), "pool.adventure": (0, 1, 4), "language": ("zh", "en", "auto")}
_SAID = ("recommend something", "find 绣球", "remember 火锅", "彗星 was on my mind")


def story(person, seed, days):
    teller = _Teller(person, random.Random(f"story {seed}"))
    return [*(step for day in range(days) for step in teller.day(day)), troubles.Sleep(24 * days)]


class _Teller:
    def __init__(self, person, chance):
        self._person, self._chance, self._one = person, chance, chance.choice
        self._favourite, self._is_clock_wrong = chance.choice(list(TOPICS)), False
        self._sources, self._chooses_on = person.sources, 1

    def day(self, day):
        person, chance = self._person, self._chance
        yield steps.NewDay()
        if chance.random() < 0.03:
            self._favourite = self._one(list(TOPICS))
        if day and chance.random() > person.comes:
            return
        if day:
            yield troubles.Sleep(24 * day + round(chance.uniform(0, 20), 2), shuts_down=chance.random() < 0.1)
        if person.keeps and day >= self._chooses_on:
            self._chooses_on = day + 20
            yield from self._choose_sources()
        if self._is_clock_wrong and chance.random() < 0.6:
            self._is_clock_wrong = False
            yield troubles.SetClock(0)
        for scene in range(3):
            if chance.random() < 0.7:
                yield self._trouble(day)
            yield from self._deeds() if scene else [steps.Reshuffle(chance.randint(4, 12))]
            if pause_s := self._one((0, 0, 1, 8, 60)):
                yield steps.Wait(pause_s)
        yield steps.Wait(12 * 3600 if chance.random() < person.leaves_on else self._one((30, 300, 900)))

    def _choose_sources(self):
        (first, *others), before = self._person.sources, self._sources
        self._sources = (first, *self._chance.sample(others, self._person.keeps - 1))
        changed = (name for name in others if (name in before) != (name in self._sources))
        return [steps.Switch(name, name in self._sources) for name in changed]

    def _weighed(self, *choices):
        weights, made = zip(*choices, strict=True)
        return self._chance.choices(made, weights)[0]

    def _deeds(self):
        """Some only show a bug with what follows them."""
        match deed := self._deed():
            case steps.Block() | steps.Edit():
                return [deed, steps.Reshuffle(12)]
            case steps.AnswerAgain(back):
                return [steps.Answer(back, "like"), steps.Answer(back, "dismiss"), steps.AnswerAgain(1)]
            case steps.Forget(source="client"):
                return [steps.Watch("天文", "like"), steps.Wait(3), steps.Reshuffle(6), deed]
        return [deed]

    def _deed(self):
        person, one, back = self._person, self._one, self._chance.randrange(6)
        topic = one([self._favourite, one(list(TOPICS))])
        app = one(person.chat_apps or [""])
        return self._weighed(
            (6, steps.Reshuffle(self._chance.randint(1, 15))),
            (14, steps.Answer(back // 2, one(["like", "like", "dislike", "dismiss", "retraction"]))),
            (4, steps.AnswerAgain(back)),
            (12, steps.Watch(topic, one(["view", "like", "favorite"]), one(["", "twice", "late"]))),
            (4, steps.Save(back // 2, one(["favorite", "watch_later"]))),
            (5, steps.OpenToday(one([False, False, True]))),
            (3, steps.Look()),
            (1, steps.Import(topic)),
            (2, steps.Interest(topic, one([True, True, False]))),
            (2, steps.Switch(one(person.sources), one([True, True, True, False]))),
            ("bilibili" in person.sources, steps.LogIn()),
            (4, steps.Say(one(_SAID))),
            (1, steps.Edit(one(["likes", "dislikes"]), "add", one(["饺子", "扣篮", "月季"]))),
            (1, steps.Edit("core.core_traits", one(["add", "remove"]), "curious")),
            (2, steps.AnswerWhatWaits(one([True, False]))),
            (1.5, steps.Forget(word=one(steps.FORGETTABLE))),
            (1.5, steps.Forget(source=one(["bookmarks", "client", "client"]))),
            (1, steps.Adventure(back)),
            (2, steps.Block(one(TOPICS["天文"].split()[:3]))),
            (
                8 * person.writes,
                steps.Write(one(["comment", "message"]), one([None, "lost", "dropped", "502", 12002])),
            ),
            (16 * bool(app), steps.Text(app, one(["", *phones.MISHAPS]))),
            (
                4 * bool(app),
                steps.Text(app, one(["", *phones.MISHAPS]), one(["recommend something", "status"])),
            ),
        )

    def _trouble(self, day):
        person, one = self._person, self._one
        soon, times = int(2 ** self._chance.uniform(0, 8)), self._chance.randint(1, 4)
        actors = [
            *(name for name in steps.ACTORS if name.partition(".")[0] not in steps.SOURCES),
            *_OTHER_ACTORS,
            *(f"{one(self._sources)}{part}" for part in ("", ".link", ".producer") * 2),
            *(
                f"{app}.{part}"
                for app in person.chat_apps
                for part in ("line", "postman", "answerer", "herald")
            ),
        ]
        sites = [name for name in self._sources if name not in (*IN_THE_BROWSER, "catalog")]
        key = one(list(_SETTINGS))
        trouble = self._weighed(
            (10, troubles.Kill(one(actors), soon)),
            (4, troubles.Kill(one(["keeper", "journal", "ledger"]), soon)),
            (1, troubles.Restart()),
            (3, troubles.PowerCut(soon)),
            (3, troubles.DiskFills(soon, one([1, 20, 200]))),
            # A clock set back before the account's history was watched would make that history a new act.
            (2 * (day > 2), troubles.SetClock(int(one(_SKEWS_S)))),
            (2, troubles.EditSettings(key, one(_SETTINGS[key]))),
            (1, troubles.BreakSettings(one([1, 100]))),
            (3 * ("bilibili" in sites), troubles.BilibiliFails(one(FAULTS), times)),
            (4, troubles.SiteFails(one(sites), one(SITE_FAULTS), times)),
            (4 * person.has_extension, troubles.BrowserFails(one(extension.MISHAPS), times)),
            (
                4 * person.has_model,
                troubles.ModelFails(one([401, 429, 500, "hang", "page", "no balance"]), times),
            ),
            (2 * person.has_model, troubles.ModelSlows(one([3, 3, 50]))),
            (2 * person.has_vectors, troubles.EmbedderFails(one(["503", "hang", "garbage", "nan"]))),
        )
        self._is_clock_wrong |= isinstance(trouble, troubles.SetClock)
        return trouble
