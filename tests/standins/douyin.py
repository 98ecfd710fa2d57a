"""Douyin's pages, with invented posts in the site's shapes."""

from urllib.parse import urlsplit

from tests.standins.loaded_pages import loaded

ME, CREATOR = "MS4wLjABAAAA-me", "MS4wLjABAAAA_creator"
API = "https://www-hj.douyin.com/aweme/v1/web"


def post_id(number):
    return str(7_300_000_000_000_000_000 + number)


def post(number):
    return {
        "aweme_id": post_id(number),
        "desc": f"三分钟看懂土星环 {number} #天文",
        "create_time": 1_700_000_000 + number,
        "duration": 180_500,
        "author": {"sec_uid": CREATOR, "nickname": "看星星"},
        "video": {"cover": {"url_list": [f"https://p3-pc-sign.douyinpic.com/{number}?x-signature=a%3D"]}},
        "images": None,
        "statistics": {"digg_count": 12, "play_count": 0},
        "text_extra": [{"hashtag_name": "天文"}],
        "video_tag": [{"tag_name": "科普"}],
    }


class Douyin:
    def __init__(self):
        self.numbers = [1, 2, 3]
        self.logged_in = True

    def __call__(self, task):
        bodies = self._load(urlsplit(task.url), task.press)
        if not self.logged_in:
            return loaded(task, *((f"{API}/{path}?a=1", {"status_code": 8}) for path in bodies))
        envelope = {"status_code": 0, "has_more": 0}
        return loaded(task, *((f"{API}/{path}?a=1", envelope | body) for path, body in bodies.items()))

    def _load(self, url, press):
        posts = {"aweme_list": [*map(post, self.numbers)] or None}
        if url.path.startswith("/search/"):
            return {"general/search/single/": {"data": [{"aweme_info": post(n)} for n in self.numbers]}}
        if url.path == "/hot":
            return {
                "hot/search/list/": {"data": {"word_list": [{"word": f"热点 {n}"} for n in self.numbers]}}
            }
        if url.path.startswith("/video/"):
            comments = [
                {"text": f"评论 {n}", "digg_count": n, "user": {"nickname": "路人"}} for n in self.numbers
            ]
            return {
                "aweme/detail/": {"aweme_detail": post(int(url.path[-3:]))},
                "aweme/related/": posts,
                "comment/list/": {"comments": comments or None},
            }
        if url.path != "/user/self":
            return {"tab/feed/" if url.path == "/" else "aweme/post/": posts}
        me = {"user/profile/self/": {"user": {"sec_uid": ME, "nickname": "我"}}}
        if press:
            followed = [{"sec_uid": f"{CREATOR}{n}", "nickname": f"作者 {n}"} for n in self.numbers]
            return me | {"user/following/list/": {"followings": followed}}
        tabs = {"showTab=like": "aweme/favorite/", "showTab=favorite_collection": "aweme/listcollection/"}
        return me | {tabs.get(url.query, "aweme/post/"): posts}
