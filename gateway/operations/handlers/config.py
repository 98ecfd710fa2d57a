"""Show, change and mend the settings. No key, and no login in an address, is ever sent back."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from attrs import asdict

from actors.library.sync.syncer import AUTOMATIC_WARNING
from actors.tree import Tree
from gateway.operations import config_shapes as shapes
from gateway.operations.config_shapes import MASK
from gateway.operations.handlers import older_config
from gateway.operations.shapes import Nothing
from storage.settings import KeyPath
from storage.settings_edits import Changes
from storage.settings_file import value_at
from storage.wording import Cause, Refusal, Text

# Each is a separate edit of the file.
MOST_CHANGES = 300
_ADDRESSES = ("base_url", "proxy")
_LOGIN_OR_QUERY = re.compile(r"(?<=://).*(?=@)|(?<=\?).+")
_BY_HAND = Text(
    "你的登录会被发到 {key}，所以它只能在 config.toml 里手动修改。",
    "Your login would be sent to {key}, so it can be changed only by editing config.toml.",
)
_WHO_GETS_IN = Text(
    "{key} 决定谁能访问，所以只能在“手机”页面或 config.toml 里修改。",
    "{key} decides who can get in, so it can be changed only on the Phone page or in config.toml.",
)
_SOCIAL = Text(
    "{key} 决定你的帖子和音频发到哪里，所以只能在这台电脑上用 openbiliclaw social 或在 config.toml 里修改。",
    "{key} decides where your posts and audio go, so it can be changed only on this computer, "
    "with `openbiliclaw social` or in config.toml.",
)
_TOO_MANY = Text(
    f"一次最多修改 {MOST_CHANGES} 项设置。", f"Change at most {MOST_CHANGES} settings at a time."
)


async def show(tree: Tree, _: Nothing) -> shapes.Config:
    shown = older_config.with_older_names(_shown(tree), tree.home)
    return shapes.Config(**shown, degraded=tree.settings.is_degraded, issues=issues(tree))


async def save(tree: Tree, request: shapes.ConfigPatch) -> shapes.ConfigSaved:
    before = tree.around.settings.value
    await tree.settings.save(
        changes_in(tree, {key: part for key, part in asdict(request, recurse=False).items() if part})
    )
    after = tree.around.settings.value
    moved = after.server != before.server
    message = (
        Text("已保存。新的端口在重启后生效。", "Saved. The new port applies after a restart.")
        if moved
        else Text("已保存，立即生效。", "Saved, and in use now.")
    )
    if after.saved_sync.auto_sync_enabled and not before.saved_sync.auto_sync_enabled:
        message = Text.lines([message, AUTOMATIC_WARNING])
    return shapes.ConfigSaved(await show(tree, Nothing()), message, moved, revision(tree))


async def mend(tree: Tree, request: shapes.MendRequest) -> shapes.Config:
    await tree.settings.mend(request.file, request.line, request.text)
    return await show(tree, Nothing())


def issues(tree: Tree) -> list[shapes.Issue]:
    return [
        shapes.Issue(flaw.file.name, flaw.line, flaw.key, flaw.told, flaw.written)
        for flaw in tree.settings.flaws.value
    ]


def revision(tree: Tree) -> int:
    """When config.toml was last written, in milliseconds, so that it also rises across a restart."""
    with suppress(OSError):
        return tree.home.settings.stat().st_mtime_ns // 10**6
    return 0


def changes_in(tree: Tree, patch: Mapping[str, Any]) -> Changes:
    shown, changes = _shown(tree), {}
    for path, value in older_config.in_our_names(patch, shown, tree.home).items():
        if _decides_who_gets_in(path, shown):
            if value != value_at(shown, path):
                raise Refusal(_WHO_GETS_IN.fill(key=".".join(path[:2])), Cause.FORBIDDEN)
            continue
        if path[0] == "social":
            if value != value_at(shown, path):
                raise Refusal(_SOCIAL.fill(key=".".join(path)), Cause.FORBIDDEN)
            continue
        if path[0] == "sources" and path[2:] == ("base_url",) and value and value != value_at(shown, path):
            raise Refusal(_BY_HAND.fill(key=".".join(path)), Cause.FORBIDDEN)
        if not (isinstance(value, str) and MASK in value):
            changes[path] = value
        elif value != value_at(shown, path):
            retype = Text(
                "{key} 里的 **** 是隐去的内容，请完整地重新填写。",
                "Type {key} again in full, without the ****.",
            )
            raise Refusal(retype.fill(key=".".join(path)))
    if len(changes) > MOST_CHANGES:
        raise Refusal(_TOO_MANY)
    return changes


def _decides_who_gets_in(path: KeyPath, shown: Mapping[str, Any]) -> bool:
    return path[0] == "server" and (len(path) == 1 or path[1] in shown["server"].keys() - {"port"})


def _shown(tree: Tree) -> dict[str, Any]:
    table = asdict(tree.around.settings.value)
    for name, instance in table["llm"]["instances"].items():
        instance["api_key"] = tree.models.key_for(name)
    return {key: _masked(key, value) for key, value in table.items()}


def _masked(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {inner: _masked(inner, held) for inner, held in value.items()}
    if isinstance(value, tuple):
        return list(value)
    if key == "api_key":
        return value and MASK
    return _LOGIN_OR_QUERY.sub(MASK, value) if key in _ADDRESSES else value
