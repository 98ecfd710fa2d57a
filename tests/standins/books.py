"""The invented book site of the tutorial in docs/reference/skills.md."""

from tests.standins.json_site import JsonSite, as_json

WORDS = "comets planets stars moons galaxies orbits nebulae telescopes eclipses quasars pulsars meteors"


class StandInBooks(JsonSite):
    def reply(self, path, query):
        subject, page = query.get("q", "gardening"), int(query.get("page", 1))
        first = 100 * sum(f"{path}{subject}".encode())
        books = [
            {
                "id": first + number,
                "title": f"{subject}: {word}",
                "blurb": f"All about {word}.",
                "writer": f"Writer {number}",
                "shelf": subject,
                "pages": 100 if number % 2 else 400,
            }
            for number, word in enumerate(WORDS.split())
        ]
        return as_json({"books": books if page == 1 else []})
