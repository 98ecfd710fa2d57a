"""Each site's own requests, and what each must mean. Every list begins with a like, its undoing and a failed like."""

from dataclasses import dataclass

from tests.extension.watching import form
from tests.standins.browsed_sites import CREATOR


@dataclass
class Write:
    url: str
    body: object
    reply: object
    # The acts that it must record, each as "what whom". "open" and "card" are the page's two items.
    means: str = ""
    status: int = 200
    method: str = "POST"
    press: str = "#press"


def _bilibili():
    api, ok, opened, card = "https://api.bilibili.com/x", {"code": 0}, 170001, 111298867365120
    like, deal = f"{api}/web-interface/archive/like", f"{api}/v3/fav/resource/deal"
    dislike, coin = f"{api}/web-interface/feedback/dislike", f"{api}/web-interface/coin/add"
    return [
        Write(like, form(aid=opened, like=1, csrf="SECRET"), ok, "like open"),
        Write(like, form(aid=opened, like=2), ok, "undo-like open"),
        Write(like, form(aid=opened, like=1), {"code": -101}),
        Write(like, form(aid=opened, like=1), ok, status=412),
        Write(like, form(aid=card, like=1), ok, "like card"),
        Write(
            f"{like}/triple",
            form(bvid="BV17x411w7KC"),
            ok | {"data": {"like": True, "coin": False, "fav": True}},
            "like open, favorite open",
        ),
        Write(coin, form(aid=opened), ok | {"data": {"like": False}}, "coin open"),
        Write(deal, form(rid=opened, type=2, add_media_ids=1, del_media_ids=""), ok, "favorite open"),
        Write(deal, form(rid=opened, type=2, add_media_ids=1, del_media_ids=2), ok),
        Write(deal, form(rid=opened, type=2, del_media_ids=2), ok, "undo-favorite open"),
        Write(f"{api}/v2/history/toview/add", form(aid=card), ok, "favorite card"),
        Write(f"{api}/web-interface/share/add", form(aid=opened), ok, "share open"),
        Write(dislike, form(goto="av", id=card, reason_id=1), ok, "dislike card"),
        Write(f"{dislike}/cancel", form(goto="av", id=card, reason_id=1), ok, "undo-dislike card"),
        Write(dislike, form(goto="av", id=card, reason_id=4), ok),
        Write(f"{api}/relation/modify", form(fid=42, act=1), ok, f"follow {CREATOR}"),
        Write(f"{api}/relation/modify", form(fid=42, act=2), ok, f"undo-follow {CREATOR}"),
        Write(f"{api}/relation/modify", form(fid=42, act=5), ok),
        Write(f"{api}/relation/modify", form(fid=43, act=1), ok),
        Write(f"{api}/v2/reply/add", form(type=1, oid=opened, message="好喝"), ok, "comment open 好喝"),
        Write(f"{api}/v2/reply/add", form(type=17, oid=opened, message="动态"), ok),
        Write(f"{api}/v2/dm/post", form(oid=279786, msg="前排"), ok, "comment open 前排"),
    ]


def _xiaohongshu():
    api, ok = "https://edith.xiaohongshu.com/api/sns/web/v1", {"success": True, "code": 0}
    opened, card = "65000000000000000000000a", "65000000000000000000000b"
    return [
        Write(f"{api}/note/like", {"note_oid": opened}, ok, "like open"),
        Write(f"{api}/note/dislike", {"note_oid": opened}, ok, "undo-like open"),
        Write(f"{api}/note/like", {"note_oid": opened}, {"success": False, "code": -100}),
        Write(f"{api}/note/collect", {"note_id": card}, ok, "favorite card"),
        Write(f"{api}/note/uncollect", {"note_ids": card}, ok, "undo-favorite card"),
        Write(f"{api}/user/follow", {"target_user_id": "42"}, ok, f"follow {CREATOR}"),
        Write(f"{api}/comment/post", {"note_id": opened, "content": "好喝"}, ok, "comment open 好喝"),
    ]


