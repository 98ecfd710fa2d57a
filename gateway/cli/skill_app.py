"""The commands and flags for skills."""

from gateway.cli.declaring import group

skills = group("查看、新建和启用技能。", "See, make and enable skills.")
