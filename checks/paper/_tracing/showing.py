"""Traced tables as a reader sees them."""

from collections import Counter

import pandas as pd

from audit.core.manifest.claims import cells_of
from audit.core.papers.marks import MARKS
from audit.core.report_data.exhibits import Table
from audit.core.wording import counted, listed
from checks.paper._tracing.entries import Entry, TracedTable

LEGEND = ", ".join(f"{mark} {ending}" for ending, mark in MARKS.items())


def found_text(entry: Entry) -> str:
    """With one more place than was printed, so that a difference shows."""
    whole = entry.decimals <= 0 and float(entry.found or 0).is_integer()
    return f"{entry.found:,.{0 if whole else max(entry.decimals, 0) + 1}f}"


def share_traced(entries: list[Entry]) -> str:
    """`30 of 36 figures traced (83%)`. The share is rounded down."""
    traced = sum(entry.is_traced for entry in entries)
    return f"{traced:,} of {counted(len(entries), 'figure')} traced ({100 * traced // max(len(entries), 1)}%)"


def tally(entries: list[Entry]) -> str:
    counts = Counter(entry.ending for entry in entries)
    return listed(f"{counts[ending]:,} {ending}" for ending in MARKS if counts[ending])


def undecided(table: TracedTable) -> list[str]:
    """The figures that have another value in the release and are not called different, by the reason."""
    by_doubt: dict[str, list[Entry]] = {}
    for entry in table.entries:
        if entry.doubt:
            by_doubt.setdefault(entry.doubt, []).append(entry)
    return [
        f"In the table at {table.claim.source or table.claim.id}, the release has another value for "
        f"{listed((table.name(entry) for entry in entries), 3)}, but no difference is concluded, "
        f"since {doubt}"
        for doubt, entries in by_doubt.items()
    ]


def marked(table: TracedTable) -> Table:
    claim = table.claim
    rows = [cells_of(line) for line in claim.rows]
    for entry in table.entries:
        is_unequal = entry.ending == "different" or entry.doubt
        mark = MARKS[entry.ending] + (f" (found: {found_text(entry)})" if is_unequal else "")
        before = f"{rows[entry.row][entry.column]} ± " if entry.part == "spread" else ""
        rows[entry.row][entry.column] = f"{before}{entry.printed} {mark}"
    headings: list[str] = []
    for cells in zip(*map(cells_of, claim.header), strict=True):
        heading = ", ".join(dict.fromkeys(filter(None, cells))) or "–"
        repeats = sum(other.startswith(heading) for other in headings) if heading in headings else 0
        headings.append(f"{heading} ({repeats + 1})" if repeats else heading)
    sources = dict.fromkeys(entry.source for entry in table.entries if entry.ending != "not traced")
    compared = f" Compared with {listed(sources, 4)}." if sources else ""
    note = f"{claim.text.rstrip('.')}. Marks: {LEGEND}.{compared}"
    note += "".join(f" {line}." for line in undecided(table))
    return Table(
        f"paper_{claim.id}",
        f"{claim.source or claim.id}: {share_traced(table.entries)}",
        pd.DataFrame(rows, columns=headings),
        note,
    )


def every_figure(tables: list[TracedTable]) -> Table:
    rows = [
        {
            "claim": table.claim.id,
            "row": table.row_name(entry),
            "column": table.column_name(entry),
            "part": entry.part,
            "printed": entry.printed,
            "ending": entry.ending,
            "found": entry.found,
            "source": entry.source,
            "how": entry.how,
        }
        for table in tables
        for entry in table.entries
    ]
    entries = [entry for table in tables for entry in table.entries]
    return Table(
        "paper_figures",
        f"All tables: {share_traced(entries)}",
        pd.DataFrame(rows),
        f"{tally(entries)}.",
        shown=False,
    )
