from tests.actors.sources.contract import Case
from tests.standins.discourse import StandInDiscourse

TOPIC = "web:url:d74c7ec59ce227f06631b85a"


def case(folder):
    forum = StandInDiscourse()
    return Case(
        links=dict.fromkeys(
            ("https://forum.example/t/topic/1", "http://forum.example/t/topic/1/#post_2"), TOPIC
        ),
        hosts={"forum.example": forum},
        empty=forum.empty,
        query="kiln",
        has_second_page=True,
        address="forum.example",
    )
