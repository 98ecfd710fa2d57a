"""Routes for the pages. Each is a translated shell that its module fills from the API."""

import mimetypes
import re
from functools import partial

from quart import Blueprint, Quart, Response, redirect, render_template, request
from quart.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from actors.discovery.grounding import MOST_SEARCHES
from actors.discovery.review import FEWEST_CARDS
from actors.llm.calls import Job
from actors.llm.providers.presets import PRESETS
from actors.tree import Tree
from gateway.api.caller import caller
from gateway.api.replies import json_reply, language_of
from gateway.operations.chat_shapes import LONGEST_MESSAGE
from gateway.operations.handlers.usage import JOB_LABELS
from storage.wording import Text

_PLAIN_PAGES = {
    "/web": "feed",
    "/m": "feed",
    "/today": "today",
    "/history": "history",
    "/library": "saved",
    "/saved": "saved",
    "/archive": "archive",
    "/reports": "reports",
    "/video": "video",
    "/memory": "memory",
    "/receipts": "receipts",
    "/skills": "skills",
    "/lessons": "lessons",
    "/profile": "profile",
    "/settings": "settings",
    "/setup": "setup",
    "/rules": "rules",
    "/usage": "usage",
    "/phone": "phone",
    "/channels": "channels",
    "/admin": "admin",
    "/mend": "mend",
    "/offline": "offline",
}


def add_pages(app: Quart, tree: Tree, *, samples: bool) -> None:
    # Windows' registry may give these as plain text, which browsers refuse as a module, a style or a picture.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")
    mimetypes.add_type("application/manifest+json", ".webmanifest")
    pages = Blueprint("pages", __name__, template_folder="templates", static_folder="static")

    @pages.before_request
    async def look_at_settings() -> None:
        await tree.settings.notice_edits()
        if not tree.settings.is_degraded:
            await tree.hold.released()

    async def render(page: str, **shown: object) -> str:
        language, degraded = language_of(tree, request), tree.settings.is_degraded
        page = "mend" if degraded and page not in ("login", "offline") else page
        return await render_template(
            f"{page}.html",
            page=page,
            language=language,
            t=lambda zh, en: Text(zh, en).say(language),
            samples=samples,
            degraded=degraded,
            flaws=tree.settings.flaws.value if caller().is_user else (),
            adventure=tree.around.settings.value.pool.adventure,
            set_up=tree.is_set_up and bool(tree.around.shares),
            can_manage=caller().can_manage,
            **shown,
        )

    @pages.get("/")
    async def start() -> ResponseReturnValue:
        if tree.settings.is_degraded:
            return redirect("/mend")
        return redirect("/web" if tree.is_set_up and tree.around.shares else "/setup")

    for path, page in _PLAIN_PAGES.items():
        pages.add_url_rule(path, path, partial(render, page), strict_slashes=False)

    @pages.get("/login")
    async def login() -> ResponseReturnValue:
        if not caller().is_user:
            return await render("login")
        onward = request.args.get("next", "")
        return redirect(onward if re.fullmatch(r"/(?!login)[a-z]+(\?[!-~]*)?", onward) else "/m")

    @pages.get("/worker.js")
    async def worker() -> Response:
        """A service worker looks after only the pages beneath its own address."""
        return await pages.send_static_file("worker.js")

    @pages.get("/extension", strict_slashes=False)
    async def extension() -> str:
        sources = tree.around.platforms.sources.values()
        return await render("extension", captured=[one for one in sources if one.captured_from])

    @pages.get("/agents", strict_slashes=False)
    async def agents() -> str:
        from gateway.bridge.skills import SKILLS
        from gateway.bridge.snippets import snippets_for

        snippets = snippets_for(tree.home.root) if caller().can_manage else None
        return await render("agents", skills=SKILLS, snippets=snippets)

    @pages.get("/chat", strict_slashes=False)
    async def chat() -> str:
        return await render("chat", longest_message=LONGEST_MESSAGE)

    @pages.get("/discovery", strict_slashes=False)
    async def discovery() -> str:
        has_model = tree.models.is_set_up_for(Job.DISCOVERY)
        return await render(
            "discovery", has_model=has_model, fewest_cards=FEWEST_CARDS, most_searches=MOST_SEARCHES
        )

    @pages.get("/model", strict_slashes=False)
    async def model() -> str:
        jobs = {job: JOB_LABELS[job] for job in Job}
        return await render("model", presets=PRESETS, jobs=jobs)

    @app.errorhandler(NotFound)
    async def missing(error: NotFound) -> ResponseReturnValue:
        is_browsing = "text/html" in request.headers.get("Accept", "") and not request.path.startswith(
            "/api/"
        )
        return (await render("missing") if is_browsing else json_reply({"detail": error.name})), 404

    app.register_blueprint(pages)
