"""Words a table's differences as findings."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from audit.core.report_data.findings import Finding, Location, Severity
from audit.core.wording import listed
from checks.paper._tracing.entries import Entry, TracedTable
from checks.paper._tracing.showing import found_text

_CAUSES: dict[Severity, str] = {
    "error": "A figure in the paper differs from the release",
    "warning": "Several figures of a table differ from the release",
    "note": "A figure in the paper differs in its last digit",
}
# Up to so many differences in a table are reported one by one.
_FEW = 3
# Beside other differences, one must be out by this many steps of its last digit to stand alone.
_FAR = 5
# And by this many times as much as any other in its row.
_STANDS_OUT = 4


def differences(table: TracedTable) -> Iterator[Finding]:
    different = [entry for entry in table.entries if entry.ending == "different"]
    in_column = Counter(entry.column for entry in different)
    traced_columns = Counter(entry.column for entry in table.entries if entry.is_traced)
    lone = [
        entry
        for entry in different
        if all(
            one.steps_off <= min(_FAR, entry.steps_off / _STANDS_OUT) for one in _others_in_row(table, entry)
        )
        and in_column[entry.column] <= traced_columns[entry.column]
        and (len(different) <= _FEW or entry.steps_off > _FAR)
    ]
    lone = lone if len(lone) <= _FEW else []
    rest = sorted((entry for entry in different if entry not in lone), key=lambda entry: -entry.steps_off)
    for entries in filter(None, [*([entry] for entry in lone), rest]):
        finding = _finding(table, entries, _severity(table, entries, len(different)))
        if entries[0].rests_on_a_guess:
            finding.severity = "note"
            finding.working = f"{finding.working} How these runs were read is our own guess."
        yield finding


def _others_in_row(table: TracedTable, entry: Entry) -> list[Entry]:
    return [
        one
        for one in table.entries
        if one.ending == "different" and one.row == entry.row and one is not entry
    ]


def _severity(table: TracedTable, entries: list[Entry], n_different: int) -> Severity:
    # Cutting a digit off, or rounding twice, moves a figure by less than one step.
    if all(entry.steps_off < 1 - 1e-6 for entry in entries):
        return "note"
    first = entries[0]
    row_agrees = any(other.is_traced and other.row == first.row for other in table.entries)
    # One pooled figure alone in its row, or among others that differ, may rest on fewer runs than ours.
    may_pool_otherwise = first.is_pooled and (not row_agrees or (n_different > 1 and first.steps_off <= _FAR))
    may_share_a_cause = entries[1:] or _others_in_row(table, first) or first.may_rest_on_gaps
    return "warning" if may_share_a_cause or may_pool_otherwise else "error"


def _finding(table: TracedTable, entries: list[Entry], severity: Severity) -> Finding:
    first, where = entries[0], f"the table at {table.claim.source or table.claim.id}"
    message = f"In {where}, {_compared(table, first)}."
    if entries[1:]:
        rows = listed(dict.fromkeys(table.row_name(entry) for entry in entries))
        message = (
            f"In {where}, {len(entries):,} of {len(table.entries):,} figures differ from the release, "
            f"in the rows for {rows}. Furthest out, {_compared(table, first)}."
        )
    agreeing, compared = first.support
    pooled = " The paper may also have left some answers or runs out." if first.is_pooled else ""
    names = sorted(table.name(entry) for entry in entries)
    return Finding(
        severity=severity,
        cause=_CAUSES["error" if severity == "warning" and not entries[1:] else severity],
        message=message,
        # A waiver covers these figures, and no others that come to differ.
        subject={"figure": names[0]}
        if len(names) == 1
        else {"figures": hashlib.sha256(repr(names).encode()).hexdigest()[:8]},
        observed=first.found,
        expected=first.printed,
        count=len(entries),
        out_of=len(table.entries),
        unit="figure",
        locations=[place for entry in entries for place in _places(table, entry)],
        working=f"The value is taken from {first.source}: {first.how}. Read in this way, {agreeing:,} of "
        f"{compared:,} such figures agree. Either the table or the release may be out of date.{pooled}",
    )


def _compared(table: TracedTable, entry: Entry) -> str:
    found = f"{found_text(entry)} from {entry.source}"
    return f"{table.name(entry)} is printed as {entry.printed}, against {found}"


def _places(table: TracedTable, entry: Entry) -> Iterator[Location]:
    claim = table.claim
    if claim.path:
        line = claim.lines[entry.row] if len(claim.lines) == len(claim.rows) else None
        yield Location(path=claim.path, line=line, pointer=table.name(entry))
    if entry.location:
        yield entry.location