def _douyin():
    api, ok = "https://www-hj.douyin.com/aweme/v1/web", {"status_code": 0}
    opened, card, digg = "7400000000000000001", "7400000000000000002", f"{api}/commit/item/digg/"
    return [
        Write(digg, form(aweme_id=opened, type=1), ok | {"is_digg": 0}, "like open"),
        Write(digg, form(aweme_id=opened, type=0), ok | {"is_digg": 1}, "undo-like open"),
        Write(digg, form(aweme_id=opened, type=1), {"status_code": 8}),
        Write(digg, form(aweme_id=opened, type=1), ""),
        Write(f"{api}/aweme/collect/", form(aweme_id=card, action=1), ok, "favorite card"),
        Write(f"{api}/commit/dislike/item/?aweme_id={card}", "", ok, "dislike card"),
        Write(
            f"{api}/commit/follow/user/", form(user_id=4, type=1), ok, f"follow {CREATOR}", press="#byline"
        ),
        Write(f"{api}/comment/publish", form(aweme_id=opened, text="好喝"), ok, "comment open 好喝"),
    ]


def _youtube():
    api, ok = "https://www.youtube.com/youtubei/v1", {"responseContext": {}}
    opened, card = ({"target": {"videoId": f"aaaaaaaaaa{n}"}} for n in (1, 2))
    edit, edited = f"{api}/browse/edit_playlist", ok | {"status": "STATUS_SUCCEEDED"}
    adding = {"playlistId": "PL1", "actions": [{"addedVideoId": "aaaaaaaaaa2"}]}
    removing = {"playlistId": "PL1", "actions": [{"removedVideoId": "aaaaaaaaaa2"}]}
    channel = {"channelIds": ["UC" + "a" * 22]}
    return [
        Write(f"{api}/like/like", opened, ok, "like open"),
        Write(f"{api}/like/removelike", opened, ok, "undo-vote open"),
        Write(f"{api}/like/like", opened, {"error": {"code": 401}}),
        Write(f"{api}/like/dislike", card, ok, "dislike card"),
        Write(edit, adding, edited, "favorite card"),
        Write(edit, adding, ok | {"status": "STATUS_FAILED"}),
        Write(edit, removing, edited, "undo-favorite card"),
        Write(edit, removing | {"playlistId": "WL"}, edited),
        Write(f"{api}/subscription/subscribe", channel, ok, f"follow {CREATOR}", press="#byline"),
        Write(f"{api}/subscription/unsubscribe", channel, ok, f"undo-follow {CREATOR}"),
        Write(f"{api}/comment/create_comment", {"commentText": "好喝"}, ok, "comment open 好喝"),
    ]


def _twitter():
    api, done = "https://x.com/i/api/graphql/abc", {"data": {"favorite_tweet": "Done"}}
    opened, card = ({"variables": {"tweet_id": f"190000000000000000{n}"}} for n in (1, 2))
    posted = {"data": {"create_tweet": {"tweet_results": {"result": {"rest_id": "9"}}}}}
    reply = {"tweet_text": "好喝", "reply": {"in_reply_to_tweet_id": "1900000000000000001"}}
    source, user = {"source_tweet_id": "1900000000000000002"}, {"name": CREATOR, "screen_name": "beans"}
    return [
        Write(f"{api}/FavoriteTweet", opened, done, "like open"),
        Write(f"{api}/UnfavoriteTweet", opened, {"data": {"unfavorite_tweet": "Done"}}, "undo-like open"),
        Write(f"{api}/FavoriteTweet", opened, {"data": {}, "errors": [{"code": 139}]}),
        Write(f"{api}/CreateBookmark", card, {"data": {"tweet_bookmark_put": "Done"}}, "favorite card"),
        Write(f"{api}/CreateRetweet", card, {"data": {"create_retweet": {}}}, "share card"),
        Write(f"{api}/DeleteRetweet", {"variables": source}, {"data": {"unretweet": {}}}, "undo-share card"),
        Write(f"{api}/CreateTweet", {"variables": reply}, posted, "comment open 好喝"),
        Write(f"{api}/CreateTweet", {"variables": {"tweet_text": "我的帖子"}}, posted),
        Write("https://x.com/i/api/1.1/friendships/create.json", form(user_id=4), user, f"follow {CREATOR}"),
    ]


