"""report.md: short enough to paste into a review or an issue, with nothing live from a release's text."""

import re
from functools import cache

from jinja2 import Environment

from audit.core.report_data.analysis import Analysis
from audit.core.report_data.findings import Report
from audit.core.report_data.provenance import Provenance
from reports.outline import Outline
from reports.plain import one_line
from reports.rendering import environment
from reports.review import Review

# GitHub refuses an issue or a comment of more than 65,536 characters.
MOST_CHARACTERS = 60_000
_CUT = "\n\n*Cut short to fit in an issue. report.html has the rest.*\n"
# Hosts turn these into links, mentions, references, emoji or mathematics even when they are escaped,
# and leave them alone only in code.
_LIVE = re.compile(r"[@$]|://|www\.|mailto:|#\d|\bgh-\d|:[\w+-]+:", re.IGNORECASE)
_PIECE = re.compile(r"`[^`]+`(?=[\s.,;:)]|$)\S*|\S+")
_MARKUP = re.compile(r"[\\`*\[\]~#]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|<(?=[A-Za-z/!?])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[>|=]|[+-](?![\w.])))")


class Markdown(str):
    """Text that is already escaped."""


def report_markdown(report: Report) -> str:
    return _fitted("report.md", report=report, provenance=report, outline=Outline(report))


def analysis_markdown(analysis: Analysis, provenance: Provenance) -> str:
    return _fitted("analysis.md", analysis=analysis, provenance=provenance)


def review_markdown(review: Review) -> str:
    parts = {"review": review, "analysis": review.analysis, "outline": review.outline}
    questions = _templates().get_template("questions.md").render(review=review)
    # The questions come last, and are the part that must never be cut.
    room = MOST_CHARACTERS - len(questions) - 1
    return (
        f"{_fitted('review.md', room, report=review.report, provenance=review.report, **parts)}\n{questions}"
    )


def _fitted(template: str, room: int = MOST_CHARACTERS, **values: object) -> str:
    """Show fewer examples until all fit. No markup spans lines, so a cut between two is safe."""
    for examples in (5, 3, 1, 0):
        text = _templates().get_template(template).render(values, examples=examples)
        text = re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
        if len(text) <= room:
            return text
    return text[: text.rindex("\n", 0, room - len(_CUT))].rstrip() + _CUT


def escaped(value: object) -> Markdown:
    """One line that renders as the text given. What is already between backticks is set as code."""
    if isinstance(value, Markdown):
        return value
    text = _PIECE.sub(lambda piece: _escaped_piece(piece[0]), one_line(value))
    return Markdown(_BLOCK_START.sub(r"\1\\", text))


def _escaped_piece(piece: str) -> str:
    if quoted := re.fullmatch(r"`([^`]+)`([.,;:)]*)", piece):
        return code(quoted[1]) + quoted[2]
    if _LIVE.search(piece):
        return code(piece)
    return _MARKUP.sub(lambda mark: "&lt;" if mark[0] == "<" else f"\\{mark[0]}", piece)


def code(value: object, most: int = 1000) -> Markdown:
    text = one_line(value, most) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return Markdown(f"{fence}{padding}{text}{padding}{fence}")


def linked(text: str, address: str | None) -> Markdown:
    return Markdown(f"[{code(text)}]({address})") if address else code(text)


def row(cells: list[object]) -> Markdown:
    return Markdown("| " + " | ".join(escaped(cell).replace("|", "\\|") for cell in cells) + " |")


@cache
def _templates() -> Environment:
    templates = environment(escaped, autoescape=False)
    # `done` marks what a macro returns, which is escaped already.
    templates.filters.update(code=code, linked=linked, row=row, done=Markdown)
    return templates
