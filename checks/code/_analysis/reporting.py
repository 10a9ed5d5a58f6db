"""Findings about code, and the outcome that holds them."""

import ast
from collections.abc import Iterable
from typing import Any

from audit.core.report_data.findings import SEVERITIES, Finding, Location, Severity
from audit.core.source_code import syntax
from audit.core.source_code.program import Program
from audit.core.source_code.secrets import redact
from audit.core.source_code.source import source_of
from audit.core.wording import counted
from checks.code._analysis.reach import unreached_functions
from checks.outcome import Outcome

NO_PATTERN = "no known pattern found"


def location(node: Any) -> Location:
    return source_of(node).location(node.lineno)


def where(node: ast.AST) -> str:
    """`ask()`, or the file's name for code outside any function."""
    function = node if isinstance(node, syntax.Def) else syntax.enclosing(node, syntax.Def)
    return f"`{function.name}()`" if function else source_of(node).path


def finding(
    nodes: Iterable[ast.AST],
    cause: str,
    message: str,
    severity: Severity = "warning",
    subject: dict[str, str | None] | None = None,
    **details: Any,
) -> Finding:
    """A finding at the first of `nodes`, with no key in any of its text."""
    nodes = list(nodes)
    places = {(place.path, place.line, place.pointer): place for place in map(location, nodes)}
    known = {key for source in set(map(source_of, nodes)) for key in source.secrets}

    def safe(value: Any) -> Any:
        return redact(value, known) if isinstance(value, str) else value

    return Finding(
        severity=severity,
        cause=cause,
        message=safe(message),
        subject={"path": source_of(nodes[0]).path} | {k: safe(v) for k, v in (subject or {}).items()},
        locations=list(places.values()),
        **{name: safe(value) for name, value in details.items()},
    )


def _note_if_unreached(program: Program, findings: list[Finding]) -> None:
    """Such code may have run before an edit, so its finding stays. An error is shown by the data."""
    warnings = [found for found in findings if found.severity == "warning"]
    names = {
        (source_of(function).path, *source_of(function).place(line)): function.name
        for function in (unreached_functions(program) if warnings else [])
        for line in range(function.lineno, (function.end_lineno or 0) + 1)
    }
    for found in warnings:
        within = [names.get((place.path, place.line or 0, place.pointer)) for place in found.locations]
        if all(within):
            found.severity = "note"
            found.message += f" Nothing in the release runs `{within[0]}()`, so it may have had no effect."


def outcome(program: Program, findings: Iterable[Finding]) -> Outcome:
    def order(found: Finding) -> tuple[int, str, int]:
        return SEVERITIES.index(found.severity), found.locations[0].path, found.locations[0].line or 0

    findings = list(findings)
    _note_if_unreached(program, findings)
    tests = [f"software tests are not examined ({counted(len(program.tests), 'file')})"] * bool(program.tests)
    return Outcome(len(program.sources), sorted(findings, key=order), [*program.left_out, *tests], NO_PATTERN)
