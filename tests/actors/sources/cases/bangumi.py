"""Bangumi, for the contract suite."""

from tests.actors.sources.contract import Case
from tests.standins.bangumi import HOST, TOKEN, StandInBangumi, collected, subject

KEY = "bangumi:253"


def case(folder):
    site = StandInBangumi([subject(number, f"星际 {number}") for number in range(1, 26)])
    site.collection = [collected(row) for row in site.subjects[:3]]

    def empty():
        site.subjects, site.collection = [], []

    return Case(
        links={
            "https://bgm.tv/subject/253?from=search": KEY,
            "http://bangumi.tv/subject/253/comments": KEY,
            "https://chii.in/subject/253": KEY,
        },
        hosts={HOST: site},
        empty=empty,
        log_out=site.expire_token,
        query="星际",
        has_second_page=True,
        seed="https://bgm.tv/subject/1",
        pasted=TOKEN,
    )
