"""A report as Markdown for its file, and as plain text for a terminal or a chat."""

from collections.abc import Iterator

from actors.library.markdown import as_text, link
from actors.library.reports.report import Line, Report
from storage.wording import Language


def as_markdown(report: Report, language: Language) -> str:
    blocks = [f"# {report.title.say(language)}", report.summary.say(language)]
    for section in report.sections:
        rows = [
            *(row for line in section.lines for row in _markdown_rows(line, language)),
            *(f"- {one.sentence.say(language)}" for one in section.movements),
        ]
        blocks += [f"## {section.heading.say(language)}", section.remark.say(language), "\n".join(rows)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_plain_text(report: Report, language: Language) -> str:
    blocks = [f"{report.title.say(language)}\n{report.summary.say(language)}"]
    for section in report.sections:
        rows = [
            section.heading.say(language),
            section.remark.say(language),
            *(row for line in section.lines for row in _plain_rows(line, language)),
            *(f"- {one.sentence.say(language)}" for one in section.movements),
        ]
        blocks.append("\n".join(filter(None, rows)))
    return "\n\n".join(blocks)


def _markdown_rows(line: Line, language: Language) -> Iterator[str]:
    title, byline = line.title.say(language), line.byline.say(language)
    named = link(title, line.url) if line.url else as_text(title)
    yield f"- {named} · {as_text(byline)}" if byline else f"- {named}"
    if line.summary:
        yield f"  > {as_text(line.summary)}"


def _plain_rows(line: Line, language: Language) -> Iterator[str]:
    title = line.title.say(language)
    yield f"- {' · '.join(filter(None, (title, line.byline.say(language))))}"
    yield from (f"  {more}" for more in (line.summary, line.url) if more and more != title)
