"""Short summaries for the terminal. The written reports hold the rest."""

from itertools import groupby

from rich.console import Console
from rich.text import Text

from audit.core.output.redaction import redacted
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.findings import Diff, Finding, Report
from audit.core.report_data.provenance import FileInfo, GroupInfo, Provenance
from audit.core.wording import counted, listed
from reports import reading
from reports.index import IndexEntry
from reports.outline import Cause, Outline, by_cause
from reports.plain import one_line, place
from reports.review import Review

MOST_CAUSES = 25
MOST_EXAMPLES = 6
MOST_LINES = 12
_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_VERDICT_STYLES = {"holds": "bold green", "does not hold": "bold red", "cannot tell": "bold yellow"}
_UNDER_SEVERITY = len("  warning  ")


def show_report(report: Report, console: Console) -> None:
    outline = Outline(report)
    _show_opening(report, console)
    _heading(console, outline.tally)
    _say(console, outline.coverage)
    shown = outline.foremost(MOST_CAUSES)
    _show_causes(shown, console, examples=MOST_EXAMPLES)
    if len(shown) < len(outline.standing):
        rest = [cause.check for cause in outline.standing if cause not in shown]
        more = counted(len(rest), "more cause")
        _say(console, f"The report has {more}, from {listed(dict.fromkeys(rest), most=10)}.", lead="  ")
    _show_side_notes(report, outline, console)
    for extent, gaps in groupby(outline.gaps, lambda gap: gap.extent):
        reasons = [f"{listed(gap.checks, most=6)}: {one_line(gap.reason, 300)}" for gap in gaps]
        _show_list(extent.capitalize(), reasons, console, most=len(reasons))
    _show_incomplete(report, console)


def show_review(review: Review, console: Console) -> None:
    report, outline = review.report, review.outline
    _show_opening(report, console)
    _say(console, f"{reading.understood(report)} {reading.certainty(report)}", lead="Reading ")
    refuted = [f"Does not hold: {verdict.conclusion}" for verdict in review.refuted]
    _show_list("What the authors report", [review.conclusions, *refuted, review.figures], console)
    _heading(console, outline.tally)
    _say(console, outline.coverage)
    _show_causes(outline.foremost(MOST_EXAMPLES), console, examples=MOST_EXAMPLES)
    _show_list("Did the questionnaire measure anything?", review.measured, console)
    _show_list("Not checked", outline.open_questions, console, most=MOST_EXAMPLES)
    _show_incomplete(report, console)


def show_index(entries: list[IndexEntry], console: Console) -> None:
    for entry in entries:
        _heading(console, reading.title(entry.review.report.release) if entry.review else entry.name)
        if entry.review is None:
            _say(console, f"Failed: {entry.failure}", "bold red", lead="  ")
            continue
        _say(console, f"Read {reading.contents(entry.review.report)}.", lead="  ")
        _say(console, f"{entry.review.outline.tally}. {entry.review.outline.coverage}", lead="  ")


def show_loaded(provenance: Provenance, console: Console) -> None:
    _show_opening(provenance, console)
    if (data := provenance.data).answers and data.valid_answers is not None:
        _say(console, f"{data.valid_answers:,} of the {counted(data.answers, 'answer')}", lead="Valid   ")
    for group in provenance.understanding.groups:
        _show_group(group, console)
    console.print()
    _say(console, reading.understood(provenance), "bold")
    unread = sorted(provenance.understanding.not_read, key=lambda files: not files.look_like_results)
    _show_list("Not read", [_unread(files) for files in unread], console, most=3 * MOST_LINES)
    _show_incomplete(provenance, console)


def show_analysis(analysis: Analysis, provenance: Provenance, console: Console) -> None:
    _show_opening(provenance, console)
    _show_list(analysis.title, analysis.headlines, console)
    if analysis.verdicts:
        _heading(console, reading.qualified("Conclusions", provenance.release))
    for verdict in analysis.verdicts:
        lead = Text(f"  {verdict.outcome:<15}", _VERDICT_STYLES[verdict.outcome])
        _say(console, verdict.conclusion, lead=lead)
    _show_list("Caveats", analysis.caveats, console)
    _show_incomplete(provenance, console)


