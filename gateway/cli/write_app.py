"""The commands and flags for writes."""

from gateway.cli.declaring import group

writes = group(
    "以你的名义发出的内容：许可、回执和核对。", "What is sent in your name: permissions, receipts and checks."
)
