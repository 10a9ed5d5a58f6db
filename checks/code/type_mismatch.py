"""A field that holds text is compared with a number, so the test is never true.

Method:
    Finds `==` and `!=` between a number and a field that nothing has converted. It reports the test if
    the field comes from the `csv` module, which gives only text, or from JSON while the release's JSON
    files hold that number for that field in quotes and never bare. It reads a sample of those files, and
    cannot see the types in other formats.

Consequence:
    The branch never runs. If it is the one for reverse-keyed items, no item is reversed and every score
    is wrong.

Example:
    `if record["key"] == -1:`, where the records hold `"key": "-1"`.

Remedy:
    Convert the field where it is read, and test the scoring on a sheet whose result is known.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from audit.core.inputs import limits
from audit.core.source_code import syntax, values
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import called
from audit.core.sources.snapshot import Snapshot, Unreadable
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome

SAMPLED_FILES = 200
_CSV = frozenset({"reader", "DictReader"})
_JSON = frozenset({"load", "loads"})
# Calls that hand a record on as it is.
_PASSING = frozenset(
    {"get", "list", "enumerate", "zip", "next", "tqdm", "sorted", "values", "items", "strip"}
)


def check(snapshot: Snapshot, program: Program) -> Outcome:
    tests: dict[tuple[str, str], list[ast.Compare]] = defaultdict(list)
    sample: list[tuple[str, str]] | None = None
    for test, field, number, reader in _comparisons(program):
        if reader in _CSV:
            tests[f"{number:g}", "the `csv` module gives every field as text"].append(test)
        elif field:
            sample = _sample(snapshot) if sample is None else sample
            if path := _quoted_in(sample, field, number):
                tests[
                    f"{number:g}", f'the data hold it as text (`"{field}": "{number:g}"` in {path})'
                ].append(test)
    found = (
        finding(
            nodes,
            "Text is compared with a number",
            f"In {where(nodes[0])}, {syntax.shown(nodes[0])} compares a field "
            f"with the number {number}, but {why}. "
            "Text never equals a number, so the test has the same outcome for every record.",
            "error",
            {"value": number},
            count=len(nodes),
        )
        for (number, why), nodes in tests.items()
    )
    return outcome(program, found)


def _comparisons(program: Program) -> Iterator[tuple[ast.Compare, str, float, str]]:
    """Each test of an unconverted field, with its name, the number, and the function that read it."""

    def changes(node: ast.AST) -> bool:
        is_call = isinstance(node, ast.Call) and not program.invocations(node)
        return (is_call and called(node) not in _PASSING) or isinstance(node, ast.BinOp | ast.Compare)

    for test in program.nodes(ast.Compare):
        number = values.number(program, test.comparators[0])
        if number is None or not isinstance(test.ops[0], ast.Eq | ast.NotEq) or _allows_text(test, number):
            continue
        traced = origins(program, test.left, stop=changes)
        fields = [node for node in traced if isinstance(node, ast.Subscript)]
        makers = {called(node) for node in traced if changes(node)}
        if fields and len(makers) == 1 and makers <= _CSV | _JSON:
            yield test, syntax.last_name(fields[0]), number, makers.pop()


def _allows_text(test: ast.Compare, number: float) -> bool:
    """As in `key == -1 or key == "-1"`."""
    return f"{number:g}" in map(syntax.string, ast.walk(syntax.parent(test)))


def _sample(snapshot: Snapshot) -> list[tuple[str, str]]:
    paths = [
        path
        for path, entry in snapshot.entries.items()
        if path.endswith((".json", ".jsonl")) and entry.size <= limits.MAX_SOURCE_BYTES
    ]
    spread = paths[:: len(paths) // SAMPLED_FILES + 1]
    return [(path, text) for path, text in snapshot.read_text(spread) if not isinstance(text, Unreadable)]


def _quoted_in(sample: list[tuple[str, str]], field: str, number: float) -> str | None:
    key = rf'"{re.escape(field)}"\s*:\s*'
    if any(re.search(rf"{key}-?\d", text) for _, text in sample):
        return None
    return next((path for path, text in sample if re.search(rf'{key}"{number:g}"', text)), None)
