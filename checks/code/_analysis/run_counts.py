"""Numbers of runs that are fixed in code, beside those in the data."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax, values
from audit.core.source_code.program import Program
from audit.core.source_code.source import Source, source_of
from audit.core.source_code.syntax import Comprehension, For, called
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.code._analysis import replies
from checks.code._analysis.models import CONDITIONS, FEWEST_ITEMS, RUNS, Models
from checks.code._analysis.reporting import finding, where

_RUNS = (RUNS - {"seed", "iteration"}) | {"rater"}
# These stand for runs only in code that computes an ICC.
_RUNS_IN_ICC = syntax.vocabulary("file path frame df round result output")
_NOT_RUNS = replies.TRAITS | CONDITIONS | {"dimension"}
_NUMBERED_RUN = re.compile(r"(?i)(?<![a-z])(run|rep|repeat|trial|rater)s?[-_ ]?(\d+|\*)")
_TOLERANT = frozenset({"exists", "isfile", "is_file", "isdir", "is_dir"})


class FixedRuns(NamedTuple):
    node: ast.AST
    runs: int
    # It reads or demands that many, as opposed to making them.
    needs: bool


def run_count_findings(release: Release, models: Models) -> Iterable[Finding]:
    """One for each count in each file."""
    in_data = _runs_by_model(release.tables)
    stated = release.manifest.design.runs_per_cell
    found: dict[tuple[Source, int], Finding] = {}
    for fixed in (*_loops(models), *_demands(models.program), *_read_in_turn(models.program)):
        result = _against_data(fixed, in_data) if in_data else _against_stated(fixed, stated)
        if result and 1 < fixed.runs < FEWEST_ITEMS:
            found.setdefault((source_of(fixed.node), fixed.runs), result)
    return found.values()


def _runs_by_model(tables: Tables) -> dict[str, int]:
    """The usual number of repetitions of a treated cell."""
    treated = tables.runs[(tables.runs["role"] == "treated") & tables.runs["repeat"].notna()]
    cells = treated.fillna({"model": "the model"}).groupby(tables.cell_columns, dropna=False).size()
    return {str(model): int(sizes.mode().iloc[-1]) for model, sizes in cells.groupby("model")}


def _against_data(fixed: FixedRuns, in_data: dict[str, int]) -> Finding | None:
    # A script that is named for a model answers for that model alone.
    path = re.sub(r"[^a-z0-9]", "", source_of(fixed.node).path.lower())
    own = {
        model: n
        for model, n in in_data.items()
        if re.split(r"[^a-z]", model.lower())[0] in path and model[0].isalpha()
    }
    covered = own or in_data
    differing = {model: n for model, n in covered.items() if n != fixed.runs}
    short = {model: n for model, n in differing.items() if n < fixed.runs and fixed.needs}
    if not short and len(differing) < len(covered):
        return None
    shown = short or differing
    has = listed(f"{n} for {model}" for model, n in shown.items())
    return _finding(fixed, "Run count disagrees with the data", f"the data have {has}", min(shown.values()))


def _against_stated(fixed: FixedRuns, stated: int | None) -> Finding | None:
    if stated in (None, fixed.runs):
        return None
    return _finding(fixed, "Count disagrees with the stated design", f"the design states {stated}", stated)


def _finding(fixed: FixedRuns, cause: str, against: str, expected: int | None) -> Finding:
    verb = "expects" if fixed.needs else "makes"
    return finding(
        [fixed.node],
        cause,
        f"The code in {where(fixed.node)} {verb} {counted(fixed.runs, 'run')} "
        f"of each condition, but {against}.",
        subject={"count": str(fixed.runs)},
        observed=fixed.runs,
        expected=expected,
    )


def _loops(models: Models) -> Iterator[FixedRuns]:
    program = models.program
    for loop in program.nodes(For | Comprehension):
        for clause in loop.generators if isinstance(loop, Comprehension) else [loop]:
            if not _goes_over_runs(program, loop, clause.target, clause.iter):
                continue
            inner = program.extent(loop)
            asks = models.any_reply(inner)
            tolerant = any(called(node) in _TOLERANT or _skips_missing(node) for node in inner)
            if (count := values.size(program, clause.iter)) and (asks or not tolerant):
                yield FixedRuns(clause.iter, count, needs=not asks and _reads(loop, inner))


def _goes_over_runs(program: Program, loop: ast.AST, target: ast.expr, over: ast.expr) -> bool:
    listed_out = values.definition(program, over)
    numbers = called(listed_out) == "range" or (
        isinstance(listed_out, syntax.Sequence)
        and all(values.number(program, n) is not None for n in listed_out.elts)
    )
    if not numbers:
        return False
    counter = syntax.last_name(target)
    labels = [
        values.text(program, node)
        for node in ast.walk(loop)
        if (isinstance(node, ast.JoinedStr | ast.BinOp) or called(node) in ("format", "join"))
        and counter in map(syntax.last_name, ast.walk(node))
    ]
    if syntax.words(target, over) & _RUNS or any(map(_NUMBERED_RUN.search, labels)):
        return True
    return any(label.endswith((".csv", ".json")) for label in labels) and _is_for_icc(loop)


def _skips_missing(node: ast.AST) -> bool:
    return isinstance(node, ast.ExceptHandler) and "found" in syntax.words(node.type or node)


def _reads(loop: ast.AST, inner: set[ast.AST]) -> bool:
    """As opposed to queueing work for a model that is out of sight."""
    opens = any(replies.READERS.match(called(node)) and called(node) != "open" for node in inner)
    return (
        opens
        or isinstance(loop, Comprehension)
        or not syntax.words(loop) & {"task", "save", "dump", "write", "job"}
    )


def _demands(program: Program) -> Iterator[FixedRuns]:
    """`len(runs) != 5`, columns `run1` to `run5`, and `k - 1` in the ICC's formula with `k` fixed."""
    for node in program.nodes(ast.Compare | ast.List | ast.Tuple | ast.BinOp):
        count = None
        match node:
            case ast.Compare(left=left, ops=[op], comparators=[bound]) if _counts_runs(program, left):
                count = values.number(program, bound)
                # `len(runs) < 2` is what any statistic needs.
                least = isinstance(op, ast.Lt | ast.GtE) and (count or 0) > 2
                count = count if least or isinstance(op, ast.Eq | ast.NotEq) else None
            case ast.List(elts=parts) | ast.Tuple(elts=parts) if len(parts) > 2 and _lists_runs(node, parts):
                count = len(set(map(syntax.string, parts)))
            case ast.BinOp(left=ast.Name(name) as runs, op=ast.Sub(), right=ast.Constant(1)):
                is_runs = (name.lower() == "k" or syntax.split(name) & _RUNS) and _is_for_icc(node)
                count = values.number(program, runs) if is_runs else None
        if count:
            yield FixedRuns(node, int(count), needs=True)