def _zhihu():
    api, opened, card = "https://www.zhihu.com/api/v4", 1900000000000000001, 1900000000000000002
    voters, followers = f"{api}/answers/{opened}/voters", f"{api}/members/beans/followers"
    folders, comments = (
        f"https://api.zhihu.com/collections/contents/article/{card}",
        f"{api}/comment_v5/answers",
    )
    return [
        Write(voters, {"type": "up"}, {"voting": 1}, "like open"),
        Write(voters, {"type": "neutral"}, {"voting": 0}, "undo-vote open"),
        Write(voters, {"type": "up"}, {"error": {"code": 10003}}),
        Write(voters, {"type": "down"}, {"voting": -1}, "dislike open"),
        Write(f"{api}/articles/{card}/voters", {"voting": 1}, {"voting": 1}, "like card"),
        Write(f"{api}/favlists/5/items", {"item_id": card, "item_type": "article"}, {}, "favorite card"),
        Write(
            f"{api}/collections/5/contents?content_id={card}&content_type=article", "", {}, "favorite card"
        ),
        Write(
            f"{api}/collections/5/contents/{card}?content_type=article",
            "",
            {},
            "undo-favorite card",
            method="DELETE",
        ),
        Write(folders, form(remove_collections=5), {"success": True}, "undo-favorite card", method="PUT"),
        Write(followers, "", {"follower_count": 1}, f"follow {CREATOR}"),
        Write(followers, "", {"follower_count": 0}, f"undo-follow {CREATOR}", method="DELETE"),
        Write(f"{comments}/{opened}/comment", {"content": "<p>好喝</p>"}, {"id": "1"}, "comment open 好喝"),
    ]


def _reddit():
    def operation(name, given, means="", *, ok=True, press="#press"):
        body = {"operation": f"Update{name}", "variables": {"input": given}, "csrf_token": "SECRET"}
        reply = {"data": {f"update{name}": {"ok": ok}}}
        return Write(f"{site}/svc/shreddit/graphql", body, reply, means, press=press)

    site, joining = "https://www.reddit.com", {"inputs": [{"subscribeState": "SUBSCRIBED"}]}
    rich = form(content='{"document":[{"e":"par","c":[{"e":"text","t":"好喝"}]}]}')
    posted = {"json": {"errors": [], "data": {"things": [{}]}}}
    return [
        operation("PostVoteState", {"postId": "t3_ab1", "voteState": "UP"}, "like open"),
        operation("PostVoteState", {"postId": "t3_ab1", "voteState": "NONE"}, "undo-vote open"),
        operation("PostVoteState", {"postId": "t3_ab1", "voteState": "UP"}, ok=False),
        operation("PostSaveState", {"postId": "t3_ab2", "saveState": "SAVED"}, "favorite card"),
        operation("SubredditSubscriptions", joining, "follow r/coffee", press="#byline"),
        Write(
            f"{site}/svc/shreddit/t3_ab1/create-comment", rich, "<shreddit-comment x>", "comment open 好喝"
        ),
        Write(f"{site}/api/vote", form(id="t3_ab2", dir=-1), {}, "dislike card"),
        Write(f"{site}/api/vote", form(id="t1_c1", dir=-1), {}),
        Write(f"{site}/api/vote", form(id="t3_ab2", dir=1), "<html>blocked</html>"),
        Write(f"{site}/api/unsave", form(id="t3_ab2"), {}, "undo-favorite card"),
        Write(f"{site}/api/subscribe", form(action="unsub", sr_name="tea"), {}, "undo-follow r/tea"),
        Write(f"{site}/api/comment", form(thing_id="t1_c1", text="同意"), posted, "comment open 同意"),
        Write(f"{site}/api/comment", form(thing_id="t4_m1", text="私信"), posted),
    ]


def _weibo():
    api, ok, opened, card = "https://weibo.com/ajax", {"ok": 1}, "Qyj0ifs0m", 5200000000000002
    user = ok | {"screen_name": CREATOR}
    return [
        Write(f"{api}/statuses/setLike", form(id=opened), ok, "like open"),
        Write(f"{api}/statuses/cancelLike", form(id=opened), ok, "undo-like open"),
        Write(f"{api}/statuses/setLike", form(id=opened), {"ok": -100}),
        Write(f"{api}/statuses/createFavorites", {"id": card}, ok, "favorite card"),
        Write(f"{api}/statuses/destoryFavorites", {"id": card}, ok, "undo-favorite card"),
        Write(f"{api}/statuses/normal_repost", form(id=card), ok, "share card"),
        Write("https://m.weibo.cn/api/attitudes/create", form(id=card), ok, "like card"),
        Write(f"{api}/friendships/create", {"friend_uid": "42"}, user, f"follow {CREATOR}"),
        Write(f"{api}/comments/create", form(id=opened, comment="好喝"), ok, "comment open 好喝"),
    ]


WRITES = {
    made.__name__[1:]: made()
    for made in (_bilibili, _xiaohongshu, _douyin, _youtube, _twitter, _zhihu, _reddit, _weibo)
}
