"""Routes for the pages. Each is a translated shell that its module fills from the API."""

import mimetypes

from quart import Blueprint, Quart, redirect, render_template, request
from quart.typing import ResponseReturnValue

from actors.tree import Tree
from gateway.api.replies import language_of
from storage.wording import Text


def add_pages(app: Quart, tree: Tree, *, samples: bool) -> None:
    # Windows may have registered .js as plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    pages = Blueprint("pages", __name__, template_folder="templates", static_folder="static")

    async def render(page: str) -> str:
        language = language_of(tree, request)
        return await render_template(
            f"{page}.html",
            page=page,
            language=language,
            t=lambda zh, en: Text(zh, en).say(language),
            samples=samples,
            adventure=tree.around.settings.value.pool.adventure,
            set_up=tree.is_set_up and bool(tree.around.shares),
        )

    @pages.get("/")
    async def start() -> ResponseReturnValue:
        return redirect("/web" if tree.is_set_up and tree.around.shares else "/setup")

    @pages.get("/web", strict_slashes=False)
    async def feed() -> str:
        return await render("feed")

    @pages.get("/setup", strict_slashes=False)
    async def setup() -> str:
        return await render("setup")

    @pages.get("/rules", strict_slashes=False)
    async def rules() -> str:
        return await render("rules")

    app.register_blueprint(pages)
