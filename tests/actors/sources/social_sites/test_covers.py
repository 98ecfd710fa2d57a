from tests.gateway.test_api import api

REFERERS = {
    "wx1.sinaimg.cn": b"https://weibo.com/",
    "sns-webpic-qc.xhscdn.com": None,
    "p6-pc-sign.douyinpic.com": None,
    "pica.zhimg.com": None,
}


async def test_covers_load_with_their_signatures_and_only_the_referer_that_they_need(
    tmp_path, autojump_clock
):
    asked = {}

    async def images(scope, receive, send):
        headers = dict(scope["headers"])
        asked[headers[b"host"].decode()] = headers.get(b"referer")
        await send(
            {"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"image/webp")]}
        )
        await send({"type": "http.response.body", "body": scope["query_string"]})

    async with api(tmp_path, dict.fromkeys(REFERERS, images)) as (_, http):
        for host in REFERERS:
            cover = await http.get(
                "/image-proxy", params={"url": f"https://{host}/a~b:1!c?x-signature=d%2B%3D"}
            )
            assert (cover.status_code, cover.content) == (200, b"x-signature=d%2B%3D")
    assert asked == REFERERS
