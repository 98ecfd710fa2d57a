"""A video's top comments. The watch page holds only a token that leads to them."""

from functools import partial
from urllib.parse import parse_qs

from actors.contracts.platforms import split_web_url, under
from actors.contracts.source import Changed, Comment
from actors.sources.json_fields import Fields, read_rows, required
from actors.sources.platforms.youtube import figures
from actors.sources.platforms.youtube.api import Api
from actors.sources.platforms.youtube.identity import from_id
from actors.sources.platforms.youtube.tree import first, found, named, next_token, words
from storage.records import Identity, clean_text


async def top(api: Api, watch_page: Fields, video: Identity) -> list[Comment]:
    sections = found(watch_page.raw("results"), "itemSectionRenderer")
    own = [one.raw("contents") for one in sections if one.text("sectionIdentifier") == "comment-item-section"]
    if not (token := next_token(own)):
        return []
    answer = await api.call("next", {"continuation": token})
    listing = answer.raw("onResponseReceivedEndpoints")
    threads = [thread for _, thread in named(listing, ["commentThreadRenderer"])]
    if not threads and not words(first(listing, "commentsHeaderRenderer").part("countText")).startswith("0 "):
        raise Changed
    # The list gives only their order. What they say comes separately.
    entities = found(answer.raw("frameworkUpdates"), "commentEntityPayload")
    by_id = {entity.part("properties").text("commentId"): entity for entity in entities}
    return read_rows(threads, partial(_comment, by_id, video))


def _comment(by_id: dict[str, Fields], video: Identity, thread: Fields) -> Comment:
    entity = required(by_id.get(thread.part("commentViewModel", "commentViewModel").text("commentId")))
    return Comment(
        required(clean_text(_spelled_out(entity.part("properties", "content"), video), 2000)),
        clean_text(entity.part("author").text("displayName"), 100),
        figures.count(entity.part("toolbar").text("likeCountNotliked")) or 0,
    )


def _spelled_out(content: Fields, video: Identity) -> str:
    """A link may be shown cut short, or as a video's title. Its place is counted in UTF-16 units."""
    units = content.text("content").encode("utf-16-le", "surrogatepass")
    for run in sorted(content.parts("commandRuns"), key=lambda run: -(run.count("startIndex") or 0)):
        start, length = run.count("startIndex") or 0, run.count("length") or 0
        if link := _target(run.part("onTap", "innertubeCommand"), video):
            units = units[: 2 * start] + f" {link} ".encode("utf-16-le") + units[2 * (start + length) :]
    return units.decode("utf-16-le", "ignore")


def _target(command: Fields, video: Identity) -> str:
    if watched := from_id(command.part("watchEndpoint").text("videoId")):
        # A time in this same video stays as it was written.
        return "" if watched.key == video.key else watched.url
    link = split_web_url(command.part("urlEndpoint").text("url"))
    if link and under(link.hostname, ["youtube.com"]) and link.path == "/redirect":
        link = split_web_url(parse_qs(link.query).get("q", [""])[0])
    return link.geturl() if link else ""
