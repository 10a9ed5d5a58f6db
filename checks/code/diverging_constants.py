"""Two copies of one table or list disagree.

Method:
    Compares the literal dictionaries and lists that the code gives names to. Two count as copies if they
    have mostly the same keys and values (one may be nested a level deeper) and either their names are
    related, a comment on one names the other, or they agree on many entries. Entries that are swapped
    between two keys make an error. Lists must be in different files and differ in more than order; with
    different names, each must have something that the other lacks. Names that announce a variant, such
    as `PILOT_` or `TEST_`, are left alone. It cannot tell which copy is right, or whether a difference
    was meant.

Consequence:
    The experiment runs under one definition and is scored under another, and the paper's figures
    depend on which script made them.

Example:
    The runner expects divorce to raise Openness, and the scorer's copy gives that entry to childbirth.

Remedy:
    Define the table once and import it. Say which copy gave the published figures.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax
from audit.core.source_code.program import Program
from audit.core.source_code.source import source_of
from audit.core.wording import counted, listed
from checks.code._analysis.reporting import finding, outcome
from checks.outcome import Outcome

FEWEST_ENTRIES = 4
MANY_ENTRIES = 8
# The share of keys, values or members that two copies have in common.
ALIKE = 0.6
_COMMENT_LINES = 4
_VARIANTS = syntax.vocabulary(
    "pilot test train dev smoke debug demo old new legacy short small "
    "mini high low male female positive negative"
)
_INCIDENTAL = syntax.vocabulary(
    "color colour palette marker style header param kwarg config option "
    "setting arg column col field fieldname all "
    "file path dir pattern keyword data row result record payload message"
)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    node: ast.expr
    # A dictionary; a list is kept as one whose values are all None.
    entries: dict[Any, Any]
    is_list: bool

    @property
    def label(self) -> str:
        return f"`{self.name}` in {source_of(self.node).path}"


def check(program: Program) -> Outcome:
    found: dict[Any, Finding] = {}
    for first, second in _candidates(list(_tables(program))):
        if result := (_compare_lists if first.is_list else _compare_tables)(first, second):
            # Many scripts may hold the same two versions.
            found.setdefault(
                frozenset(repr(sorted(map(repr, t.entries.items()))) for t in (first, second)), result
            )
    return outcome(program, found.values())


def _tables(program: Program) -> Iterator[Table]:
    for variable in program.variables:
        if syntax.split(variable.name) & (_VARIANTS | _INCIDENTAL) or variable.values("grow", "store"):
            continue
        for node in variable.values("set"):
            value = _literal(node)
            entries = value if isinstance(value, dict) else _members(value)
            if len(entries) >= FEWEST_ENTRIES:
                yield Table(variable.name, node, entries, is_list=entries is not value)


def _members(value: Any) -> dict[Any, None]:
    """Empty unless it is a collection of distinct names or numbers."""
    if not isinstance(value, list | tuple | set) or not all(isinstance(each, str | int) for each in value):
        return {}
    members = dict.fromkeys(sorted(value, key=repr))
    return members if len(members) == len(value) else {}


def _literal(node: ast.expr) -> Any:
    try:
        match node:
            case ast.Call(func=ast.Name("set" | "frozenset" | "tuple"), args=[inner]):
                return ast.literal_eval(inner)
            case ast.Call(func=ast.Name("dict"), args=[], keywords=keywords):
                return {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}
        return ast.literal_eval(node) if isinstance(node, ast.Dict | syntax.Sequence) else None
    except (ValueError, TypeError):
        return None


def _candidates(tables: list[Table]) -> Iterator[tuple[Table, Table]]:
    """Pairs that share most of their keys. Exact copies are compared once, so this stays fast."""
    distinct = {(table.name, repr(table.entries)): table for table in reversed(tables)}
    by_key = defaultdict(list)
    for table in sorted(distinct.values(), key=lambda table: (source_of(table.node).path, table.node.lineno)):
        for key in table.entries:
            by_key[table.is_list, key].append(table)
    for first, second in dict.fromkeys(
        pair for sharing in by_key.values() for pair in combinations(sharing, 2)
    ):
        keys, others = first.entries.keys(), second.entries.keys()
        apart = source_of(first.node) is not source_of(second.node)
        if len(keys & others) >= ALIKE * len(keys | others) and (apart or _cites(first, second)):
            yield first, second


def _cites(first: Table, second: Table) -> bool:
    """A comment above one names the other, or the other's file."""
    for table, other in ((first, second), (second, first)):
        line = syntax.statement_of(table.node).lineno
        above = source_of(table.node).lines[max(0, line - 1 - _COMMENT_LINES) : line]
        comments = " ".join(text.partition("#")[2] for text in above)
        names = (other.name, source_of(other.node).path.rpartition("/")[2])
        if any(
            re.search(rf"\b{re.escape(name)}\b", comments)
            for name in names
            if not name.isalpha() or name.isupper()
        ):
            return True
    return False


