"""What several commands say alike."""

from gateway.cli.terminal import Json
from storage.wording import Text

REMOVED = Text("已删除。", "Removed.")
QR_EXPIRED = Text("二维码已过期，请重新运行。", "The QR code expired. Run this again.")
KEY_LOST = Text(
    "地址变了，原来的密钥已删除。请用 --key 重新输入。",
    "The address changed, so the old key was forgotten. Enter one with --key.",
)


def next_page(page: Json, offset: int) -> list[Text]:
    """Nothing after the last one."""
    reached = offset + len(page["items"])
    more = Text(f"加上 --offset {reached} 查看更多。", f"Add --offset {reached} for more.")
    return [more] if reached < page["total"] else []
