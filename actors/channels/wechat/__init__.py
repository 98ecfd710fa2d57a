"""WeChat, through Tencent's iLink bot interface."""
