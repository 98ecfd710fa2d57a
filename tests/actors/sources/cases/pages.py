from tests.actors.sources.contract import Case
from tests.standins.pages import StandInListing, html

ARTICLE = "web:url:ca76bafb5c0d84fab75ab72a"


def case(folder):
    site = StandInListing()
    return Case(
        links=dict.fromkeys(
            ("https://kiln.example/posts/1", "https://kiln.example/posts/1?spm=list#more"), ARTICLE
        ),
        hosts={"kiln.example": site},
        empty=lambda: site.show(html("")),
        address="kiln.example",
    )
