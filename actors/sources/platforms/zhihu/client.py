"""Zhihu's operations. Discovery only opens pages and reads what they load."""

from collections.abc import Sequence
from urllib.parse import quote

from actors.contracts.browsing import BrowserTask
from actors.contracts.source import Access, AccountPage, Changed, Comment, Login
from actors.sources.json_fields import as_rows, read_rows
from actors.sources.platforms.zhihu import account, parsing
from actors.sources.platforms.zhihu.identity import SITE, URL_TOKEN, from_id, question_in
from actors.sources.platforms.zhihu.pages import INITIAL_DATA, Page, read_page
from actors.sources.posts import best_first, distinct, newest_first
from storage.records import Identity, Item, clean_text
from storage.saved import SavedList
from storage.secrets import Secret

# A profile's tab, the kind of item that it lists, and the user's count of them.
_TABS = (("answers", "answer", "answer_count"), ("posts", "article", "articles_count"))
# An article's comments load by scrolling. An answer's open with this, and it is the first on its own page.
_COMMENTS_BUTTON = ".AnswerItem button.ContentItem-action:has(.Zi--Comment)"


class ZhihuClient:
    def __init__(self, access: Access) -> None:
        self._access = access

    async def search(self, text: str, page: int) -> Sequence[Item]:
        keyword = clean_text(text, 100)
        if not keyword or page > 1:
            return []
        url = f"{SITE}/search?type=content&q={quote(keyword, safe='')}"
        seen = await self._open("search", url, "/api/v4/search_v3", scrolls=1)
        return _listed(seen, read_rows(seen.rows(), parsing.card), "answer", "article")

    async def feed(self) -> Sequence[Item]:
        seen = await self._open("feed", f"{SITE}/", "/feed/topstory/recommend", scrolls=2)
        return _listed(seen, read_rows(seen.rows(), parsing.card), "answer", "article")

    async def ranking(self, section: str) -> Sequence[Item]:
        seen = await self._open("hot", f"{SITE}/hot", "/feed/topstory/hot-list")
        rows = seen.rows() or as_rows(seen.state.part("topstory").raw("hot_list"))
        return _listed(seen, read_rows(rows, parsing.hot_question))

    async def uploads(self, author_id: str) -> Sequence[Item]:
        if not URL_TOKEN.fullmatch(author_id):
            return []
        found: list[Item] = []
        for tab, kind, count in _TABS:
            seen = await self._open(
                "creator", f"{SITE}/people/{author_id}/{tab}", f"/members/{author_id}/{kind}s"
            )
            if seen.state.part("entities", "users", author_id).count(count) != 0:
                found += _listed(seen, read_rows(seen.rows(), parsing.content), kind)
        return newest_first(item for item in found if item.author_id == author_id)

    async def related(self, identity: Identity) -> Sequence[Item]:
        """The other answers to the same question."""
        question = question_in(identity.url)
        if not question and identity.content_id.startswith("answer:"):
            question = "".join(question_in(item.identity.url) for item in await self.describe([identity]))
        if not question:
            return []
        seen = await self._open(
            "related", f"{SITE}/question/{question}", f"/questions/{question}/feeds", scrolls=1
        )
        if seen.state.part("entities", "questions", question).count("answer_count") == 0:
            return []
        answers = _listed(seen, read_rows(seen.rows(), parsing.card), "answer")
        return [item for item in answers if item.key != identity.key]

    async def comments(self, identity: Identity) -> Sequence[Comment]:
        kind, _, number = identity.content_id.partition(":")
        page = from_id(identity.content_id, question_in(identity.url))
        if page is None or kind not in ("answer", "article"):
            return []
        press, scrolls = (_COMMENTS_BUTTON, 0) if kind == "answer" else ("", 10)
        seen = await self._open(
            "comments", page.url, f"/{kind}s/{number}/root_comment", press=press, scrolls=scrolls
        )
        if not seen.answers and seen.state.part("entities", f"{kind}s", number).count("comment_count") != 0:
            raise Changed
        return best_first(read_rows(seen.rows(), parsing.comment))

    async def describe(self, identities: Sequence[Identity]) -> Sequence[Item]:
        described = []
        for page in filter(None, (from_id(one.content_id, question_in(one.url)) for one in identities)):
            seen = await self._open("describe", page.url)
            # The page of something deleted has the tables too, with nothing in them.
            if "entities" not in seen.state:
                raise Changed
            items = read_rows(seen.entities(page.content_type), parsing.content)
            described += [item for item in items if item.key == page.key]
        return described

    async def verify_cookie(self, pasted: Secret) -> Login:
        return await account.who_is_logged_in(self._access)

    async def account_lists(self) -> Sequence[str]:
        return await account.lists(self._access)

    async def read_account_list(self, name: str, cursor: str) -> AccountPage:
        return await account.read_list(self._access, name, cursor)

    async def has_saved(self, content_id: str, to: SavedList) -> bool:
        return await account.has_saved(self._access, content_id)

    async def _open(self, kind: str, url: str, *paths: str, press: str = "", scrolls: int = 0) -> Page:
        task = BrowserTask(kind, url, paths, press, scrolls, html=INITIAL_DATA)
        return read_page(await self._access.visit(task, slow=kind == "search"), *paths)


def _listed(seen: Page, loaded: list[Item], *first_screen: str) -> list[Item]:
    """The first screen's items of these kinds, then those that were loaded. Only a response can say there are none."""
    try:
        drawn = read_rows(seen.entities(*first_screen), parsing.content)
    except Changed:
        if not loaded:
            raise
        drawn = []
    if not (drawn or loaded or seen.answers):
        raise Changed
    return distinct([*drawn, *loaded])