def show_diff(diff: Diff, console: Console) -> None:
    _say(console, diff.before, lead="Before  ")
    _say(console, diff.after, lead="After   ")
    changes = {"New": diff.new, "Fixed": diff.fixed, "Not checked again, so not fixed": diff.not_rechecked}
    for heading, findings in changes.items():
        if findings:
            _heading(console, f"{heading} ({len(findings):,})")
            _show_causes(by_cause(findings), console, examples=MOST_CAUSES)
    if diff.unchanged:
        _heading(console, f"Unchanged ({len(diff.unchanged):,})")
        _show_causes(by_cause(diff.unchanged), console, examples=0)
    _show_list("No longer read or checked", diff.lost, console, style="bold red")
    _show_list("The later report is incomplete", diff.incomplete, console, style="bold red")
    totals = f"{len(diff.fixed):,} fixed, {len(diff.new):,} new, {len(diff.unchanged):,} unchanged"
    _heading(
        console, totals + (f", {len(diff.not_rechecked):,} not checked again" * bool(diff.not_rechecked))
    )


def _show_opening(provenance: Provenance, console: Console) -> None:
    release, models = provenance.release, provenance.data.models
    _say(console, reading.title(release), "bold")
    for notice in release.notices:
        _say(console, notice, "yellow", lead="! ")
    _say(console, reading.origin(release), lead="Source  ")
    _say(console, reading.contents(provenance), lead="Read    ")
    if models:
        _say(console, listed(models, most=8), lead="Models  ")


def _show_causes(causes: list[Cause], console: Console, examples: int) -> None:
    for position, cause in enumerate(causes):
        _show_cause_heading(cause, console)
        if position < examples:
            _show_example(cause.findings[0], console)
            if others := len(cause.findings) - 1:
                _say(console, f"The report has {others:,} more.", "dim", lead=" " * _UNDER_SEVERITY)


def _show_cause_heading(cause: Cause, console: Console) -> None:
    remarks = [cause.check]
    if cause.size:
        remarks.append(cause.size)
    if cause.derived:
        remarks.append("derived")
    if cause.waived:
        remarks.append("waived")
    lead = Text(f"  {cause.severity}".ljust(_UNDER_SEVERITY), _STYLES[cause.severity])
    _say(console, f"{cause.title} [{', '.join(remarks)}]", "bold", lead=lead)


def _show_example(finding: Finding, console: Console) -> None:
    indent = " " * _UNDER_SEVERITY
    _say(console, one_line(finding.message, 400), lead=indent)
    if finding.locations:
        others = len(finding.locations) - 1
        _say(console, place(finding.locations[0]) + f" and {others} more" * bool(others), "dim", lead=indent)


def _show_side_notes(report: Report, outline: Outline, console: Console) -> None:
    notes = []
    if report.claims:
        notes.append(f"Claims against recomputed values: {outline.claim_tally}.")
    if report.reported:
        notes.append(f"Faults reported by others: {outline.reported_tally}.")
    if stale := [waiver.fingerprint or waiver.check for waiver in report.waivers if waiver.stale]:
        notes.append(f"Stale waivers, which match nothing: {listed(stale)}.")
    if notes:
        console.print()
    for note in notes:
        _say(console, note)


def _show_group(group: GroupInfo, console: Console) -> None:
    _heading(console, f"{group.name} ({counted(group.files, 'file')}, {group.origin})")
    if group.sample:
        _say(console, group.sample, lead="  sample    ")
    _say(console, group.reading, lead="  read as   ")
    for evidence in group.evidence:
        _say(console, evidence, "dim", lead="  evidence  ")
    for doubt in group.doubts:
        _say(console, doubt, "yellow", lead="  doubt     ")


def _unread(files: FileInfo) -> str:
    looks = ", possibly results" if files.look_like_results else ""
    sample = [f"{path}{', ...' if files.count > 1 else ''}" for path in files.paths[:1]]
    return ": ".join([f"{counted(files.count, 'file')} {files.status}{looks} ({files.reason})", *sample])


def _show_incomplete(provenance: Provenance, console: Console) -> None:
    _show_list("Incomplete", provenance.incomplete, console, style="bold red")


def _show_list(
    heading: str, lines: list[str], console: Console, most: int = MOST_LINES, style: str = "bold"
) -> None:
    if not lines:
        return
    _heading(console, heading, style)
    for line in lines[:most]:
        _say(console, line, lead="  - ")
    if len(lines) > most:
        _say(console, f"and {len(lines) - most:,} more", "dim", lead="    ")


def _heading(console: Console, text: str, style: str = "bold") -> None:
    console.print()
    _say(console, text, style)


def _say(console: Console, text: str, style: str = "", lead: Text | str = "") -> None:
    """Print as `Text`, which rich never reads as markup. A pipe gets whole lines, which can be searched."""
    printable = one_line(redacted(text)).encode(console.encoding, "backslashreplace").decode(console.encoding)
    body = Text(printable, style)
    lines = body.wrap(console, max(console.width - len(lead), 20)) if console.is_terminal else [body]
    for number, line in enumerate(lines):
        line.rstrip()
        console.print(Text.assemble(" " * len(lead) if number else lead, line), soft_wrap=True)
