"""A figure in the paper or README differs from the data or result file that the rest of its table fits.

Method: Each table is lined up, by its row and column labels, with the runs' scores, the statistics that
it names and the release's result files. A label that the table does not print is fixed at one level or
pooled over. A source counts only where it agrees with more figures than chance could explain. Every figure
ends as recomputed, found in a result file, different, or not traced. It is different only if three
quarters of its series agree and no source gives it. A lone difference is an error, or a note if it is in
the last digit. Several in one table are one warning, since they may share a cause, such as answers that
were left out.

Consequence: The figure was copied wrongly, or the table and the release come from different runs.

Example: A table prints 3.62 for one model's Openness. Its runs give 3.26, and the other 24 means recompute.

Remedy: Generate the table from the released data. If it was misread, correct its claim in manifest.toml.
"""

from itertools import chain

from audit.core.release import Release
from audit.core.report_data.exhibits import Section
from audit.core.report_data.findings import ClaimResult, Finding
from audit.core.wording import counted
from checks.outcome import Outcome
from checks.paper._findings import about
from checks.paper._recomputing import Recomputer
from checks.paper._second_hand import second_hand_figures
from checks.paper._tracing.differences import differences
from checks.paper._tracing.entries import TracedTable, traced_tables
from checks.paper._tracing.marking import mark
from checks.paper._tracing.recomputed import recomputed_sources
from checks.paper._tracing.result_files import result_file_sources
from checks.paper._tracing.showing import every_figure, marked, share_traced, tally, undecided


def check(release: Release, recomputer: Recomputer) -> Outcome:
    outcome = Outcome(0, left_out=[gap for document in release.papers for gap in document.gaps])
    outcome.exhibits += second_hand_figures(release)
    tables = traced_tables(release.manifest.claims)
    if not tables:
        read = (
            "the README and the paper hold no table of figures"
            if release.papers
            else "no README or paper was read"
        )
        outcome.left_out.insert(0, f"{read}; --paper names a paper")
        return outcome
    labels = [label for table in tables for label in table.labels]
    unsearched: list[str] = []
    mark(
        tables,
        chain(
            recomputed_sources(release, tables, recomputer), result_file_sources(release, labels, unsearched)
        ),
    )
    entries = [entry for table in tables for entry in table.entries]
    outcome.examined = sum(entry.ending != "not traced" for entry in entries)
    if untraced := len(entries) - outcome.examined:
        outcome.left_out = [
            f"{untraced:,} of {counted(len(entries), 'figure')} could not be traced",
            *(line[0].lower() + line[1:] for table in tables for line in undecided(table)),
            *unsearched,
            *outcome.left_out,
        ]
    outcome.findings = [
        _finished(finding, table, release) for table in tables for finding in differences(table)
    ]
    outcome.claims = [_result(table) for table in tables]
    outcome.exhibits += [*map(marked, tables), every_figure(tables)]
    return outcome


def paper_section(release: Release) -> Section:
    """The marked tables, for a re-analysis."""
    outcome = check(release, Recomputer(release))
    lines = [
        *(finding.message for finding in outcome.findings),
        *(f"Not checked: {gap}." for gap in outcome.left_out),
    ]
    return Section("The paper's tables", lines, outcome.exhibits)


def _result(table: TracedTable) -> ClaimResult:
    claim, endings = table.claim, {entry.ending for entry in table.entries}
    return ClaimResult(
        id=claim.id,
        text=claim.text,
        source=claim.source,
        printed=counted(len(table.entries), "figure"),
        recomputed=share_traced(table.entries),
        outcome="differs"
        if "different" in endings
        else "not_checked"
        if "not traced" in endings
        else "agrees",
        reason=f"{tally(table.entries)}.",
    )


def _finished(finding: Finding, table: TracedTable, release: Release) -> Finding:
    if release.off_pin:
        finding.severity = "note"
        finding.working = f"{finding.working} The paper may describe another version of these data."
    return about([table.claim], finding)
