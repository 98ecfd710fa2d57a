"""What the site's own front page recommends."""

from actors.contracts.videos import HomePage
from actors.sources.json_fields import read_rows
from actors.sources.platforms.bilibili import parsing
from actors.sources.platforms.bilibili.api import Api

PATH = "/x/web-interface/wbi/index/top/feed/rcmd"
PAGE = 20


async def read(api: Api, page: int) -> HomePage:
    parameters = {"ps": PAGE, "fresh_idx": page, "fresh_idx_1h": page, "fresh_type": 4}
    data = (await api.call(PATH, parameters, signed=True, login=api.login)).fields()
    rows = data.rows("item")
    items = read_rows(rows, parsing.home_card)
    return HomePage(items, len(rows) - len(items), is_personal=bool(data.count("mid")))
