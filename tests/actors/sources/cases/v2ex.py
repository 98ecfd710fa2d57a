from tests.actors.sources.contract import Case
from tests.standins.v2ex import StandInV2ex

TOPIC = "https://www.v2ex.com/t/1"


def case(folder):
    site = StandInV2ex()
    spellings = (TOPIC, "https://v2ex.com/t/1?p=2#reply12", "https://cn.v2ex.com/amp/t/1")
    return Case(
        links=dict.fromkeys(spellings, "v2ex:1"),
        hosts={"www.v2ex.com": site},
        empty=site.empty,
        seed=TOPIC,
        creator="mei",
    )
