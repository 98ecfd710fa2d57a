"""The manual's pages."""

from pathlib import Path

from tests.references import commands, settings

ROOT = Path(__file__).parents[2]


def generated_pages():
    folder = ROOT / "docs" / "reference"
    return {folder / "commands.md": commands.reference(), folder / "config.md": settings.reference()}


def every_page():
    return [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
