"""What can go wrong between us and the bridge, in words. None of them has a place for the token."""

from storage.wording import Text


def _in_settings(zh: str, en: str) -> Text:
    return Text(
        zh.replace("{settings}", "「设置 → 聊天软件」"), en.replace("{settings}", "Settings, Chat apps")
    )


BAD_ADDRESS = _in_settings(
    "QQ 的地址无效。请在{settings}中填写形如 ws://127.0.0.1:3001 的地址。",
    "The address for QQ is not valid. Under {settings}, give one like ws://127.0.0.1:3001.",
)
UNREACHABLE = _in_settings(
    "连不上 {place} 的 QQ 桥接程序。请确认它正在运行，并在{settings}中核对地址。",
    "The QQ bridge at {place} cannot be reached. See that it is running, and check the address under {settings}.",
)
BAD_CERTIFICATE = Text(
    "{place} 的 QQ 桥接程序证书验证失败。自签证书请用 SSL_CERT_FILE 指定。",
    "The certificate of the QQ bridge at {place} failed verification. Name a private one in SSL_CERT_FILE.",
)
NOT_A_BRIDGE = _in_settings(
    "{place} 没有接受 WebSocket 连接。请在{settings}中填写桥接程序的 WebSocket 服务器地址。",
    "{place} did not accept a WebSocket. Under {settings}, give the address of the bridge's WebSocket server.",
)
WRONG_TOKEN = _in_settings(
    "QQ 桥接程序的访问令牌与这里的不一致。请在{settings}中填写相同的令牌。",
    "The QQ bridge's access token differs from ours. Enter the same one under {settings}.",
)
NEEDS_TOKEN = _in_settings(
    "反向连接必须有访问令牌。请在{settings}和 QQ 桥接程序中填写同一个。",
    "Reverse mode needs an access token. Enter the same one under {settings}, and in the QQ bridge.",
)
NO_TLS = _in_settings(
    "反向连接只能监听 ws:// 地址。请在{settings}中修改。",
    "Reverse mode listens only at a ws:// address. Change it under {settings}.",
)
PORT_TAKEN = _in_settings(
    "{place} 已被别的程序占用。请在{settings}中为 QQ 换一个端口。",
    "{place} is in use by another program. Choose another port for QQ under {settings}.",
)
CANNOT_LISTEN = _in_settings(
    "无法在 {place} 等待 QQ 桥接程序。请在{settings}中填写本机的地址和 1024 以上的端口。",
    "Cannot listen for the QQ bridge at {place}. Under {settings}, give this computer's address and a port over 1024.",
)
NOT_UNIVERSAL = Text(
    "QQ 桥接程序只建立了 API 或 Event 连接。请把它的反向 WebSocket 改为 Universal。",
    "The QQ bridge connects only in the API or Event role. Set its reverse WebSocket to Universal.",
)
NO_LOGIN = Text(
    "QQ 桥接程序没有报告登录的账号。请确认它已登录，且地址不以 /event 结尾。",
    "The QQ bridge did not say which account it has. See that it is logged in, and that the address is not /event.",
)
OFFLINE = Text(
    "桥接程序上的 QQ 已离线，请在那里重新登录。", "QQ is offline in the bridge. Log in again there."
)
DROPPED = Text("与 QQ 桥接程序的连接断开了。", "The connection to the QQ bridge was lost.")
SILENT = Text("QQ 桥接程序不再响应。", "The QQ bridge has stopped responding.")
NOT_CONNECTED = Text("QQ 尚未连接。", "QQ is not connected.")
BUSY = Text("QQ 桥接程序还有太多请求没有回答。", "The QQ bridge has too many requests still to answer.")
NO_ANSWER = Text("QQ 桥接程序没有及时回答。", "The QQ bridge did not answer in time.")
UNCONFIRMED = Text("QQ 桥接程序没有确认是否成功。", "The QQ bridge did not confirm whether it succeeded.")
FAILED = Text("QQ 桥接程序拒绝了请求（代码 {code}）。", "The QQ bridge refused the request (code {code}).")
GONE = Text(
    "QQ 桥接程序没能取到这项内容，它可能太旧或已被撤回。",
    "The QQ bridge could not fetch it; it may be too old, or recalled.",
)
NO_BYTES = Text(
    "QQ 桥接程序没有发来文件内容。请在 NapCat 中打开「启用本地文件到URL」（enableLocalFile2Url）。",
    "The QQ bridge did not send the file itself. In NapCat, turn on enableLocalFile2Url (启用本地文件到URL).",
)