def _read_in_turn(program: Program) -> Iterator[FixedRuns]:
    """For an ICC, a statement for each file, and the paths differ only in a number."""
    alike: dict[tuple[ast.AST, str], dict[str, ast.Call]] = defaultdict(dict)
    for call in program.nodes(ast.Call):
        if call.args and replies.READERS.match(called(call)):
            path = values.text(program, call.args[0])
            alike[syntax.scope_of(call), re.sub(r"(?<![\d.-])\d(?![\da-z])", "", path)][path] = call
    for (_, stem), calls in alike.items():
        first, *others = calls.values()
        if len(others) > 1 and not syntax.split(stem) & _NOT_RUNS and _is_for_icc(first):
            yield FixedRuns(first, len(calls), needs=True)


def _counts_runs(program: Program, count: ast.expr) -> bool:
    match count:
        case ast.Call(func=ast.Name("len"), args=[held]):
            said = syntax.words(held)
        case ast.Call(func=ast.Attribute(held, "nunique")):
            said = set(syntax.own_words(held))
        case ast.Subscript(value=ast.Attribute(held, "shape")):
            said = set()  # Which axis holds the runs is not known, and there are five traits too.
        case _:
            return False
    if said & _RUNS or not _is_for_icc(count):
        return bool(said & _RUNS)
    complaint = syntax.split(" ".join(map(syntax.string, ast.walk(_complaint(syntax.statement_of(count))))))
    if complaint & (replies.TRAITS | {"dimension"}):
        return False
    return bool(said & _RUNS_IN_ICC or complaint & _RUNS) or _is_filled_by_run(program, held)


def _complaint(test: ast.stmt) -> ast.stmt:
    """An assertion, or the first thing that a test leads to."""
    return test.body[0] if isinstance(test, ast.If) else test


def _is_filled_by_run(program: Program, held: ast.expr) -> bool:
    appended = (write.node for write in program.reaching(held) if called(write.node) == "append")
    loops = (loop for call in appended for loop in syntax.loops_around(call)[:1] if isinstance(loop, For))
    return any(_goes_over_runs(program, loop, loop.target, loop.iter) for loop in loops)


def _lists_runs(node: ast.AST, parts: list[ast.expr]) -> bool:
    """Names that differ only in their number."""
    names = set(map(syntax.string, parts))
    stems = {re.sub(r"\d", "", name) for name in names}
    if len(stems) > 1:
        return False
    return all(map(_NUMBERED_RUN.search, names)) or bool(
        syntax.split(stems.pop()) & _RUNS_IN_ICC and _is_for_icc(node)
    )


def _is_for_icc(node: ast.AST) -> bool:
    said = syntax.split(source_of(node).path) | syntax.own_words(syntax.scope_of(node))
    return "icc" in said or "intraclass_corr" in map(called, syntax.calls_in(syntax.scope_of(node)))
