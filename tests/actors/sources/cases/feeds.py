from tests.actors.sources.contract import Case
from tests.standins.feeds import StandInSite

POST = "web:url:b899448569b69d63a1545a9e"


def case(folder):
    site = StandInSite()
    site.publish("Glazing with wood ash", "Sieve it twice.", published_s=1_790_000_000)
    site.publish("An undated note")
    spellings = ("https://blog.example/posts/1", "http://www.blog.example/posts/1/?utm_source=rss#more")
    return Case(
        links=dict.fromkeys(spellings, POST),
        hosts={"blog.example": site},
        empty=site.withdraw_all,
        address="blog.example",
    )
