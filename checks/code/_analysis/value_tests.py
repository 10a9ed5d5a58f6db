"""Conditions that depend on the value of a result, as opposed to its validity."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.core.source_code import syntax, values
from audit.core.source_code.parsing import Unparsed, parse
from audit.core.source_code.program import Program
from audit.core.source_code.syntax import called, last_name, vocabulary
from checks.code._analysis import replies
from checks.code._analysis.models import Models

_OUTCOMES = replies.RESULTS | vocabulary("delta effect zscore z pvalue pval accuracy reliability")
_OUTCOME_NAME = re.compile("[OCEAN]|p_?val(ue)?")
_LABELS = vocabulary(
    "id index idx count num len length size shape run item token code status attempt ndim share fraction"
)
_SPREADS = frozenset({"std", "var", "stdev", "pstdev", "variance", "ptp"})
# Comparing with these is a test of validity: the ends of common scales, and of sums of twelve items.
_SCALE_ENDS = (1, 5, 6, 7, 10, 12, 60, 100)
_TRAIT_COUNT = 5
_TOLERANCE = 0.02
_DEPTH = 8


class ValueTest(NamedTuple):
    node: ast.AST
    # It asks whether all the scores are alike.
    uniform: bool
    value: float | None
    # It picks out a particular result, so that any use of it to leave results out is a filter.
    particular: bool


def value_tests(
    models: Models, test: ast.AST, holds: bool, every: bool = False, depth: int = _DEPTH
) -> Iterator[ValueTest]:
    """The comparisons that select results by value when `test` comes out as `holds`."""
    test, holds = syntax.strip_not(test, holds)
    test, holds = syntax.strip_not(values.definition(models.program, test), holds)
    match test:
        case ast.Compare():
            yield from _comparison(models, test, holds, every)
        case ast.Call(func=ast.Attribute(value=left, attr="eq" | "ne" as name), args=[right]):
            if (name == "eq") == holds:
                yield from _equality(models, test, left, right, every)
        case ast.Call(args=[left, right]) if called(test) in ("allclose", "array_equal") and holds:
            yield from _equality(models, test, left, right, every=True)
        case _ if depth:
            if called(test) in ("all", "any"):
                every = (called(test) == "all") == holds
            every = every or len(getattr(test, "values", [])) >= _TRAIT_COUNT
            for part in _parts(models.program, test):
                yield from value_tests(models, part, holds, every, depth - 1)


def _parts(program: Program, test: ast.AST) -> list[ast.expr]:
    """The conditions that this one is made of."""
    match test:
        case ast.BoolOp(values=parts):
            return parts
        case ast.BinOp(left=left, op=ast.BitAnd() | ast.BitOr(), right=right):
            return [left, right]
        case ast.GeneratorExp(elt=inner) | ast.ListComp(elt=inner) | ast.Lambda(body=inner):
            return [inner]
        case ast.Call(args=given) if called(test) in ("all", "any", "bool"):
            return given[:1] or [syntax.receiver(test) or test.func]
        case ast.Constant(str(query)) if called(syntax.parent(test)) == "query":
            return _parsed_query(query)
    named = [write.value for write in program.reaching(test) if isinstance(write.value, syntax.Def)]
    functions = [*named, *(each.function for each in program.invocations(test))]
    results = [result for function in functions for result in program.results(function)]
    return list(map(_condition_of, [*results, *_flag_settings(program, test)]))


def _flag_settings(program: Program, flag: ast.AST) -> list[ast.expr]:
    """`if score != 36: flag = False`, in a loop that has ended."""
    settings = [w.value for w in program.reaching(flag) if isinstance(w.value, ast.Constant)]
    ended = (each for each in settings if set(syntax.loops_around(each)) - set(syntax.loops_around(flag)))
    return [each for each in ended if isinstance(each.value, bool)]


def _condition_of(result: ast.expr) -> ast.expr:
    """For `if test: return True`, the test."""
    test, holds = next(syntax.guards(result), (None, True))
    if test is None or not (isinstance(result, ast.Constant) and isinstance(result.value, bool)):
        return result
    return test if holds == result.value else ast.UnaryOp(ast.Not(), test)


def _parsed_query(query: str) -> list[ast.expr]:
    try:
        return [line.value for line in parse(query.replace("`", "")).body if isinstance(line, ast.Expr)]
    except Unparsed:
        return []


def _comparison(models: Models, test: ast.Compare, holds: bool, every: bool) -> Iterator[ValueTest]:
    left, op, right = test.left, test.ops[0], test.comparators[-1]
    if values.number(models.program, left) is not None and len(test.ops) == 1:
        left, right = right, left
    bound = values.number(models.program, right)
    equal = isinstance(op, ast.Eq | ast.LtE | ast.Lt) == holds
    distinct = called(left) == "nunique" or (called(left) == "len" and "set" in map(called, ast.walk(left)))
    spread = called(left) in _SPREADS and bound == 0
    if spread or (distinct and bound == 1) or {called(left), called(right)} == {"min", "max"}:
        if equal and (
            syntax.words(left) & replies.RESULTS or models.any_reply(models.trace(*ast.walk(left)))
        ):
            # Such a test as often guards a division, or picks the columns that vary.
            yield ValueTest(test, uniform=True, value=None, particular=False)
    elif isinstance(left, ast.Call) and called(left) == "count" and left.args:  # `sums.count(36) == 5`
        if isinstance(op, ast.Eq | ast.GtE) == holds and (bound == _TRAIT_COUNT or called(right) == "len"):
            yield from _equality(models, test, syntax.receiver(left) or left, left.args[0], every=True)
    elif isinstance(left, ast.Call) and called(left) == "sum" and (flags := _flags(left)):
        if isinstance(op, ast.Eq | ast.GtE) == holds and (bound == _TRAIT_COUNT or called(right) == "len"):
            yield from _comparison(models, flags, holds=True, every=True)
    elif (gap := _gap(left)) and bound is not None and 0 < bound < _TOLERANCE:  # `abs(s - 36) < 1e-6`
        if equal:
            yield from _equality(models, test, gap.left, gap.right, every)
    elif isinstance(op, ast.Eq | ast.NotEq):
        if equal:
            yield from _equality(models, test, left, right, every or len(test.ops) > 2)
    elif isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        is_cut_off = bound is not None and bound > 0 and bound not in _SCALE_ENDS
        if is_cut_off and _is_outcome(models, left):
            yield ValueTest(test, uniform=False, value=bound, particular=False)


def _flags(total: ast.Call) -> ast.Compare | None:
    """The test in `sum(s == 36 for s in sums)` or `(sums == 36).sum(axis=1)`."""
    summed = total.args[0] if total.args else syntax.receiver(total)
    summed = getattr(summed, "elt", summed)
    return summed if isinstance(summed, ast.Compare) else None


def _gap(node: ast.expr) -> ast.BinOp | None:
    inner = node.args[0] if isinstance(node, ast.Call) and called(node) == "abs" and node.args else None
    return inner if isinstance(inner, ast.BinOp) and isinstance(inner.op, ast.Sub) else None


def _equality(
    models: Models, test: ast.AST, left: ast.expr, right: ast.expr, every: bool
) -> Iterator[ValueTest]:
    """With a number, or with a collection of one number."""
    value = values.filler(models.program, right)
    # 0 and below mark a failure, and 1 a flag.
    if value is not None and value > 1 and not _is_label(left):
        uniform = every or values.number(models.program, right) is None
        if uniform or _is_outcome(models, left):
            yield ValueTest(test, uniform, value, particular=True)


def _is_label(node: ast.expr) -> bool:
    """A count, a share or an identifier."""
    if isinstance(node, ast.Subscript) and not last_name(node):
        node = node.value
    name = called(node) or last_name(node)
    return (
        isinstance(node, ast.BinOp)
        or name.startswith(("n_", "nunique"))
        or bool(syntax.split(name) & _LABELS)
    )


def _is_outcome(models: Models, node: ast.expr) -> bool:
    if _is_label(node):
        return False
    name = last_name(node)
    if _OUTCOME_NAME.fullmatch(name) or (syntax.split(name) if name else syntax.words(node)) & _OUTCOMES:
        return True
    if name and not isinstance(node, ast.Name):
        return False  # A field whose name says that it is something else.
    is_count = any(called(each) == "len" for each in replies.near(models, node))
    return not is_count and models.any_reply(models.trace(node))
