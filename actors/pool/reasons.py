"""A card's evidence in words, with no model. Each sentence says only what the evidence holds."""

from actors.taste.words import shortened
from storage.records import Basis, Evidence, How, Recommendation
from storage.wording import Text

SUBJECT_WIDTH = 56

_DID = {
    Basis.LIKED: Text("喜欢过", "liked"),
    Basis.SAVED: Text("收藏过", "saved"),
    Basis.WATCHED: Text("看过", "viewed"),
}
_SAME_CREATOR = (
    Text(
        "你{did}{creator}的《{subject}》，再来一个。",
        "You {did} “{subject}” by {creator}. Here is another.",
    ),
    Text(
        "和你{did}的《{subject}》一样，出自{creator}。",
        "Also from {creator}, whose “{subject}” you {did}.",
    ),
    Text(
        "你{did}《{subject}》，这个也是{creator}做的。", "More from {creator}, since you {did} “{subject}”."
    ),
)
_SAME_TOPIC = (
    Text("和你{did}的《{subject}》一样是{topic}。", "More on {topic}, like “{subject}”, which you {did}."),
    Text("你{did}《{subject}》，再来点{topic}。", "You {did} “{subject}”, and this is {topic} too."),
    Text("也是{topic}，接着你{did}的《{subject}》看。", "Another {topic} pick to follow “{subject}”."),
)
_RESEMBLES = (
    Text("因为你{did}《{subject}》。", "Because you {did} “{subject}”."),
    Text("顺着你{did}的《{subject}》找到的。", "Picks up from “{subject}”, which you {did}."),
    Text("你{did}《{subject}》，这个可能也合口味。", "You {did} “{subject}”, so this may suit you too."),
)
_NEAR_PHRASE = (
    Text("讲到了{words}，离你的“{subject}”不远。", "It touches on {words}, not far from your “{subject}”."),
    Text("你提过“{subject}”，这个和{words}有关。", "You mentioned “{subject}”, and this involves {words}."),
)
_SAME_MEANING = (
    Text("换了一种语言，意思和{thread}很近。", "In another language, and close in meaning to {thread}."),
    Text("顺着{thread}，找到一个另一种语言的。", "A find in another language, following {thread}."),
)
_A_STEP_AWAY = (
    Text("往{topic}那边走一步，线索是{thread}。", "A step into {topic}, by way of {thread}."),
    Text(
        "你不常看{topic}，不过它和{thread}沾边。",
        "You seldom go for {topic}, but it has a link with {thread}.",
    ),
)
_A_CHANGE = (Text("换换口味，线索是{thread}。", "Something different, by way of {thread}."),)
_THREADS = {
    Basis.INTEREST: Text("你的兴趣“{subject}”", "your interest in “{subject}”"),
    Basis.SEARCHED: Text("你搜过的“{subject}”", "your search for “{subject}”"),
    Basis.FOLLOWED: Text("你关注的{subject}", "{subject}, whom you follow"),
    Basis.SUBSCRIBED: Text("你订阅的“{subject}”", "your subscription “{subject}”"),
}
_PAST_THREAD = Text("你{did}的《{subject}》", "“{subject}”, which you {did}")
_BY_BASIS = {
    Basis.INTEREST: (
        Text("你说过对“{subject}”感兴趣。", "You said you are into “{subject}”."),
        Text("为你的兴趣“{subject}”挑的。", "Picked for your interest in “{subject}”."),
        Text("你想看“{subject}”，试试这个。", "You asked for “{subject}”. Try this one."),
    ),
    Basis.SEARCHED: (
        Text("你搜过“{subject}”。", "You searched for “{subject}”."),
        Text("接着你搜过的“{subject}”。", "Following up on your search for “{subject}”."),
    ),
    Basis.SAID: (Text("你让我找“{subject}”。", "You asked me to find “{subject}”."),),
    Basis.FOLLOWED: (
        Text("来自你关注的{subject}。", "From {subject}, whom you follow."),
        Text(
            "你关注了{subject}，记录里还没有这一个。",
            "You follow {subject}, and this is not in your history.",
        ),
    ),
    Basis.SUBSCRIBED: (
        Text("来自你订阅的“{subject}”。", "From “{subject}”, which you subscribe to."),
        Text("你订阅的“{subject}”里的一篇。", "An entry in your subscription “{subject}”."),
    ),
    Basis.EXPLORING: (
        Text("不在你已知的口味里，换个方向看看。", "Outside the tastes I know of, for a change."),
        Text(
            "你的记录里没有类似的，也许是个新发现。", "Nothing in your history points here. It may be a find."
        ),
    ),
}


