"""What Bilibili's answer to a write means."""

from actors.contracts.source import LoggedOut, Trouble
from actors.contracts.writing import Declined
from actors.sources.platforms.bilibili.answers import (
    LOG_IN_AGAIN,
    NOT_LOGGED_IN,
    SUSPENDED,
    Answer,
    challenge,
)
from storage.wording import Text
from storage.writes import Hindrance

_WRONG_CSRF = -111
_CAPTCHA = 12015
_TOO_FAST = {
    21020: Text("私信发得太快了。", "Messages are being sent too fast."),
    21046: Text("私信太频繁，要等 24 小时。", "Too many messages. Bilibili asks for a wait of 24 hours."),
}
_GONE = Text("这个视频已经不存在了。", "That video is no longer there.")
_CLOSED = Text("这个视频关闭了评论。", "That video's comments are closed.")
_TOO_LONG = Text("内容太长了。", "It is too long.")
_REFUSALS = {
    -102: SUSPENDED,
    -400: Text("哔哩哔哩认为请求有误。", "Bilibili did not accept the request."),
    -403: Text("这个账号没有权限这么做。", "This account is not allowed to do that."),
    -404: _GONE,
    10003: _GONE,
    11010: _GONE,
    11203: Text("哔哩哔哩上的收藏夹已满。", "The folder on Bilibili is full."),
    90001: Text("哔哩哔哩的稍后再看已满。", "Your watch-later list on Bilibili is full."),
    90003: _GONE,
    12002: _CLOSED,
    12052: _CLOSED,
    12003: Text("这条评论不允许回复。", "That comment cannot be replied to."),
    12006: Text("要回复的评论已经不存在了。", "The comment to reply to is no longer there."),
    12016: Text("哔哩哔哩认为评论含有敏感内容。", "Bilibili considers the comment sensitive."),
    12025: _TOO_LONG,
    12035: Text("UP 主已把你拉黑。", "The uploader has blocked you."),
    12051: Text("你已经发过同样的评论。", "You have posted that comment already."),
    21007: _TOO_LONG,
    21015: Text("发私信需要账号绑定手机号。", "Sending messages needs a phone number on the account."),
    21026: Text("不能给自己发私信。", "You cannot message yourself."),
    21047: Text(
        "对方回复或关注你之前，只能发一条私信。",
        "You may send only one message until they answer or follow you.",
    ),
    25003: Text("对方的隐私设置不接收你的私信。", "Their privacy settings refuse your messages."),
    25005: Text("你已把对方拉黑。", "You have blocked them."),
}


def check_accepted(answer: Answer) -> None:
    """A code that we do not know may be the server's own trouble, after which the write is unknown."""
    code = answer.code
    if code in (NOT_LOGGED_IN, _WRONG_CSRF):
        raise LoggedOut(LOG_IN_AGAIN)
    if code == _CAPTCHA:
        raise challenge()
    if code in _TOO_FAST:
        raise Declined(_TOO_FAST[code], Hindrance.RATE_LIMITED)
    if code in _REFUSALS:
        raise Declined(_REFUSALS[code])
    if code != 0:
        raise Trouble(Text(f"哔哩哔哩返回了错误码 {code}。", f"Bilibili answered with code {code}."))
