"""A page's own title, without the name of its site."""

import re
from collections.abc import Sequence

from actors.taste.words import CJK

# A bare hyphen or underscore parts words only beside Chinese: "e-mail" and "snake_case" are whole.
_SEPARATOR = re.compile(
    rf"\s*[|｜]\s*|\s+(?:[-–—·»]|::)\s+|\s--\s?|(?<=[{CJK}！？。）》”】])[-_]+|[-_]+(?=[{CJK}])"
)
_SITE_NAME = re.compile(
    r".{0,8}(?:网|網|报|博客|博客园|频道|新闻|社区|论坛|百科|专栏|知乎|简书|豆瓣)(?:\(.*\))?"
)


def own_title(in_tab: str, stated: str, headings: Sequence[str], site: str) -> str:
    """From the <title>, the title that the page states for machines, and its headings in order."""
    # Without such a statement, what trafilatura gives is the first heading, which is often the site's name.
    is_guess = stated in headings and stated in _parts(in_tab)
    title = (in_tab if is_guess else stated) or in_tab or next(filter(None, headings), "")
    parts = _parts(title)
    if len(parts) < 2 or title in headings:
        return title
    # A site's name heads the page, so an article's heading comes after it.
    unlike_site = [part for part in parts if part != site] or parts
    if headed := [heading for heading in headings if heading in unlike_site]:
        return headed[-1]
    if longer := [heading for heading in headings if heading in title and len(heading) * 2 > len(title)]:
        return longer[0]
    return _without_site(title, site)


def _parts(title: str) -> list[str]:
    return [part.strip() for part in _SEPARATOR.split(title) if part.strip()]


def _without_site(title: str, site: str) -> str:
    for separator in reversed(list(_SEPARATOR.finditer(title))):
        before, after = title[: separator.start()], title[separator.end() :]
        if before == site:
            return after
        if not before or not (after == site or _SITE_NAME.fullmatch(after)):
            break
        title = before
    return title