_LIFTED_BY = {
    Basis.INTEREST: Text("你填写的兴趣“{subject}”", "Your interest in “{subject}”"),
    Basis.SEARCHED: Text("你搜过“{subject}”", "Your search for “{subject}”"),
    Basis.SAID: Text("你让我找“{subject}”", "You asked me to find “{subject}”"),
    Basis.FOLLOWED: Text("你关注了{subject}", "You follow {subject}"),
    Basis.SUBSCRIBED: Text("你订阅了“{subject}”", "You subscribe to “{subject}”"),
}
_PAST_ITEM = Text("你{did}《{subject}》", "You {did} “{subject}”")
_EXPLORES = Text("这是留给探索的位置，不在你常看的主题里。", "This slot explores outside your usual topics.")
_JUDGED = Text("你的模型给了 {points} 分（满分 10）。", "Your model gave it {points} out of 10.")
_FOUND = {
    How.BROWSED: Text("从{source}里挑出来的。", "Picked from {source}."),
    How.SEARCHED: Text("在{source}搜索“{subject}”找到的。", "Found by searching {source} for “{subject}”."),
    How.RELATED: Text(
        "{source}把它列为《{subject}》的相关内容。", "{source} lists it as related to “{subject}”."
    ),
    How.UPLOADS: Text("来自{subject}在{source}的最新作品。", "Among the latest from {subject} on {source}."),
    How.FEED: Text("来自你在{source}的动态。", "From your own feed on {source}."),
    How.MENTIONED: Text(
        "有人在《{subject}》的评论里推荐了它。", "Someone recommended it in the comments on “{subject}”."
    ),
    How.RANKING: Text("来自{source}的排行榜。", "From a ranking on {source}."),
}


def in_full(card: Recommendation, source: Text) -> list[Text]:
    """Each thing that lifted the card, and then how it was found."""
    lifted = [
        _LIFTED_BY.get(evidence.basis, _PAST_ITEM).fill(
            did=_DID.get(evidence.basis, ""), subject=evidence.subject
        )
        for evidence in (card.evidence, *card.evidence.also)
        if evidence.basis is not Basis.EXPLORING
    ]
    return [
        *([_EXPLORES] if card.evidence.exploring else []),
        *lifted,
        *([] if card.score is None else [_JUDGED.fill(points=round(10 * card.score))]),
        _FOUND[card.route.how].fill(source=source, subject=card.route.subject),
    ]


def reason(card: Recommendation) -> Text:
    """The model's words in the language that it wrote them in, and ours otherwise."""
    local = _local_reason(card)
    return Text(card.written.get("zh", local.zh), card.written.get("en", local.en))


def past_thread(evidence: Evidence) -> Text:
    """What a card rests on, as part of a sentence."""
    did, subject = _DID.get(evidence.basis, ""), shortened(evidence.subject, SUBJECT_WIDTH)
    return _THREADS.get(evidence.basis, _PAST_THREAD).fill(did=did, subject=subject)


def _local_reason(card: Recommendation) -> Text:
    evidence = card.evidence
    did, subject = _DID.get(evidence.basis, ""), shortened(evidence.subject, SUBJECT_WIDTH)
    thread = past_thread(evidence)
    if evidence.exploring and evidence.basis is not Basis.EXPLORING:
        steps = _A_STEP_AWAY if card.item.topic else _A_CHANGE
        # One card in ten explores, so it is the tens that tell neighbours apart.
        return steps[card.id // 10 % len(steps)].fill(topic=card.item.topic, thread=thread)
    wordings = _wordings(evidence)
    # By number, so that neighbours differ and a card always reads the same.
    return wordings[card.id % len(wordings)].fill(
        did=did,
        subject=subject,
        thread=thread,
        creator=evidence.shared_creator,
        topic=evidence.shared_topic,
        words=evidence.shared_words,
    )


def _wordings(evidence: Evidence) -> tuple[Text, ...]:
    if evidence.shared_meaning:
        return _SAME_MEANING
    if evidence.shared_creator:
        return _SAME_CREATOR
    if evidence.shared_topic:
        return _SAME_TOPIC
    if evidence.shared_words:
        return _NEAR_PHRASE
    return _BY_BASIS.get(evidence.basis, _RESEMBLES)
