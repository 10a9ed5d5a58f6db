"""The self-contained pages. They fetch nothing, and run only their own script."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment
from markupsafe import Markup, escape

from audit.core.output.unprintable import visible
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.findings import Report, places
from audit.core.report_data.provenance import Provenance
from reports.figures.drawing import Drawings, inline
from reports.index import IndexEntry
from reports.outline import Outline
from reports.plain import shortened
from reports.rendering import environment
from reports.review import Review
from reports.terms import explained

MOST_CHARACTERS = 4000
# The page shows about this many locations in all, and at least two of each finding. report.json has all.
LOCATIONS = 5000


def report_page(report: Report) -> str:
    return _findings_page("report.html", report, Drawings(), outline=Outline(report))


def analysis_page(analysis: Analysis, provenance: Provenance, drawings: Drawings | None = None) -> str:
    page = _templates().get_template("analysis.html")
    return page.render(analysis=analysis, provenance=provenance, drawings=drawings or Drawings())


def review_page(review: Review, drawings: Drawings | None = None) -> str:
    parts = {"review": review, "analysis": review.analysis, "outline": review.outline}
    return _findings_page("review.html", review.report, drawings or Drawings(), **parts)


def index_page(entries: list[IndexEntry]) -> str:
    return _templates().get_template("index.html").render(entries=entries)


def _findings_page(template: str, report: Report, drawings: Drawings, **parts: object) -> str:
    most_places = max(2, LOCATIONS // max(len(places(report.findings)), 1))
    page = _templates().get_template(template)
    return page.render(parts, report=report, provenance=report, drawings=drawings, most_places=most_places)


def _printable(value: object) -> object:
    return value if isinstance(value, Markup) else shortened(visible(value), MOST_CHARACTERS)


def _prose(text: str) -> Markup:
    """Sentences, in which backticks mark a name. Labels, paths and excerpts are shown exactly instead."""
    marked = re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", str(escape(_printable(text))))
    # A browser would break the line after an option's dashes, or within "N = Neuroticism".
    unbroken = r"(?<!\S)(--[a-z][a-z-]{1,20}|[A-Z] = [A-Z][a-z]{1,20})"
    return Markup(re.sub(unbroken, r'<span class="tight">\g<0></span>', marked))


def _asset(name: str) -> dict[str, Markup]:
    """An inline style sheet or script, and the hash by which the page's policy allows it alone."""
    text = files("reports").joinpath("templates", name).read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return {"text": Markup(text), "source": Markup(f"'sha256-{digest}'")}


@cache
def _templates() -> Environment:
    templates = environment(_printable, autoescape=True)
    templates.filters["prose"] = _prose
    templates.globals.update(
        inline=inline, explained=explained, style=_asset("page.css"), script=_asset("page.js")
    )
    return templates
