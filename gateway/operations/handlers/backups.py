"""A backup, made beside everything else that is going on."""

from contextlib import closing
from functools import partial
from pathlib import Path

from actors.contracts.news import Progress
from actors.tree import Tree
from gateway.operations import backup_shapes as shapes
from storage import export
from storage.backups.making import Backup, Steps
from storage.records import clean_text
from storage.wording import Cause, Refusal, Text

MOST_NAMED = 20

_WITHOUT_SECRETS = Text(
    "备份里没有登录和密钥；需要的话请加上 --with-secrets。里面有你的全部记录，请妥善保管。",
    "Logins and keys were left out; --with-secrets includes them. It holds your whole history, so keep it private.",
)
_WITH_SECRETS = Text(
    "备份里有你的登录和密钥，没有加密，别发给任何人。",
    "It holds your logins and keys, unencrypted. Give it to nobody.",
)
_NOTHING_YET = Text(
    "{home} 里还没有任何记录，所以没有用它覆盖 {path} 。想用那份备份的话，请用 openbiliclaw restore。",
    "{home} holds no records yet, so {path} was not overwritten. To go back to it, use `openbiliclaw restore`.",
)
_LEFT_OUT = Text(
    "有 {count} 个文件没有备份（是链接、名字在 Windows 上不能用，或是无法解析的设置）：{names}",
    "Left out {count}, as links, names that Windows does not allow, or unreadable settings: {names}",
)


async def make(tree: Tree, request: shapes.BackupRequest) -> shapes.BackedUp:
    blocking, backup = tree.around.world.blocking, Backup(tree.home, tree.around.world.now())
    if request.with_secrets:
        backup.include_secrets()
    path = await blocking(partial(backup.destination, Path(request.path)))
    # As after a damaged database was moved away, or with a mistyped home.
    if await blocking(path.exists) and await tree.around.database.read(export.is_unused):
        raise Refusal(_NOTHING_YET.fill(home=tree.home.root, path=path), Cause.CONFLICT)
    await see_through(tree, backup.save(path))
    notes = [_WITH_SECRETS if request.with_secrets else _WITHOUT_SECRETS]
    if left_out := [clean_text(name, 300) for name in backup.left_out]:
        notes.append(_LEFT_OUT.fill(count=len(left_out), names=", ".join(left_out[:MOST_NAMED])))
    return shapes.BackedUp(str(path), backup.size, len(backup.files), request.with_secrets, left_out, notes)


async def see_through(tree: Tree, steps: Steps) -> None:
    # Through the tree's own connection, so that damage also stops its writes.
    await tree.around.database.check()
    with tree.around.work.track() as report, closing(steps):
        while step := await tree.around.world.blocking(lambda: next(steps, None)):
            report(Progress("backup", step.message, step.fraction))
