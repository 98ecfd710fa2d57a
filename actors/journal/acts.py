"""What the user did, in a word or two."""

from storage import archives
from storage.records import Event, EventKind, Verdict
from storage.saved import SavedList
from storage.wording import Text

_DID: dict[str, Text] = {
    EventKind.VIEW: Text("看过", "Viewed"),
    EventKind.CLICK: Text("点开", "Opened"),
    EventKind.SEARCH: Text("搜索", "Searched for"),
    EventKind.LIKE: Text("喜欢", "Liked"),
    EventKind.COIN: Text("投币", "Gave a coin to"),
    EventKind.FAVORITE: Text("收藏", "Saved"),
    EventKind.SHARE: Text("分享", "Shared"),
    EventKind.FOLLOW: Text("关注", "Followed"),
    EventKind.COMMENT: Text("评论", "Commented on"),
    EventKind.DIALOGUE: Text("说过", "Said"),
    EventKind.RESHUFFLE: Text("换一批", "Reshuffled"),
    EventKind.INTEREST: Text("填写兴趣", "Typed the interest"),
    EventKind.EDIT: Text("修改画像", "Edited the profile"),
    Verdict.DISLIKE: Text("不喜欢", "Disliked"),
    Verdict.DISMISS: Text("略过", "Dismissed"),
    Verdict.RETRACTION: Text("撤回", "Took back"),
}
_BROWSED = Text("浏览", "Browsed")
_FOR_LATER = Text("加入稍后再看", "Saved for later")
_ARCHIVED = Text("存档", "Archived")


def what_was_done(event: Event) -> Text:
    if (event.origin, event.kind) == (archives.ORIGIN, EventKind.FAVORITE):
        return _ARCHIVED
    if SavedList.WATCH_LATER in event.details:
        return _FOR_LATER
    return _DID.get(event.verdict or event.kind, _BROWSED)
