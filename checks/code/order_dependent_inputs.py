"""An input file is chosen by modification time, or by the order in which the system lists files.

Method:
    Reports a file's time when it decides a `max`, `min` or sort, directly, through a helper or through a
    tuple, or when a loop keeps the newest file so far. It also reports taking one element, or pairing
    with `zip`, from a listing that was never sorted. A test of whether a cache is stale, a time that is
    only printed, and the deleting of old files are not reported. It cannot tell whether more than one
    file was ever there to choose from.

Consequence:
    Git keeps neither times nor listing order, so a copy of the release may be analysed from other files
    than the authors used.

Example:
    `max(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)`

Remedy:
    Name the input, or sort by name and stop with an error when several files fit.
"""

import ast
from collections.abc import Iterator

from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax, values
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import called, last_name
from checks.code._analysis.reporting import finding, outcome, where
from checks.outcome import Outcome

_TIMES = frozenset({"getmtime", "getctime", "st_mtime", "st_ctime", "st_mtime_ns", "st_birthtime"})
_ORDERING = frozenset({"max", "min", "sorted", "sort", "argmax", "argsort", "sort_values", "nlargest"})
_LISTINGS = frozenset({"glob", "iglob", "rglob", "listdir", "iterdir", "scandir"})
_DELETING = frozenset({"remove", "unlink", "rmtree"})


def check(program: Program) -> Outcome:
    return outcome(program, [*_by_time(program), *_by_listing(program)])


def _by_time(program: Program) -> Iterator[Finding]:
    if not any(last_name(node) in _TIMES for node in program.nodes(ast.Name | ast.Attribute)):
        return
    seen: set[ast.AST] = set()
    for choice, deciding in _choices(program):
        times = [
            node
            for node in deciding
            if last_name(node.func if isinstance(node, ast.Call) else node) in _TIMES
        ]
        scope = syntax.scope_of(choice)
        deletes = isinstance(scope, syntax.Def) and any(called(node) in _DELETING for node in ast.walk(scope))
        if times and times[0] not in seen and not deletes:
            seen.add(times[0])
            message = (
                f"In {where(choice)}, modification time decides which file is used, or in what order. "
                "A clone or copy does not keep those times, so it may give other results."
            )
            yield finding([choice, times[0]], "Input chosen by modification time", message)


def _choices(program: Program) -> Iterator[tuple[ast.AST, list[ast.AST]]]:
    """Each ordering of files, with the values that decide it."""
    for node in program.nodes(ast.Call | ast.If):
        if isinstance(node, ast.If):
            if _keeps_best(program, node):
                yield node, origins(program, *ast.walk(node.test), callers=False)
        elif called(node) in _ORDERING:
            key = next((keyword.value for keyword in node.keywords if keyword.arg == "key"), None)
            ordered = origins(program, *node.args, *filter(None, [syntax.receiver(node)]), callers=False)
            # Without a key, a bare list of times gives a time and not a file.
            paired = any(isinstance(each, ast.Tuple | ast.Dict | ast.DictComp) for each in ordered)
            helpers = [write.value for write in program.reaching(key) if write.value] if key else []
            deciding = list(program.extent(key, *helpers)) if key else []
            yield node, sorted(filter(_has_place, deciding), key=syntax.position) + ordered * paired


def _has_place(node: ast.AST) -> bool:
    return isinstance(node, ast.expr)


def _keeps_best(program: Program, branch: ast.If) -> bool:
    """`if time > newest: newest = time`, in a loop."""
    compared = {program.variables.of(node) for node in ast.walk(branch.test)} - {None}
    stored = {
        program.variables.of(n)
        for n in syntax.walk(*branch.body)
        if isinstance(getattr(n, "ctx", None), ast.Store)
    }
    return bool(compared & stored and isinstance(syntax.enclosing(branch, syntax.Loop), syntax.For))


def _by_listing(program: Program) -> Iterator[Finding]:
    for node in program.nodes(ast.Subscript | ast.Call):
        match node:
            case ast.Subscript(value=files, slice=index) if values.number(program, index) is not None:
                listings = [files]
            case (
                ast.Call(func=ast.Name("next"), args=[files, *_]) | ast.Call(func=ast.Attribute(files, "pop"))
            ):
                listings = [files]
            case ast.Call(func=ast.Name("zip"), args=[first, second, *_]):
                listings = [first, second]
            case _:
                continue
        if all(_is_unsorted_listing(program, each) for each in listings):
            message = (
                f"In {where(node)}, {syntax.shown(node)} takes files in the "
                "order in which the system lists them, "
                "which differs between machines. It matters whenever several files match."
            )
            yield finding([node], "Input chosen by listing order", message, "note")


def _is_unsorted_listing(program: Program, node: ast.AST) -> bool:
    variable = program.variables.of(node)
    for outer in map(syntax.parent, variable.reads if variable else []):
        counts = called(outer) == "len" and 1 in (
            values.number(program, n) for n in ast.walk(syntax.parent(outer))
        )
        if counts or last_name(outer) == "sort":
            return False
    match node := values.definition(program, node):
        case ast.Call(func=ast.Name("list" | "iter"), args=[inner]):
            return called(inner) in _LISTINGS
        case ast.ListComp(generators=[clause]) | ast.GeneratorExp(generators=[clause]):
            return called(clause.iter) in _LISTINGS
    return called(node) in _LISTINGS
