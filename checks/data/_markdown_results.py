"""Result tables written as Markdown, which are lined up with the runs as a paper's tables are."""

import re

from audit.core.papers.claiming import claims_in
from audit.core.papers.markdown import read_markdown
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.sources.snapshot import Unreadable
from checks.outcome import Outcome
from checks.paper._recomputing import Recomputer
from checks.paper._tracing.differences import differences
from checks.paper._tracing.entries import traced_tables
from checks.paper._tracing.marking import mark
from checks.paper._tracing.recomputed import recomputed_sources
from checks.paper._tracing.result_files import is_text_of_results

_MOST_FILES, _MOST_BYTES, _MOST_TABLES = 20, 2**17, 40
_CAUSE = "Scores do not recompute"
_TABLE_RULE = re.compile(r"\| *:?-{2,}")


def markdown_results(release: Release, judged: set[tuple[str, int]]) -> Outcome:
    """`judged` holds the path and line of each row that was already recomputed as a summary."""
    snapshot, tables = release.snapshot, release.tables
    if snapshot is None or tables.scores.empty:
        return Outcome(0)
    others = {*tables.runs["path"].unique(), *(document.path for document in release.papers)}
    paths = [
        path
        for path, entry in snapshot.entries.items()
        if path.endswith(".md")
        and is_text_of_results(path)
        and path not in others
        and entry.size <= _MOST_BYTES
    ]
    claims = [
        claim
        for path, text in snapshot.read_text(paths[:_MOST_FILES])
        if not isinstance(text, Unreadable) and _TABLE_RULE.search(text)
        for claim in claims_in(read_markdown(path, text), "", snapshot)
    ]
    traced = [
        table
        for table in traced_tables(claims)
        if not all((table.claim.path, line) in judged for line in table.claim.lines)
    ][:_MOST_TABLES]
    if not traced:
        return Outcome(0)
    mark(traced, recomputed_sources(release, traced, Recomputer(release), with_statistics=False))
    found: list[Finding] = [
        finding.model_copy(
            update={"cause": _CAUSE, "joins": _CAUSE, "subject": finding.subject | {"path": table.claim.path}}
        )
        for table in traced
        for finding in differences(table)
        if (finding.locations[0].path, finding.locations[0].line) not in judged
    ]
    return Outcome(sum(entry.ending != "not traced" for table in traced for entry in table.entries), found)
