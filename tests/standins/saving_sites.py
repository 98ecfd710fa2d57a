"""Item pages whose save controls toggle, as the real ones do. Each also holds a neighbour's control."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.standins.browsed_sites import BrowsedSite, browsed_sites

# Like the sites, it shows the change before it has an answer.
_SCRIPT = """<script>
const views = {views};
let isSaved = {is_saved}, isOpen = false;
function draw() {{
  const view = views[Number(isSaved)];
  document.querySelector("#app").setHTMLUnsafe(view.page + (isOpen ? view.dialog : ""));
}}
function openDialog() {{ fetch("/opened"); isOpen = true; draw(); }}
function toggle() {{
  const [url, body] = views[Number(isSaved)].request;
  {send}({{ url, method: "POST", body }});
  isSaved = !isSaved;
  draw();
}}
function wrong() {{ fetch("/wrong", {{ method: "POST" }}); }}
draw();
</script>"""


@dataclass
class SavingSite:
    site: BrowsedSite
    # From whether it is saved, to its `page`, any `dialog`, and the `request` that a press sends.
    view: Callable
    receipt: dict
    # From this site, to what it tells its user of themselves: by path, JSON or else markup for the page.
    own_pages: Callable
    user: str = "me"
    is_saved: bool = False
    keeps_saves: bool = True
    dialogs_opened: int = 0
    # Replacements in its markup, for a page that is not as expected.
    altered: dict = field(default_factory=dict)

    def __post_init__(self):
        self.site.answer_with(self.receipt)

    async def __call__(self, scope, receive, send):
        if scope["method"] == "POST" and scope["path"] != "/wrong" and self.keeps_saves:
            self.is_saved = not self.is_saved
        self.dialogs_opened += scope["path"] == "/opened"
        views = json.dumps([{"dialog": "", **self.view(on)} for on in (False, True)], ensure_ascii=False)
        for old, new in self.altered.items():
            views = views.replace(old, new)
        how = "byXhr" if self.site.uses_xhr else "byFetch"
        script = _SCRIPT.format(views=views, is_saved=json.dumps(self.is_saved), send=how)
        own = self.own_pages(self).get(scope["path"], "") if scope["method"] == "GET" else ""
        if isinstance(own, dict):
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": json.dumps(own).encode()})
        else:
            self.site.body = own or f'<div id="app"></div>{script}'
            await self.site(scope, receive, send)


def _xiaohongshu(on):
    return {
        "page": f"""<span class="collect-wrapper" onclick="wrong()"><svg><use href="#collect"/></svg></span>
        <div id="noteContainer"><span class="collect-wrapper" onclick="toggle()">
        <svg><use xlink:href="#collect{"ed" * on}"/></svg></span></div>""",
        "request": [
            f"https://edith.xiaohongshu.com/api/sns/web/v1/note/{'un' * on}collect",
            json.dumps({"note_id": "65000000000000000000000a"}),
        ],
    }


def _douyin(on):
    def video(number, state, press):
        return f"""<div data-e2e="feed-active-video" data-e2e-vid="740000000000000000{number}">
        <div data-e2e="video-player-collect" data-e2e-state="video-player-{state}" onclick="{press}()"></div></div>"""

    return {
        "page": video(2, "no-collect", "wrong") + video(1, "is-collected" if on else "no-collect", "toggle"),
        "request": ["/aweme/v1/web/aweme/collect/", f"aweme_id=7400000000000000001&action={int(not on)}"],
    }


def _youtube(on):
    def row(name, is_on, press):
        return f"""<toggleable-list-item-view-model><button aria-pressed="{json.dumps(is_on)}" onclick="{press}()">
        <span class="ytListItemViewModelTitle">{name}</span></button></toggleable-list-item-view-model>"""

    action = {"removedVideoId" if on else "addedVideoId": "aaaaaaaaaa1"}
    return {
        "page": """<ytd-watch-flexy video-id="aaaaaaaaaa1"><ytd-watch-metadata>
        <button aria-label="Save to playlist" onclick="openDialog()"></button>
        </ytd-watch-metadata></ytd-watch-flexy>""",
        "dialog": row("Music", False, "wrong") + row("Watch later", on, "toggle"),
        "request": [
            "/youtubei/v1/browse/edit_playlist",
            json.dumps({"playlistId": "WL", "actions": [action]}),
        ],
    }


def _twitter(on):
    def post(number, state, press):
        return f"""<article data-testid="tweet"><a href="/a/status/190000000000000000{number}"><time>2h</time></a>
        <a href="/a/status/1900000000000000001">Quoted</a>
        <button data-testid="{state}" onclick="{press}()"></button></article>"""

    return {
        "page": post(2, "bookmark", "wrong") + post(1, "removeBookmark" if on else "bookmark", "toggle"),
        "request": [
            f"/i/api/graphql/abc/{'Delete' if on else 'Create'}Bookmark",
            json.dumps({"variables": {"tweet_id": "1900000000000000001"}}),
        ],
    }


def _zhihu(on):
    def row(name, words, press):
        return f"""<div class="Favlists-item"><span class="Favlists-itemNameText">{name}</span>
        <button class="Favlists-updateButton" onclick="{press}()">{words}</button></div>"""

    return {
        "page": """<div class="AnswerItem" name="2"><button aria-label="收藏" onclick="wrong()"></button></div>
        <div class="AnswerItem" name="1900000000000000001">
        <button aria-label="收藏" onclick="openDialog()"></button></div>""",
        "dialog": row("我的收藏", "收藏", "wrong")
        + row("OpenBiliClaw", "已收藏" if on else "收藏", "toggle"),
        "request": ["/api/v4/collections/5/contents?content_id=1900000000000000001&content_type=answer", ""],
    }


def _reddit(on):
    def post(name, words, press):
        return f"""<shreddit-post id="{name}"><shreddit-post-overflow-menu><template shadowrootmode="open">
        <button aria-haspopup="true" onclick="openDialog()"></button>
        <li id="post-overflow-save"><div role="menuitem" onclick="{press}()"> {words} </div></li>
        </template></shreddit-post-overflow-menu></shreddit-post>"""

    given = {"postId": "t3_ab1", "saveState": "NONE" if on else "SAVED"}
    return {
        "page": post("t3_ab2", "Save", "wrong")
        + post("t3_ab1", "Remove from saved" if on else "Save", "toggle"),
        "request": [
            "/svc/shreddit/graphql",
            json.dumps({"operation": "UpdatePostSaveState", "variables": {"input": given}}),
        ],
    }


def _global(name, value):
    return f"<script>window.{name} = {json.dumps(value)}</script>"


def _xiaohongshu_own(site):
    me = {"user_id": site.user.encode().hex().zfill(24), "nickname": site.user}
    return {
        "/explore": '<script>fetch("/api/sns/web/v2/user/me")</script>' + _global("__INITIAL_STATE__", {}),
        "/api/sns/web/v2/user/me": {"success": True, "data": me},
    }


def _douyin_own(site):
    me = {"sec_uid": f"MS4w{site.user}", "nickname": site.user}
    return {
        "/user/self": '<script>fetch("/aweme/v1/web/user/profile/self/")</script>',
        "/aweme/v1/web/user/profile/self/": {"status_code": 0, "user": me},
    }


def _youtube_own(site):
    ours = {
        "contentId": "PL1",
        "metadata": {"lockupMetadataViewModel": {"title": {"content": "OpenBiliClaw"}}},
    }
    videos = ["aaaaaaaaaa2", *["aaaaaaaaaa1"] * site.is_saved]
    return {
        "/feed/playlists": _global("ytInitialData", {"contents": [{"lockupViewModel": ours}]}),
        "/playlist": _global(
            "ytInitialData", {"contents": [{"playlistVideoRenderer": {"videoId": one}} for one in videos]}
        ),
    }


def _twitter_own(site):
    return {"/home": f'<a data-testid="AppTabBar_Profile_Link" href="/{site.user}">Profile</a>'}


def _zhihu_own(site):
    def listed(rows):
        return {"data": rows, "paging": {"is_end": True}}

    answer = {"type": "answer", "id": "1900000000000000001", "question": {"id": "7", "title": "手冲"}}
    return {
        "/api/v4/me": {"url_token": site.user, "name": site.user},
        f"/api/v4/people/{site.user}/collections": listed(
            [{"id": 4, "title": "我的收藏"}, {"id": 5, "title": "OpenBiliClaw"}]
        ),
        "/api/v4/collections/4/items": listed([{"content": answer}]),
        "/api/v4/collections/5/items": listed([{"content": answer}] * site.is_saved),
    }


def _reddit_own(site):
    return {"/api/me.json": {"data": {"name": site.user}}}


def saving_sites():
    sites = browsed_sites()
    ways = {
        "xiaohongshu": (_xiaohongshu, {"success": True, "code": 0}, _xiaohongshu_own),
        "douyin": (_douyin, {"status_code": 0}, _douyin_own),
        "youtube": (_youtube, {"responseContext": {}, "status": "STATUS_SUCCEEDED"}, _youtube_own),
        "twitter": (_twitter, {"data": {"tweet_bookmark_put": "Done"}}, _twitter_own),
        "zhihu": (_zhihu, {}, _zhihu_own),
        "reddit": (_reddit, {"data": {"updatePostSaveState": {"ok": True}}}, _reddit_own),
    }
    return {name: SavingSite(sites[name], *way) for name, way in ways.items()}
