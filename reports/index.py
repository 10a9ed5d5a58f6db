"""The reviews of several releases, as one table."""

from dataclasses import dataclass

import pandas as pd

from audit.core.report_data.findings import SEVERITIES
from reports import reading
from reports.review import Review

_COUNTS = ["runs", "answers", "models", "errors", "warnings", "notes", "checks_run", "checks"]
_COUNTS += ["claims_agreeing", "claims_differing", "conclusions_holding", "conclusions_not_holding"]
_COLUMNS = [
    "release",
    "title",
    "commit",
    "synthetic",
    "status",
    "reading",
    *_COUNTS,
    "foremost",
    "reason",
    "report",
]


@dataclass(frozen=True)
class IndexEntry:
    """`name` is also the folder of the review. One that failed has a `failure` and no review."""

    name: str
    review: Review | None = None
    failure: str | None = None


def index_table(entries: list[IndexEntry]) -> pd.DataFrame:
    frame = pd.DataFrame([_row(entry) for entry in entries], columns=_COLUMNS)
    return frame.astype(dict.fromkeys(_COUNTS, "Int64"))


def _row(entry: IndexEntry) -> dict[str, object]:
    if entry.review is None:
        return {"release": entry.name, "status": "failed", "reason": entry.failure}
    review, report, outline = entry.review, entry.review.report, entry.review.outline
    claims, verdicts = ([each.outcome for each in some] for some in (report.claims, review.verdicts))
    return {
        "release": entry.name,
        "title": report.release.title or None,
        "commit": report.release.commit,
        "synthetic": report.release.synthetic,
        "status": "incomplete" if report.incomplete else "complete",
        "reading": reading.weakest_trust(report),
        "runs": report.data.runs,
        "answers": report.data.answers,
        "models": len(report.data.models),
        **{f"{level}s": outline.counts[level] for level in SEVERITIES},
        "checks_run": outline.ran,
        "checks": len(report.checks),
        "claims_agreeing": claims.count("agrees"),
        "claims_differing": claims.count("differs"),
        "conclusions_holding": verdicts.count("holds"),
        "conclusions_not_holding": verdicts.count("does not hold"),
        "foremost": review.serious[0].title if review.serious else None,
        "reason": report.incomplete[0] if report.incomplete else None,
        "report": f"{entry.name}/report.html",
    }
