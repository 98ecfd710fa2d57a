"""The person's chat apps, and a tally of what was said in them."""

import re

import trio

from gateway.operations import table
from tests.gateway.chat.chatting import BRIDGE
from tests.standins import onebot, wechat

HOSTS = {"wechat": wechat.HOST, "qq": "qq.lan"}
STRANGERS = {"wechat": "stranger@im.wechat", "qq": onebot.STRANGER}
MISHAPS = ("repeat", "reordered", "stranger", "lost answer", "dropped")


def words_in(text):
    """Each message that must be answered once holds one of these."""
    return re.findall(r"word\d+", text)


def echo(call):
    return f"Heard {words[-1]}" if (words := words_in(call.prompt)) else "Why is that?"


def phone_for(name):
    if name == "qq":
        return onebot.StandInOneBot()
    phone = wechat.StandInWeChat()
    phone.hold_s = 120
    return phone


async def pair(app, name, phone):
    if name == "qq":
        await app(table.SET_UP_QQ, base_url=BRIDGE, api_key=onebot.TOKEN)
    else:
        ticket = (await app(table.START_WECHAT_LOGIN))["key"]
        phone.confirm()
        await app(table.POLL_WECHAT_LOGIN, key=ticket)
    await app(table.OFFER_CODE, name=name, language="en")
    phone.say(next(one["code"] for one in (await app(table.CHANNELS))["items"] if one["name"] == name))
    await trio.sleep(40)
    await app(table.PERMIT, outlet=name, action="picks", also=["delights", "reports"], allowed=True)
