"""The translated words that Takeout wraps round a title. Only they tell a dislike from a watch."""

from storage.records import EventKind

# (before, after, kind). The only feedback that Takeout records is a dislike.
# Watches come first: in a language that puts its verb last, a title may well begin with "Liked".
_VERBS = (
    ("Watched ", "", EventKind.VIEW),
    ("Viewed ", "", EventKind.VIEW),
    ("Vous avez regardé ", "", EventKind.VIEW),
    ("观看了", "", EventKind.VIEW),
    ("已观看", "", EventKind.VIEW),
    ("觀看了", "", EventKind.VIEW),
    ("已觀看", "", EventKind.VIEW),
    ("Đã xem ", "", EventKind.VIEW),
    ("Has visto ", "", EventKind.VIEW),
    ("Assistiu a ", "", EventKind.VIEW),
    ("Hai guardato ", "", EventKind.VIEW),
    ("", " を視聴しました", EventKind.VIEW),
    ("", " 을(를) 시청했습니다.", EventKind.VIEW),
    ("", " adlı videoyu izlediniz", EventKind.VIEW),
    ("", " angesehen", EventKind.VIEW),
    ("觀看", "", EventKind.VIEW),
    ("Liked ", "", EventKind.LIKE),
    ("A aimé ", "", EventKind.LIKE),
    ("高く評価しました", "", EventKind.LIKE),
    ("低く評価しました", "", EventKind.FEEDBACK),
    ("Disliked ", "", EventKind.FEEDBACK),
    ("N'a pas aimé ", "", EventKind.FEEDBACK),
    ("N’a pas aimé ", "", EventKind.FEEDBACK),
    ("Subscribed to ", "", EventKind.FOLLOW),
    ("Vous vous êtes abonné à ", "", EventKind.FOLLOW),
)


def split_verb(sentence: str) -> tuple[EventKind | None, str]:
    """What was done, and to what. With no known verb, the whole text is kept."""
    sentence = " ".join(sentence.split())
    for before, after, kind in _VERBS:
        if sentence.startswith(before) and sentence.endswith(after):
            return kind, sentence.removeprefix(before).removesuffix(after).strip()
    # With no words at all, nothing suggests that it was more than a watch.
    return None if sentence.strip("*") else EventKind.VIEW, sentence
