"""The commands and flags for video."""

from gateway.cli.declaring import group

video = group("细读一个视频。", "Read a video in depth.")