def _are_related(first: Table, second: Table) -> bool:
    numbers = [re.findall(r"\d+", table.name) for table in (first, second)]
    if all(numbers) and numbers[0] != numbers[1]:
        return False  # `BFI44_REVERSED` and `BFI60_REVERSED` are meant to differ.
    return bool(syntax.split(first.name) & syntax.split(second.name)) or _cites(first, second)


def _compare_lists(first: Table, second: Table) -> Finding | None:
    only = [[key for key in a.entries if key not in b.entries] for a, b in ((first, second), (second, first))]
    same_name = first.name.lower() == second.name.lower() or _cites(first, second)
    if not (all(only) or (same_name and any(only) and len(first.entries) > FEWEST_ENTRIES)):
        return None
    shared = len(first.entries) - len(only[0])
    if not _are_related(first, second) or not (same_name or shared > FEWEST_ENTRIES):
        return None
    sides = [
        f"only the {which} has {listed(map(repr, keys))}"
        for which, keys in zip(("first", "second"), only, strict=True)
        if keys
    ]
    message = (
        f"{first.label} and {second.label} share {counted(shared, 'entry', 'entries')}, "
        f"but {', and '.join(sides)}."
    )
    return _finding(first, second, [], "Two copies of a list disagree", message)


def _compare_tables(first: Table, second: Table) -> Finding | None:
    shared = [key for key in first.entries if key in second.entries]
    ours, theirs = max(
        ((a, b) for a in _views(first, shared) for b in _views(second, shared)),
        key=lambda pair: sum(pair[0][key] == pair[1][key] for key in shared),
    )
    differing = [key for key in shared if ours[key] != theirs[key]]
    swapped = [
        (a, b) for a, b in combinations(differing[:50], 2) if (ours[a], ours[b]) == (theirs[b], theirs[a])
    ]
    agreeing = len(shared) - len(differing)
    related = _are_related(first, second)
    only_swapped = related and len(differing) == 2 and swapped
    if not differing or not (agreeing >= ALIKE * len(shared) or only_swapped):
        return None
    if not (related or agreeing >= MANY_ENTRIES or (swapped and agreeing >= FEWEST_ENTRIES - 1)):
        return None
    opening = f"{first.label} and {second.label} agree on {agreeing} of {len(shared)} entries, but"
    working = " ".join(f"{key!r}: {ours[key]!r:.120} against {theirs[key]!r:.120}." for key in differing[:10])
    if swapped:
        pairs = listed(f"{a!r} and {b!r}" for a, b in swapped)
        message = f"{opening} those of {pairs} are swapped. Results depend on which copy a script uses."
        return _finding(
            first,
            second,
            differing,
            "Entries are swapped between two copies",
            message,
            severity="error",
            working=working,
        )
    message = f"{opening} differ on {listed(map(repr, differing))}."
    return _finding(first, second, differing, "Two copies of a table disagree", message, working=working)


def _views(table: Table, keys: list[Any]) -> Iterator[dict[Any, Any]]:
    """The table itself, and each field that all of its entries have."""
    yield table.entries
    rows = [table.entries[key] for key in keys]
    if all(isinstance(row, dict) for row in rows):
        for field in (field for field in rows[0] if all(field in row for row in rows)):
            yield {key: table.entries[key][field] for key in keys}


def _finding(
    first: Table, second: Table, keys: list[Any], cause: str, message: str, **details: Any
) -> Finding:
    entries = [
        key
        for table in (first, second)
        for key in getattr(table.node, "keys", [])
        if isinstance(key, ast.Constant) and key.value in keys
    ]
    nodes = [syntax.statement_of(first.node), syntax.statement_of(second.node), *entries]
    subject: dict[str, str | None] = {"first": first.name, "second": second.name}
    return finding(nodes, cause, message, subject=subject, count=len(keys) or 1, **details)
