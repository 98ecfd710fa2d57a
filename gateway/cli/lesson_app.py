"""The commands and flags for lessons."""

from gateway.cli.declaring import group

lessons = group("什么管用、什么不管用。", "What worked, and what failed.")
